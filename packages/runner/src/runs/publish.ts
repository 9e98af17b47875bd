import { systemClock } from "@x/backoff";
import { codeOf, lockMirror, messageOf, type Store } from "@x/mirror";
import {
  checkOptions,
  publishLocked,
  type PublishOptions as Options,
  type PublishReport,
  type Snapshot,
} from "@x/publish";
import { notePublish, placeOf } from "../health/last-publish.js";
import { RunLog, type RecordOptions } from "./log.js";

export type PublishOptions = Omit<Options, "onWarning"> & RecordOptions;

/** These failures of a publish only repeat that the sync did not get through. */
export const FOLLOWS_FROM_SYNC = ["ERR_INCOMPLETE", "ERR_MIRROR_FAILED", "ERR_INTERRUPTED"];

/** Leaves the note that `status` reads. A push that follows in the background leaves its own. */
async function publishAndNote(store: Store, options: PublishOptions): Promise<PublishReport> {
  const { clock = systemClock, signal } = options;
  const place = placeOf(checkOptions(options));
  try {
    const report = await publishLocked(store, options);
    if (report.pushed || report.remote === null) notePublish(store.dir, place, { at: clock.now() });
    return report;
  } catch (error) {
    if (!signal?.aborted && !FOLLOWS_FROM_SYNC.includes(codeOf(error) ?? ""))
      notePublish(store.dir, place, { failure: messageOf(error) });
    throw error;
  }
}

/** Publishes a mirror that is locked already. */
export function recordedPublish(store: Store, log: RunLog, options: PublishOptions): Promise<PublishReport> {
  const counts = { requests: 0, itemsChanged: 0 };
  function onSnapshot(snapshot: Snapshot): void {
    counts.itemsChanged = snapshot.itemsChanged;
    options.onSnapshot?.(snapshot);
  }
  return log.record({
    kind: "publish",
    work: async () => ({ ...counts, ...(await publishAndNote(store, { ...options, onSnapshot })) }),
    countsSoFar: () => counts,
  });
}

/** Publishes a mirror as `@x/publish` does, and records the run in the mirror's ledger. */
export async function publishMirror(dir: string, options: PublishOptions): Promise<PublishReport> {
  // A mistyped remote is refused without waiting for the lock.
  checkOptions(options);
  const store = await lockMirror(dir, options);
  try {
    return await RunLog.use(store, options, (log) => recordedPublish(store, log, options));
  } finally {
    await store.close();
  }
}
