import { existsSync } from "node:fs";
import { join } from "node:path";
import { bundlePath, SET_ASIDE_STEP, type ItemKey, type Kind } from "@x/format";
import type { Mirror } from "./mirror.js";

/** Where the mirror keeps the items of these kinds that had this number before a rollback, oldest first. */
export function setAsideUnder(
  { dir, normaliser }: Mirror,
  kinds: readonly Kind[],
  number: number,
): ItemKey[] {
  const found: ItemKey[] = [];
  for (let next = number + SET_ASIDE_STEP; number < SET_ASIDE_STEP; next += SET_ASIDE_STEP) {
    const taken = normaliser.layout.kinds.filter((kind) =>
      existsSync(join(dir, bundlePath({ kind, number: next }))),
    );
    if (taken.length === 0) break;
    found.push(...taken.filter((kind) => kinds.includes(kind)).map((kind) => ({ kind, number: next })));
  }
  return found;
}
