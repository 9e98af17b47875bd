import { readdir, readFile, stat } from "node:fs/promises";
import { join } from "node:path";

const POLL_MS = 250;

/**
 * Calls `onChange` whenever a branch may have moved, until it resolves to true for that move.
 * It polls, because a file watcher stops reporting when git replaces the file or prunes its directory.
 * It does not keep the host alive. Returns a way to stop.
 */
export function watchRef(commonDir: string, ref: string, onChange: () => Promise<boolean>): () => void {
  let stopped = false;
  let seen: string | undefined;

  async function poll(): Promise<void> {
    const parts = await Promise.allSettled([
      // Until the branch exists, a commit to any other is worth a look too.
      readFile(join(commonDir, ref), "latin1").catch(() => readdir(join(commonDir, "refs", "heads"))),
      readFile(join(commonDir, "reftable", "tables.list"), "latin1"),
      stat(join(commonDir, "packed-refs")).then(({ ino, ctimeMs }) => `${ino} ${ctimeMs}`),
    ]);
    const now = parts.map((part) => (part.status === "fulfilled" ? part.value : "")).join();
    if (!stopped && now !== seen && (await onChange())) seen = now;
    if (!stopped) timer.refresh();
  }

  const timer = setTimeout(() => void poll(), POLL_MS).unref();
  return () => {
    stopped = true;
    clearTimeout(timer);
  };
}
