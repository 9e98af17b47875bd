// The code that a thread was about, where the forge keeps none with it.
import { findCommits, readFileAt } from "@x/code";
import type { Thread } from "@x/format";
import { BriefingError } from "../errors.js";
import type { MirroredItem } from "../source/item.js";
import type { Mirror } from "../source/mirror.js";
import { codeDirOf, revisionsOf, tryCode } from "./review-code.js";

const LEAST_LINES = 4;

/** Makes a hunk that ends at a thread's last line, from the lines of the file that it was written on. */
export function hunkOfFile(thread: Thread, file: readonly string[] | undefined): string | undefined {
  const { line, start_line: start } = thread.written_on ?? thread;
  if (!file || line === null || line > file.length) return undefined;
  // A range that starts on the other side of the diff has its first number in another file.
  const ownStart = thread.start_side ? line : (start ?? line);
  const first = Math.max(1, Math.min(ownStart, line - LEAST_LINES + 1));
  const range = `${first},${line - first + 1}`;
  return [`@@ -${range} +${range} @@`, ...file.slice(first - 1, line).map((each) => ` ${each}`)].join("\n");
}

/** Gives the lines of a thread's file, in the commit that the thread was written on. */
export function oldFiles(mirror: Mirror, item: MirroredItem): (thread: Thread) => string[] | undefined {
  const dir = codeDirOf(mirror);
  if (dir === undefined) return () => undefined;
  const { threads } = revisionsOf(mirror, item);
  const files = new Map<string, string[] | undefined>();
  function linesOf(repository: string, hash: string, path: string): string[] | undefined {
    const [commit] = findCommits(repository, [hash]);
    const text = commit && readFileAt(repository, commit, path);
    return text?.replace(/\n$/, "").split("\n");
  }
  return ({ id, path, side = "new" }) => {
    const hash = threads.get(id)?.[side];
    if (!hash || path === null) return undefined;
    const key = `${hash}:${path}`;
    if (!files.has(key)) {
      const lines = tryCode(() => linesOf(dir, hash, path));
      files.set(key, lines instanceof BriefingError ? undefined : lines);
    }
    return files.get(key);
  };
}
