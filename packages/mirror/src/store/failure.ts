import { MANIFEST_FILE, readManifest } from "@x/format";
import { reasonOf } from "../plan/gaps.js";
import { lockMirror } from "./store.js";

/**
 * Records that a mirror's sync failed before it could begin, so that readers stop taking the mirror for
 * current. The next sync that gets through replaces the mark.
 */
export async function markFailed(
  dir: string,
  error: Error,
  options: { signal?: AbortSignal } = {},
): Promise<void> {
  const store = await lockMirror(dir, options);
  try {
    const failed = { state: "failed", failure: reasonOf(error), caught_up: undefined };
    await store.put(MANIFEST_FILE, { ...readManifest(dir), ...failed });
  } finally {
    await store.close();
  }
}
