import { bundlePath, readForgotten, readMeta } from "@x/format";
import { loadItem } from "./item.js";
import { kindOf, type Mirror } from "./mirror.js";

/** Gives a test of whether the forge has deleted an item. That includes one that the user has erased since. */
export function deletedIn(mirror: Mirror): (item: { kind: string; number: number }) => boolean {
  const forgotten = new Set(readForgotten(mirror.dir));
  return ({ kind: name, number }) => {
    const kind = kindOf(mirror, name);
    if (!kind) return false;
    const key = { kind, number };
    const meta = readMeta(mirror.dir, key);
    if (!meta) return forgotten.has(bundlePath(key));
    return meta.gone !== undefined && loadItem(mirror, key)?.state === "deleted";
  };
}
