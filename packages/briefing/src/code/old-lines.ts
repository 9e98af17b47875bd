// The code that a thread was about, where the forge keeps none with it.
import { findCommits, readFileAt } from "@x/code";
import type { Thread } from "@x/format";
import { BriefingError } from "../errors.js";
import type { MirroredItem } from "../source/item.js";
import type { Mirror } from "../source/mirror.js";
import { codeDirOf, revisionsOf, tryCode } from "./review-code.js";

const LINES_SHOWN = 4;

function hunkEndingAt(text: string | undefined, line: number): string | undefined {
  const first = Math.max(1, line - LINES_SHOWN + 1);
  const lines = text?.split("\n", line).slice(first - 1) ?? [];
  if (first + lines.length <= line) return undefined;
  const range = `${first},${lines.length}`;
  return [`@@ -${range} +${range} @@`, ...lines.map((each) => ` ${each}`)].join("\n");
}

/** Gives a hunk that ends at a thread's line, in the commit that the thread was written on. */
export function oldLines(mirror: Mirror, item: MirroredItem): (thread: Thread) => string | undefined {
  const dir = codeDirOf(mirror);
  if (dir === undefined) return () => undefined;
  const { threads } = revisionsOf(mirror, item);
  const texts = new Map<string, string | undefined>();
  function textOf(repository: string, hash: string, path: string): string | undefined {
    const [commit] = findCommits(repository, [hash]);
    return commit && readFileAt(repository, commit, path);
  }
  return ({ id, path, line, side = "new" }) => {
    const hash = threads.get(id)?.[side];
    if (!hash || path === null || line === null) return undefined;
    const key = `${hash}:${path}`;
    if (!texts.has(key)) {
      const text = tryCode(() => textOf(dir, hash, path));
      texts.set(key, text instanceof BriefingError ? undefined : text);
    }
    return hunkEndingAt(texts.get(key), line);
  };
}
