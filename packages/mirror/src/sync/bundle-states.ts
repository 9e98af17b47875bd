// Reads from disk what a plan needs to know.
import { setImmediate } from "node:timers/promises";
import { crc32 } from "node:zlib";
import {
  bundleFile,
  bundlePath,
  missingFiles,
  promisedFiles,
  readBytes,
  readMeta,
  unlessDamaged,
  unreadableFiles,
  type ItemKey,
} from "@x/format";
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

/** Parsing takes several times as long as a checksum, so only a bundle that differs from its checksums is parsed. */
function checkBundle(dir: string, key: ItemKey): BundleState {
  const meta = readMeta(dir, key);
  function hasChecksum(file: string): boolean {
    const checksum = meta?.checksums?.[file];
    const bytes = checksum !== undefined && unlessDamaged(() => readBytes(bundleFile(dir, key, file)));
    return !!bytes && crc32(bytes) === checksum;
  }
  const isUntouched = promisedFiles(key, meta).every(hasChecksum);
  return { ...key, meta, isUntouched, missing: isUntouched ? [] : unreadableFiles(dir, key) };
}

interface ReadOptions {
  /** Read each file, and count one that is damaged as missing. */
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
    if (deep) return void states.set(bundlePath(key), checkBundle(dir, key));
    const missing = missingFiles(dir, key);
    const meta = missing.length > 0 || needsMarker(bundlePath(key)) ? readMeta(dir, key) : undefined;
    states.set(bundlePath(key), { kind, number, missing, meta });
  });
  return states;
}
