import { printable, printableJson } from "@x/format";
import {
  loadConfigOrAlarm,
  syncAll,
  watch,
  worstOutcome,
  type MirrorResult,
  type RunnerEvent,
  type ScheduleOptions,
} from "@x/runner";
import manifest from "../../package.json" with { type: "json" };
import { EXIT, printFailure } from "../exit.js";
import { FORGES } from "../forges.js";
import { interruptSignal } from "../interrupt.js";
import { sparseProgress } from "../progress.js";
import { table } from "../table.js";

export interface ScheduleFlags {
  config?: string;
  log?: "text" | "json";
}

function describePublish({ publish, commit, pushed }: MirrorResult): string | null {
  if (publish === null) return null;
  const done = [
    commit && `committed ${commit.slice(0, 7)}`,
    pushed && "pushed",
    publish !== "complete" && publish,
  ];
  return done.filter(Boolean).join(", ") || "unchanged";
}

function describeSync({ sync, backfill_pending: pending }: MirrorResult): string {
  return sync === "complete" && pending ? "complete, backfill pending" : sync;
}

function describe(event: RunnerEvent): string | undefined {
  switch (event.event) {
    case "start":
      return `Watching the mirrors of ${event.config}, every ${event.interval_ms / 1000} s.`;
    case "mirror":
      return `${event.project}: ${describeSync(event)} (changed ${event.items_changed}, requests ${event.requests})`;
    case "commit":
      return `${event.project}: committed ${event.commit.slice(0, 7)}: ${event.summary}`;
    case "push":
      return `${event.project}: pushed ${event.commit.slice(0, 7)} to ${event.remote}`;
    case "backoff":
      return `${event.project}: next try at ${event.until}`;
    case "sleep":
      return event.reason === "quota" ? `Waiting for the quota until ${event.until}.` : undefined;
    case "stop":
      return `Stopped. Commits left to push: ${event.unpushed_commits}.`;
    default:
      return undefined;
  }
}

function printAnyFailure(event: RunnerEvent): void {
  const failure = "failure" in event ? event.failure : null;
  const about = "project" in event ? `${event.project}: ` : "";
  if (failure) printFailure({ ...failure, message: printable(about + failure.message) });
}

export function printText(event: RunnerEvent): void {
  const line = describe(event);
  if (line !== undefined) console.log(printable(line));
  printAnyFailure(event);
}

function printJson(event: RunnerEvent): void {
  console.log(printableJson({ time: new Date().toISOString(), ...event }, 0));
}

function optionsFor(
  { log }: ScheduleFlags,
  asText: (event: RunnerEvent) => void,
): ScheduleOptions & { signal: AbortSignal } {
  const output = log === "json" ? { onEvent: printJson } : { onEvent: asText, onProgress: sparseProgress() };
  return { ...output, forges: FORGES, programVersion: manifest.version, signal: interruptSignal() };
}

export async function syncCommand(flags: ScheduleFlags): Promise<number> {
  const asText = (event: RunnerEvent): void =>
    event.event === "sleep" ? printText(event) : printAnyFailure(event);
  const options = optionsFor(flags, asText);
  const results = await syncAll(await loadConfigOrAlarm(flags.config, options), options);
  const rows = results.map((row) => [
    row.project,
    describeSync(row),
    row.items_changed,
    row.requests,
    describePublish(row),
    row.dir,
  ]);
  if (flags.log !== "json")
    console.log(table(["MIRROR", "SYNC", "CHANGED", "REQUESTS", "PUBLISH", "DIRECTORY"], rows));
  return EXIT[worstOutcome(results.map(({ outcome }) => outcome))];
}

export async function watchCommand(flags: ScheduleFlags): Promise<void> {
  const options = optionsFor(flags, printText);
  await watch(await loadConfigOrAlarm(flags.config, options), options);
}
