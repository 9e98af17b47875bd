import type { Check, Entry, ItemKey, Proposal, Thread, Verdict } from "@x/mirror/read";
import { pushesSince, standingVerdicts } from "./activity/reviews.js";
import { BriefingError } from "./errors.js";
import { fileOf, loadState, type MirroredItem } from "./source/item.js";
import { factsOf, listingOf, type Listing } from "./source/listing.js";
import { referenceOf, type Mirror } from "./source/mirror.js";
import { Rows } from "./source/rows.js";

export interface Step {
  type: Entry["type"];
  author: string | null;
  at: string | null;
  body: string;
  verdict: Verdict | null;
  sha: string | null;
  thread: Thread | null;
  file: string;
}

export interface ReviewState extends Pick<Proposal, "head_sha" | "awaited" | "merge"> {
  /** Null if unknown. */
  checks: Check[] | null;
  /** The approvals and requests for changes that stand. Null if unknown. */
  verdicts: { author: string | null; verdict: Verdict | null; at: string | null; current: boolean }[] | null;
}

export interface Conversation extends Listing {
  body: string;
  /** Oldest first. */
  conversation: Step[];
  conversation_known: boolean;
  review: ReviewState | null;
  incomplete: MirroredItem["incomplete"];
}

function stepOf(item: MirroredItem, entry: Entry): Step {
  const { type, at, body, verdict = null, sha = null, thread = null } = entry;
  const file = fileOf(item, entry.file);
  return { type, author: entry.author?.login ?? null, at, body, verdict, sha, thread, file };
}

function reviewOf(item: MirroredItem, { head_sha, awaited, merge, checks }: Proposal): ReviewState {
  const verdicts = standingVerdicts(item).map((review) => ({
    author: review.author?.login ?? null,
    verdict: review.verdict ?? null,
    at: review.at,
    current: pushesSince(item, review).length === 0,
  }));
  return { head_sha, awaited, merge, checks, verdicts: item.conversation_known ? verdicts : null };
}

function find(mirror: Mirror, keys: ItemKey[]): MirroredItem | undefined {
  const rows = new Rows(mirror);
  for (const key of keys) {
    const item = loadState(mirror, rows, key, rows.peek(key));
    if (item) return item;
  }
  return undefined;
}

/** Reads one item, given as "12", "#12" or "!12". It needs no cache, and reads no other bundle. */
export function show(mirror: Mirror, reference: string): Conversation {
  const [, sigil, digits] = /^([#!]?)([1-9]\d{0,14})$/.exec(reference.trim()) ?? [];
  if (digits === undefined) {
    const hint = "Give it as 12, or as '!12' for a merge request.";
    throw new BriefingError("ERR_BAD_ARGUMENT", `"${reference}" is not an item's number.`, hint);
  }
  const { layout, reviewSigil } = mirror.normaliser;
  const keys = layout.kinds.map((kind) => ({ kind, number: Number(digits) }));
  const isMeant = ({ kind }: ItemKey): boolean =>
    sigil === "!" ? kind.isReview : !kind.isReview || reviewSigil === "#";
  const item = find(mirror, keys.filter(isMeant));
  if (!item) {
    const other = find(
      mirror,
      keys.filter((key) => !isMeant(key)),
    );
    throw new BriefingError(
      "ERR_NO_SUCH_ITEM",
      `${mirror.manifest.identity}${sigil === "!" ? "!" : "#"}${digits} is not in the mirror in ${mirror.dir}.`,
      other
        ? `For the ${other.key.kind.noun} of that number, use '${referenceOf(mirror, factsOf(other))}'.`
        : "It may be newer than the last sync, or have been closed before the first.",
    );
  }
  return {
    ...listingOf(mirror, factsOf(item)),
    body: item.body,
    conversation: item.entries.map((entry) => stepOf(item, entry)),
    conversation_known: item.conversation_known,
    review: item.proposal && reviewOf(item, item.proposal),
    incomplete: item.incomplete,
  };
}
