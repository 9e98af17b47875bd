// The heads that a review has had, and when.
import { commitAt, findCommits, formerTips } from "@x/code";
import { msOf } from "../entries.js";
import type { MirroredItem } from "../source/item.js";
import type { ReviewCode } from "./review-code.js";

export interface Head {
  hash: string;
  /** A time at which it was the head. */
  at: string | null;
  /** Set if `at` is instead a time by which it had been replaced. */
  ended?: true;
}

function byTime(a: Head, b: Head): number {
  return msOf(a.at) - msOf(b.at) || Number(!a.ended) - Number(!b.ended);
}

/** What the pushes and the reviews tell, oldest first. */
function seenHeads({ revisions }: ReviewCode, { entries }: MirroredItem): Head[] {
  const pushed = revisions.pushes.flatMap(({ after, at }) => (after ? { hash: after, at } : []));
  const reviewed = entries.flatMap(({ type, sha, at }) =>
    type === "review" && sha ? { hash: sha, at } : [],
  );
  return [...pushed, ...reviewed].sort(byTime);
}

function goneTips({ dir, ref }: ReviewCode): Head[] {
  return ref === undefined ? [] : formerTips(dir, ref);
}

/** For a time of which only the force pushes are known. Between two of those, commits count by their own dates. */
function guessHeadAt(code: ReviewCode, item: MirroredItem, atMs: number): string | undefined {
  const { pushes } = code.revisions;
  const [last, next] = [
    pushes.findLast(({ at }) => msOf(at) <= atMs),
    pushes.find(({ at }) => msOf(at) > atMs),
  ];
  const untilMs = next ? msOf(next.at) : Infinity;
  const seen = seenHeads(code, item).filter(({ at }) => msOf(at) >= msOf(last?.at) && msOf(at) < untilMs);
  // Any later head before the next force push still has the head of that time among its commits.
  const later =
    seen.find(({ at }) => msOf(at) > atMs)?.hash ??
    (next ? next.before : code.head) ??
    goneTips(code).find(({ at }) => msOf(at) >= untilMs)?.hash ??
    seen.at(-1)?.hash;
  const [stored] = findCommits(code.dir, [later ?? ""]);
  return stored && commitAt(code.dir, stored, atMs);
}

/** `hash` is undefined if the review is younger, or nothing tells. */
export function headAt(
  code: ReviewCode,
  item: MirroredItem,
  atMs: number,
): { hash: string | undefined; isGuess?: true } {
  if (atMs < msOf(item.created_at)) return { hash: undefined };
  const { pushes, everyPushFromMs } = code.revisions;
  if (atMs < everyPushFromMs)
    return atMs >= msOf(item.updated_at)
      ? { hash: code.head }
      : { hash: guessHeadAt(code, item, atMs), isGuess: true };
  const next = pushes.findIndex(({ at }) => msOf(at) > atMs);
  return { hash: next < 0 ? code.head : (pushes[next]?.before ?? pushes[next - 1]?.after ?? undefined) };
}

/** The earlier heads that the code has, oldest first. Where a forge records no plain pushes, each commit stands for one. */
export function earlierHeads(code: ReviewCode, item: MirroredItem): Head[] {
  const { pushes, everyPushFromMs } = code.revisions;
  const commits = item.entries.flatMap(({ type, sha, at }) =>
    type === "commit" && sha && everyPushFromMs === Infinity ? { hash: sha, at } : [],
  );
  const replaced = [
    ...pushes.flatMap(({ before, at }) => (before ? { hash: before, at } : [])),
    ...goneTips(code),
  ];
  const ended = replaced.map(({ hash, at }): Head => ({ hash, at, ended: true }));
  const heads = new Map<string, Head>();
  for (const head of [...seenHeads(code, item), ...commits, ...ended])
    if (head.hash !== code.head && !heads.has(head.hash)) heads.set(head.hash, head);
  const stored = findCommits(code.dir, [...heads.keys()]);
  return [...heads.values()].filter((_, at) => stored[at]).sort(byTime);
}
