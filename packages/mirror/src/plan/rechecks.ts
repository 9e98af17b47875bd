// Which bundles are checked for changes that their list rows cannot show.
import { bundlePath, type ItemKey, type Kind } from "@x/format";
import type { Hint, Look } from "../forge.js";

export interface Recheck extends ItemKey {
  hints: Hint[];
  poll: boolean;
  look?: Look;
}

/** A hint names its item by number, or a review by its head commit. */
export function planHinted(
  hints: readonly Hint[],
  kinds: readonly Kind[],
  heads: readonly (readonly [sha: string | null | undefined, review: ItemKey])[],
): Map<string, Recheck> {
  const byHead = new Map<string | undefined, ItemKey[]>();
  for (const [head, key] of hints.length > 0 ? heads : []) {
    if (head) byHead.set(head, [...(byHead.get(head) ?? []), key]);
  }
  const rechecks = new Map<string, Recheck>();
  for (const hint of hints) {
    const { number, headSha } = hint;
    const named = kinds.filter(({ name, isReview }) => (hint.kind ? name === hint.kind : isReview));
    const keys = number === undefined ? (byHead.get(headSha) ?? []) : named.map((kind) => ({ kind, number }));
    for (const key of keys) {
      const path = bundlePath(key);
      const recheck = rechecks.get(path) ?? { kind: key.kind, number: key.number, hints: [], poll: false };
      recheck.hints.push(hint);
      rechecks.set(path, recheck);
    }
  }
  return rechecks;
}
