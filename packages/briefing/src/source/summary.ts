import { isSpeech, type Verdict } from "@x/mirror/read";
import { mentionsIn } from "../activity/prose.js";
import { verdictsOf } from "../activity/reviews.js";
import { nameOf } from "../entries.js";
import type { MirroredItem } from "./item.js";
import { factsOf, type Facts } from "./listing.js";
import { loginKey, type Mirror } from "./mirror.js";

/** What lists show of an item, and what filters ask about. Logins are in lower case, and empty lists are left out. */
export interface Summary {
  facts: Facts;
  commenters?: string[];
  mentioned?: string[];
  /** Those who have reviewed. */
  reviewers?: string[];
  /** Those whose review is requested. */
  awaited?: string[];
  /** Absent for an issue, and where the reviews are not mirrored. */
  review?: Exclude<Verdict, "dismissed"> | "none";
}

/** Everybody but the author who gave a review or commented on the code. */
export function reviewersOf({ entries, author }: MirroredItem): string[] {
  const reviews = entries.filter(({ type, thread }) => type === "review" || (thread?.path ?? null) !== null);
  return [...new Set(reviews.map((entry) => nameOf(entry.author)))].filter(
    (login) => login !== nameOf(author),
  );
}

function distinct(logins: readonly string[]): string[] | undefined {
  return logins.length > 0 ? [...new Set(logins.map(loginKey))] : undefined;
}

export function summaryOf({ conventions }: Mirror, item: MirroredItem): Summary {
  const said = item.entries.filter(isSpeech);
  const verdicts = item.proposal ? verdictsOf(item, conventions) : [];
  const reviewers = distinct([...reviewersOf(item), ...verdicts.map(({ author }) => nameOf(author))]);
  const stands = (wanted: Verdict): boolean => verdicts.some(({ verdict }) => verdict === wanted);
  const decision = (["changes_requested", "approved"] as const).find(stands);
  return {
    facts: factsOf(item),
    commenters: distinct(said.map(({ author }) => nameOf(author))),
    mentioned: distinct([item, ...said].flatMap(({ body }) => mentionsIn(body))),
    reviewers,
    awaited: distinct(item.proposal?.awaited ?? []),
    review:
      item.proposal && item.conversation_known ? (decision ?? (reviewers ? "commented" : "none")) : undefined,
  };
}

export function newestFirst(a: Facts, b: Facts): number {
  if (a.created_at === b.created_at) return b.number - a.number;
  return (a.created_at ?? "") < (b.created_at ?? "") ? 1 : -1;
}
