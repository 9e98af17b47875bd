import { printable, type SyncEvent } from "@x/mirror";
import type { SingleBar } from "cli-progress";

/** A restore has phases of its own. */
type Event = SyncEvent | (Omit<Extract<SyncEvent, { type: "item" }>, "phase"> & { phase: string });

export interface Progress {
  onEvent: (event: Event) => void;
  stop(): void;
}

const LINE_EVERY_MS = 2000;
const SPARSE_LINE_EVERY_MS = 10_000;
/** A list or a phase with fewer entries is soon over, and the summary says all about it. */
const FEW = 100;

function count(number: number, noun: string): string {
  return `${number} ${noun}${number === 1 ? "" : "s"}`;
}

function describe(event: Event): string {
  switch (event.type) {
    case "page":
      return event.done
        ? `${event.listing}: ${count(event.records, "record")} in ${count(event.pages, "page")}`
        : `${event.listing}: page ${event.pages}, ${count(event.records, "record")} so far`;
    case "item":
      return `${event.phase}: ${event.done} of ${event.total} (${event.path})${quotaNote(event.quotaLeft)}`;
    case "item-failed":
      return `${event.path} failed: ${event.message}`;
    case "warning":
      return event.message;
    case "wait":
      return `waiting ${Math.ceil(event.ms / 60_000)} min for the quota`;
  }
}

function quotaNote(left: number | null): string {
  return left === null ? "" : `, ${count(left, "request")} left`;
}

function isShortList(event: Event): boolean {
  return event.type === "page" && event.records < FEW;
}

function say(event: Event): void {
  console.error(`forge-sync: ${printable(describe(event))}`);
}

/** For many mirrors at once: a line now and then from each sync that takes a while. */
export function sparseProgress(): (project: string, event: SyncEvent) => void {
  const saidAt = new Map<string, number>();
  return (project, event) => {
    if (event.type !== "item") return;
    if (event.done === 1 || !saidAt.has(project)) saidAt.set(project, performance.now());
    if (performance.now() - (saidAt.get(project) ?? 0) < SPARSE_LINE_EVERY_MS) return;
    saidAt.set(project, performance.now());
    console.error(`forge-sync: ${printable(`${project}: ${describe(event)}`)}`);
  };
}

/** For logs: the pages of long lists, and an item now and then. A small run says nothing unless it is slow. */
function plainProgress(): Progress {
  let saidAt = performance.now();
  function isDue({ done, total }: { done: number; total: number }): boolean {
    const silentMs = performance.now() - saidAt;
    if (total < FEW) return silentMs >= SPARSE_LINE_EVERY_MS;
    return done === 1 || done === total || silentMs >= LINE_EVERY_MS;
  }
  return {
    onEvent(event) {
      if (isShortList(event) || (event.type === "item" && !isDue(event))) return;
      saidAt = performance.now();
      say(event);
    },
    stop: () => undefined,
  };
}

async function barProgress(): Promise<Progress> {
  const { SingleBar } = await import("cli-progress");
  let shown: { bar: SingleBar; phase: string } | undefined;
  function stop(): void {
    shown?.bar.stop();
    shown = undefined;
  }
  return {
    onEvent(event) {
      if (isShortList(event)) return;
      if (event.type !== "item" || event.phase !== shown?.phase) stop();
      if (event.type !== "item") {
        say(event);
        return;
      }
      const payload = { quota: quotaNote(event.quotaLeft) };
      if (!shown) {
        const format = `${event.phase} [{bar}] {value}/{total}, about {eta_formatted} to go{quota}`;
        const bar = new SingleBar({
          format,
          barsize: 20,
          clearOnComplete: true,
          etaBuffer: 100,
          linewrap: true,
        });
        bar.start(event.total, event.done - 1, payload);
        shown = { bar, phase: event.phase };
      }
      shown.bar.setTotal(event.total);
      shown.bar.update(event.done, payload);
    },
    stop,
  };
}

/** Shows a run's progress on stderr: a bar on a terminal, otherwise plain lines. */
export async function showProgress(): Promise<Progress> {
  return process.stderr.isTTY && process.env.TERM !== "dumb" ? barProgress() : plainProgress();
}
