// Reads from disk what a plan needs to know.
import { setImmediate } from "node:timers/promises";
import { missingFiles, readMeta, unreadableFiles } from "../format/bundle.js";
import { bundlePath, type ItemKey } from "../format/layout.js";
import type { BundleState } from "../plan/job.js";
import type { Context } from "./context.js";

const ITEMS_BETWEEN_PAUSES = 200;

/** Goes through many items, pausing so that the lock's heartbeat and a Ctrl-C get their turn. */
export async function forEachWithPauses<T>(
  items: Iterable<T>,
  signal: AbortSignal,
  action: (item: T) => void,
): Promise<void> {
  let count = 0;
  for (const item of items) {
    action(item);
    if (++count % ITEMS_BETWEEN_PAUSES === 0) {
      await setImmediate();
      signal.throwIfAborted();
    }
  }
}

interface ReadOptions {
  /** Parse each file, and count one that is damaged as missing. */
  deep?: boolean;
  /** An idle run looks at the file names of every bundle, but needs the markers of very few. Default: all. */
  needsMarker?: (path: string) => boolean;
}

export async function readBundleStates(
  { store: { dir }, signal }: Context,
  keys: Iterable<ItemKey>,
  { deep = false, needsMarker = () => true }: ReadOptions = {},
): Promise<Map<string, BundleState>> {
  const states = new Map<string, BundleState>();
  await forEachWithPauses(keys, signal, ({ kind, number }) => {
    const key = { kind, number };
    const missing = deep ? unreadableFiles(dir, key) : missingFiles(dir, key);
    const meta = missing.length > 0 || needsMarker(bundlePath(key)) ? readMeta(dir, key) : undefined;
    states.set(bundlePath(key), { kind, number, missing, meta });
  });
  return states;
}
