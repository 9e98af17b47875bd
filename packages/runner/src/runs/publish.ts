import { lockMirror, type Store } from "@x/mirror";
import {
  checkOptions,
  publishLocked,
  type PublishOptions as Options,
  type PublishReport,
  type Snapshot,
} from "@x/publish";
import { RunLog, type RecordOptions } from "./log.js";

export type PublishOptions = Omit<Options, "onWarning"> & RecordOptions;

/** Publishes a mirror that is locked already. */
export function recordedPublish(store: Store, log: RunLog, options: PublishOptions): Promise<PublishReport> {
  const counts = { requests: 0, itemsChanged: 0 };
  function onSnapshot(snapshot: Snapshot): void {
    counts.itemsChanged = snapshot.itemsChanged;
    options.onSnapshot?.(snapshot);
  }
  return log.record({
    kind: "publish",
    work: async () => ({ ...counts, ...(await publishLocked(store, { ...options, onSnapshot })) }),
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
