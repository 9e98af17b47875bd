import { isSpeech, type Entry } from "@x/format";
import { isByBot, loginOf, msOf, nameOf } from "../entries.js";
import type { MirroredItem } from "../source/item.js";
import { namedMaintainers, type Mirror } from "../source/mirror.js";
import { writtenVerdictsOf, type WrittenVerdicts } from "./written-verdicts.js";

export function lastByAuthor(entries: Entry[]): Entry[] {
  return [...new Map(entries.map((entry) => [loginOf(entry), entry])).values()];
}

export function isPush({ type, action }: Entry): boolean {
  return type === "commit" || action === "pushed" || action === "force_pushed";
}

/** Each person's approval or request for changes that still stands. A mere comment replaces neither. */
export function standingVerdicts({ entries }: MirroredItem): Entry[] {
  const verdicts = entries.filter(({ verdict }) => verdict !== undefined && verdict !== "commented");
  return lastByAuthor(verdicts).filter(({ verdict }) => verdict !== "dismissed");
}

/** Like `standingVerdicts`, but a comment counts too if its author is a maintainer, by the forge's mark or by the settings. */
export function verdictsOf(item: MirroredItem, mirror: Mirror): Entry[] {
  const named = namedMaintainers(mirror);
  const mayHoldVerdict = (entry: Entry): boolean =>
    (entry.author?.role === "maintainer" || named.includes(loginOf(entry))) &&
    (entry.verdict ?? "commented") === "commented" &&
    loginOf(entry) !== loginOf(item);
  const written = writtenVerdictsOf(item, mirror.conventions);
  const entries = item.entries.map((entry): Entry => {
    const said = written.get(entry)?.at(-1);
    if (!said || !mayHoldVerdict(entry)) return entry;
    if (said.type === "approval") return { ...entry, verdict: "approved", sha: said.sha ?? entry.sha };
    return { ...entry, verdict: said.type === "objection" ? "changes_requested" : "dismissed" };
  });
  return standingVerdicts({ ...item, entries });
}

/** Who wrote a verdict in words, and is not marked as a maintainer by the forge. */
export function unmarkedVoters(item: MirroredItem, { conventions }: Mirror): string[] {
  const written = [...writtenVerdictsOf(item, conventions).keys()];
  return [...new Set(written.filter(({ author }) => author?.role !== "maintainer").map(loginOf))];
}

/** A forge wraps a lone reply to a thread in a review without words, which reviews nothing. */
function withoutReplyWrappers(reviews: Entry[], entries: Entry[]): Entry[] {
  const [threads, replies, openings] = [new Set<string>(), new Set<string>(), new Set<string>()];
  const moment = (entry: Entry, offsetMs = 0): string => `${loginOf(entry)} ${msOf(entry.at) + offsetMs}`;
  for (const entry of entries) {
    if (!entry.thread) continue;
    // The review can be dated a second after its comment.
    (threads.has(entry.thread.id) ? replies : openings).add(moment(entry)).add(moment(entry, 1000));
    threads.add(entry.thread.id);
  }
  return reviews.filter(
    (review) =>
      review.verdict !== "commented" ||
      review.body !== "" ||
      !replies.has(moment(review)) ||
      openings.has(moment(review)),
  );
}

/** The reviews of everybody but the author. Where reviews name no commit, a comment in a thread is one too. */
export function reviewsOf(item: MirroredItem): Entry[] {
  const others = item.entries.filter(
    (entry) => isSpeech(entry) && !isByBot(entry) && loginOf(entry) !== loginOf(item),
  );
  const reviews = others.filter(({ type }) => type === "review");
  if (reviews.some(({ sha }) => sha !== undefined)) return withoutReplyWrappers(reviews, item.entries);
  return others.filter(({ type, thread }) => type === "review" || (thread?.resolved ?? null) !== null);
}

/** Each person's last review or written approval. The latter has the hash that it names as its `sha`. */
export function lastReviews(item: MirroredItem, written: WrittenVerdicts): Entry[] {
  const reviews = new Set(reviewsOf(item));
  return lastByAuthor(
    item.entries.flatMap((entry) => {
      if (reviews.has(entry)) return entry;
      const approval = written.get(entry)?.find(({ type }) => type === "approval");
      return approval && loginOf(entry) !== loginOf(item) ? { ...entry, sha: approval.sha } : [];
    }),
  );
}

/** What has moved the head since a review: nothing if it was given for the current one. */
export function pushesSince(item: MirroredItem, review: Entry): Entry[] {
  const { sha: reviewed, at: reviewedAt } = review;
  const commits = item.entries.filter(({ type }) => type === "commit");
  const isLater = ({ at }: Entry): boolean => at !== null && reviewedAt !== null && at > reviewedAt;
  const forced = item.entries.filter((entry) => entry.action === "force_pushed" && isLater(entry));
  if (reviewed !== undefined) {
    const isReviewed = (sha?: string | null): boolean => reviewed !== "" && (sha ?? "").startsWith(reviewed);
    if (isReviewed(item.proposal?.head_sha)) return [];
    // If the reviewed commit is no longer there, the branch was rewritten and every commit is new.
    const later = [...commits.slice(commits.findIndex(({ sha }) => isReviewed(sha)) + 1), ...forced];
    const file = item.key.kind.files[0];
    return later.length > 0 ? later : [{ type: "commit", author: null, at: null, body: "", file }];
  }
  const pushes = item.entries.filter(({ action }) => action === "pushed");
  // An undated approval may be older than any push.
  if (reviewedAt === null) return pushes;
  const position = item.entries.findIndex(({ id, at }) => id === review.id && at === reviewedAt);
  const later = item.entries.filter((entry, at) => at > position && entry.action === "pushed");
  // The note of a push comes a little after it, but no commit is pushed before it is made.
  return later.length > 0 ? later : [...commits.filter(isLater), ...forced];
}

/** When the head last moved, as near as the mirror can tell. A commit's own date can be anything. */
export function lastPushMs(item: MirroredItem): number {
  const pushedMs = msOf(item.entries.findLast((entry) => isPush(entry) && entry.at !== null)?.at);
  return Math.max(Math.min(pushedMs, msOf(item.updated_at) || Infinity), msOf(item.created_at));
}

/** Everybody but the author who gave a review or commented on the code. */
export function reviewersOf({ entries, author }: MirroredItem): string[] {
  const reviews = entries.filter(({ type, thread }) => type === "review" || (thread?.path ?? null) !== null);
  return [...new Set(reviews.map((entry) => nameOf(entry.author)))].filter(
    (login) => login !== nameOf(author),
  );
}
