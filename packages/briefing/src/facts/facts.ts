import type { Details, Verdict } from "@x/format";
import type { SearchableReview } from "@x/query";
import { knownChecks } from "../activity/merge-state.js";
import { reviewersOf, verdictsOf } from "../activity/reviews.js";
import type { MirroredItem, State } from "../source/item.js";
import { referenceOf, type Mirror } from "../source/mirror.js";

/** Where a pull or merge request stands. */
type ReviewFacts = Pick<SearchableReview, "checks" | "conflicts" | "verdict">;

/** What is cached of every item for lists. Only a review has the fields of `ReviewFacts`. */
export interface Facts extends Partial<ReviewFacts> {
  kind: string;
  number: number;
  title: string;
  state: State;
  author: string | null;
  draft: boolean;
  labels: string[];
  assignees: string[];
  milestone: string | null;
  /** Null if unknown. */
  comments: number | null;
  created_at: string | null;
  updated_at: string | null;
  closed_at: string | null;
  url: string | null;
  details: Details;
  /** Relative to the mirror. */
  file: string;
  /** Only members see it, even if the project is public. Absent otherwise. */
  restricted?: true;
  /** The forge deleted it, and this reader gets nothing else of it. Absent otherwise. */
  withheld?: true;
}

/** An item as every command's JSON gives it. */
export interface ListItem extends Facts {
  source: string;
  provider: string;
  dir: string;
  reference: string;
}

function commentCount({ entries }: MirroredItem): number {
  return entries.filter(({ type }) => type === "comment").length;
}

function reviewFactsOf(mirror: Mirror, item: MirroredItem): ReviewFacts {
  const { proposal, state } = item;
  const checks = knownChecks(item);
  const worst = (["failed", "pending", "passed"] as const).find((each) =>
    checks?.some((check) => check.state === each),
  );
  const verdicts = verdictsOf(item, mirror);
  const stands = (wanted: Verdict): boolean => verdicts.some(({ verdict }) => verdict === wanted);
  const decision = (["changes_requested", "approved"] as const).find(stands);
  const isReviewed = verdicts.length > 0 || reviewersOf(item).length > 0;
  const merge = proposal?.merge ?? "unknown";
  return {
    checks: checks && (worst ?? "none"),
    conflicts: state === "open" && (merge === "unknown" ? null : merge === "conflicts"),
    verdict: proposal && item.conversation_known ? (decision ?? (isReviewed ? "commented" : "none")) : null,
  };
}

export function factsOf(mirror: Mirror, item: MirroredItem): Facts {
  const { title, state, draft, labels, assignees, created_at, updated_at, closed_at, url, details } = item;
  return {
    kind: item.key.kind.name,
    number: item.key.number,
    title,
    state,
    author: item.author?.login ?? null,
    draft,
    labels,
    assignees,
    milestone: item.milestone ?? null,
    comments: item.conversation_known ? commentCount(item) : (item.comment_count ?? null),
    created_at,
    updated_at,
    closed_at,
    url,
    details,
    file: item.stateFile,
    ...(item.key.kind.isReview && reviewFactsOf(mirror, item)),
    ...(item.restricted && { restricted: true }),
    ...(item.withheld && { withheld: true, comments: null }),
  };
}

export function listItemOf(mirror: Mirror, facts: Facts): ListItem {
  const { identity: source, provider } = mirror.manifest;
  return { source, ...facts, reference: referenceOf(mirror, facts), provider, dir: mirror.dir };
}

type Dated = Pick<Facts, "created_at" | "number">;

export function newestFirst(a: Dated, b: Dated): number {
  if (a.created_at === b.created_at) return b.number - a.number;
  return (a.created_at ?? "") < (b.created_at ?? "") ? 1 : -1;
}
