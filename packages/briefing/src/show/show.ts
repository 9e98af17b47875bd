import type { ChangedFile, Check, EarlierText, Proposal, Verdict } from "@x/mirror/read";
import { knownChecks } from "../activity/merge-state.js";
import { pushesSince, verdictsOf } from "../activity/reviews.js";
import { nameOf } from "../entries.js";
import { findItem } from "../reference.js";
import { loadDiff, loadItem, type MirroredItem } from "../source/item.js";
import { earlierTextsOf } from "../source/earlier.js";
import { factsOf, listingOf, type Listing } from "../source/listing.js";
import type { Mirror } from "../source/mirror.js";
import { Rows } from "../source/rows.js";
import { reviewersOf } from "../source/summary.js";
import { countEarlier, isOfItem, withEarlier } from "./earlier.js";
import { gapsOf } from "./gaps.js";
import { selectSteps, type Selection } from "./select.js";
import { countShown, stepOf, type Step } from "./steps.js";
import { lacksCode, withCode } from "./thread-code.js";

export interface ReviewState extends Pick<Proposal, "head_sha" | "awaited" | "merge"> {
  /** Null if unknown. */
  checks: Check[] | null;
  /** The approvals and requests for changes that stand. Null if unknown. */
  verdicts: { author: string | null; verdict: Verdict | null; at: string | null; current: boolean }[] | null;
  /** Those who reviewed, but have no verdict that stands. */
  commenters: string[];
  merged_by: string | null;
  merged_at: string | null;
  base_branch: string | null;
  head_branch: string | null;
}

export interface Conversation extends Listing {
  body: string;
  attached?: Step["attached"];
  /** Oldest first. */
  conversation: Step[];
  conversation_known: boolean;
  /** How many steps were left out on request. */
  omitted: number;
  review: ReviewState | null;
  incomplete: MirroredItem["incomplete"];
  /** What the mirror lacks of the item, in whole sentences. */
  gaps: string[];
  /** How many of its texts were edited or deleted since they were first mirrored. */
  earlier_texts: { edited: number; deleted: number };
  /** Earlier titles and descriptions, oldest first. Given only on request. */
  earlier?: EarlierText[];
  /** Given only on request, and only for a review. Null if it is not mirrored. */
  diff?: ChangedFile[] | null;
  /** How many changed files were left out for space. */
  omitted_files?: number;
}

export interface ShowOptions extends Selection {
  diff?: boolean;
  /** Include the texts that were edited or deleted. They may have been withdrawn for a reason. */
  earlier?: boolean;
}

function reviewOf({ conventions }: Mirror, item: MirroredItem, proposal: Proposal): ReviewState {
  const verdicts = verdictsOf(item, conventions).map((review) => ({
    author: review.author?.login ?? null,
    verdict: review.verdict ?? null,
    at: review.at,
    current: pushesSince(item, review).length === 0,
  }));
  const commenters = reviewersOf(item).filter(
    (login) => !verdicts.some(({ author }) => (author ?? nameOf(null)) === login),
  );
  const { head_sha, awaited, merge, merged_at = null, base_branch = null, head_branch = null } = proposal;
  return {
    ...{
      head_sha,
      awaited,
      merge,
      checks: knownChecks(item),
      verdicts: item.conversation_known ? verdicts : null,
      commenters,
    },
    ...{ merged_by: proposal.merged_by?.login ?? null, merged_at, base_branch, head_branch },
  };
}

function conversationOf(mirror: Mirror, item: MirroredItem, options: ShowOptions): Conversation {
  const earlier = earlierTextsOf(mirror, item.key);
  const current = item.entries.map((entry) => stepOf(item, entry));
  const steps = options.earlier && earlier?.length ? withEarlier(item.key, current, earlier) : current;
  const selected = selectSteps(mirror, steps, options);
  const diff =
    item.proposal && (options.diff === true || selected.some(lacksCode)) ? loadDiff(mirror, item) : null;
  const conversation = diff ? withCode(selected, diff) : selected;
  const isResolutionUnknown = options.unresolved && selected.some(({ thread }) => thread?.resolved === null);
  return {
    ...listingOf(mirror, factsOf(item)),
    body: item.body,
    ...(item.attached && { attached: item.attached }),
    conversation,
    conversation_known: item.conversation_known,
    omitted: countShown(steps) - countShown(conversation),
    review: item.proposal && reviewOf(mirror, item, item.proposal),
    incomplete: item.incomplete,
    gaps: [
      ...gapsOf(item),
      ...(earlier ? [] : ["Its earlier texts are unknown: their file is damaged."]),
      ...(isResolutionUnknown
        ? ["Which threads are resolved is unknown, so all are shown. A sync with a token finds out."]
        : []),
    ],
    earlier_texts: countEarlier(earlier ?? []),
    ...(options.earlier && { earlier: earlier?.filter(isOfItem) ?? [] }),
    ...(options.diff && item.proposal && { diff }),
  };
}

/** Reads one item, given as "12", "#12", "!12", "PROJECT#12" or its URL. */
export function show(mirror: Mirror, reference: string, options: ShowOptions = {}): Conversation {
  return conversationOf(mirror, findItem(mirror, reference), options);
}

/** Reads every item of a mirror, one at a time and in no order. It needs no cache. */
export function* conversations(
  mirror: Mirror,
  options: Pick<ShowOptions, "diff"> = {},
): Generator<Conversation> {
  const rows = new Rows(mirror);
  for (const key of rows.keys().values()) {
    const item = loadItem(mirror, key, rows);
    if (item) yield conversationOf(mirror, item, { diff: options.diff });
  }
}
