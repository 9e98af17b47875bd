// Keeps the table of due work between runs. It is a cache: if it is lost, the rows of items are made again from
// their markers, and the other work is merely done early.
import {
  bundlePath,
  listBundles,
  loose,
  readMeta,
  STATE_DIRECTORY,
  type ItemKey,
  type SyncMeta,
} from "@x/format";
import {
  dueOfManifest,
  dueOfMarker,
  isDue,
  ITEM_REASONS,
  planDueWork,
  type Due,
  type DuePlan,
  type Reason,
} from "../plan/due.js";
import { PathLog } from "../store/path-log.js";
import { forEachWithPauses } from "./bundle-states.js";
import type { Context } from "./context.js";

const CACHE_NAME = "due";
const PASS_LOG = `${STATE_DIRECTORY}/reconciled`;

function keyOf(reason: Reason, subject: string): string {
  return `${reason}: ${subject}`;
}

export class DueWork {
  /** While a weekly pass is under way, every open item is due but those in this log. */
  readonly passLog: PathLog;
  readonly #context: Omit<Context, "due">;
  readonly #rows: Map<string, Due>;
  /** The start of the run whose markers the saved table agrees with, if there is one. */
  #savedFor: unknown;
  #hasAllItems = false;

  constructor(context: Omit<Context, "due">) {
    const saved = loose.record(context.store.cache.get(CACHE_NAME));
    const rows = loose
      .records(saved.rows)
      .filter(({ lookedAt, pauseMs }) => [lookedAt, pauseMs].every(Number.isFinite));
    this.#context = context;
    this.#rows = new Map((rows as unknown as Due[]).map((row) => [keyOf(row.reason, row.subject), row]));
    this.#savedFor = saved.run;
    this.passLog = new PathLog(context.store.dir, PASS_LOG);
  }

  get #now(): number {
    return this.#context.connection.usage().now;
  }

  /** Reads every marker if the last run was killed, or was another program's. Call it before the first plan. */
  async load(): Promise<void> {
    const { store, forge, open, manifest, signal } = this.#context;
    if (this.#savedFor !== manifest.before.started_at) {
      await forEachWithPauses(listBundles(store.dir, forge.normaliser.layout), signal, (key) => {
        const known = ITEM_REASONS.map((reason) => this.find(reason, bundlePath(key))).find(Boolean);
        this.#replace(key, readMeta(store.dir, key) ?? {}, open.has(key), known?.lookedAt ?? 0);
      });
    }
    this.#hasAllItems = true;
  }

  plan(): DuePlan {
    return planDueWork([...this.#rows.values(), ...dueOfManifest(this.#context.manifest.current)], this.#now);
  }

  find(reason: Reason, subject = ""): Due | undefined {
    return this.#rows.get(keyOf(reason, subject));
  }

  /** Whether something was looked at, and its pause has not ended. */
  isWaiting(reason: Reason, subject = ""): boolean {
    const row = this.find(reason, subject);
    return row !== undefined && !isDue(row, this.#now);
  }

  /** Records a look, and when the next one is due. */
  note(reason: Reason, subject: string, pauseMs: number): void {
    this.#rows.set(keyOf(reason, subject), { reason, subject, lookedAt: this.#now, pauseMs });
  }

  /** Records a look, unless the last one was too recent for another. Says whether it did. */
  claim(reason: Reason, subject: string, pauseMs: number): boolean {
    if (this.isWaiting(reason, subject)) return false;
    this.note(reason, subject, pauseMs);
    return true;
  }

  /** Records a look that failed. `pause` is given the number of failures in a row. */
  noteFailure(reason: Reason, subject: string, pause: (tries: number) => number): void {
    const tries = (this.find(reason, subject)?.tries ?? 0) + 1;
    this.#rows.set(keyOf(reason, subject), {
      reason,
      subject,
      lookedAt: this.#now,
      pauseMs: pause(tries),
      tries,
    });
  }

  remove(reason: Reason, subject = ""): void {
    this.#rows.delete(keyOf(reason, subject));
  }

  /** Call it before a marker is written. If the run is then killed, the next one knows that the table is behind. */
  expectChange(): void {
    if (this.#savedFor !== undefined) this.#write(undefined);
  }

  /** Records that an item was just asked for, and has this marker now. */
  noteItem(key: ItemKey, marker: Partial<SyncMeta>, isOpen: boolean): void {
    this.#replace(key, marker, isOpen, this.#now);
  }

  async beginPass(): Promise<void> {
    await this.#context.store.put(PASS_LOG, Buffer.alloc(0));
    this.passLog.reload();
  }

  async endPass(): Promise<void> {
    await this.#context.store.remove(PASS_LOG);
    this.passLog.reload();
  }

  save(): void {
    this.#write(this.#hasAllItems ? this.#context.manifest.current.started_at : undefined);
  }

  #replace(key: ItemKey, marker: Partial<SyncMeta>, isOpen: boolean, lookedAt: number): void {
    for (const reason of ITEM_REASONS) this.remove(reason, bundlePath(key));
    for (const row of dueOfMarker(bundlePath(key), marker, isOpen, lookedAt))
      this.#rows.set(keyOf(row.reason, row.subject), row);
  }

  #write(run: string | undefined): void {
    this.#context.store.cache.set(CACHE_NAME, { run, rows: [...this.#rows.values()] });
    this.#savedFor = run;
  }
}
