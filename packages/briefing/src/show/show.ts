import {
  withKeptNames,
  type ChangedFile,
  type Check,
  type EarlierText,
  particulars,
  type Particulars,
  type Proposal,
  type Verdict,
} from "@x/format";
import { knownChecks } from "../activity/merge-state.js";
import { pushesSince, reviewersOf, verdictsOf } from "../activity/reviews.js";
import { wholeDiff } from "../code/whole-diff.js";
import { nameOf } from "../entries.js";
import { findItem } from "../reference.js";
import { loadDiff, loadItem, type MirroredItem } from "../source/item.js";
import { earlierTextsOf } from "../source/earlier.js";
import { factsOf, listItemOf, type ListItem } from "../facts/facts.js";
import type { Mirror } from "../source/mirror.js";
import { Rows } from "../source/rows.js";
import { withheldIfSpam } from "../source/withheld.js";
import { countEarlier, isOfItem, keptNames, withEarlier, type EarlierCounts } from "./earlier.js";
import { gapsOf } from "./gaps.js";
import { withReviewCode } from "./review-steps.js";
import { savedFilesIn, type SavedFile, type SavedFiles } from "./saved-files.js";
import { selectSteps, type Selection } from "./select.js";
import { countShown, stepOf, type Step } from "./steps.js";
import { lacksCode, mayBeOutdated, withOutdated } from "./thread-code.js";

export interface ReviewState extends Pick<
  Proposal,
  "head_sha" | "awaited" | "merge" | "fork" | "auto_merge"
> {
  /** Null if unknown. */
  checks: Check[] | null;
  /** The approvals and requests for changes that stand. Null if unknown. */
  verdicts: { author: string | null; verdict: Verdict | null; at: string | null; current: boolean }[] | null;
  /** Those who reviewed, but have no verdict that stands. */
  commenters: string[];
  /** Those of them whose last approval or request for changes was dismissed. Absent if there are none. */
  dismissed?: { author: string; verdict: Verdict }[];
  merged_by: string | null;
  merged_at: string | null;
  base_branch: string | null;
  head_branch: string | null;
}

export interface Conversation extends ListItem, Particulars {
  body: string;
  attached?: Step["attached"];
  /** Where the mirror has the uploads of its description. Absent if it has none. */
  saved_files?: SavedFile[];
  /** Only members may comment. Absent otherwise. */
  locked?: true;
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
  earlier_texts: EarlierCounts;
  /** Earlier titles and descriptions, oldest first. Given only on request. */
  earlier?: EarlierText[];
  /** The accounts that were deleted, whose kept names then stand in their places. Given only on request. */
  deleted_accounts?: string[];
  /** Given only on request, and only for a review. Null if it is not mirrored. */
  diff?: ChangedFile[] | null;
  /** Why the mirrored code did not give the patches that `diff` lacks, and what to do about it. */
  code_gap?: string;
  /** How many changed files were left out for space. */
  omitted_files?: number;
}

export interface ShowOptions extends Selection {
  diff?: boolean;
  /** Include the texts that were edited or deleted, and the names of deleted accounts. They may have been withdrawn for a reason. */
  earlier?: boolean;
}

function reviewOf(mirror: Mirror, item: MirroredItem, proposal: Proposal): ReviewState {
  const verdicts = verdictsOf(item, mirror).map((review) => ({
    author: review.author?.login ?? null,
    verdict: review.verdict ?? null,
    at: review.at,
    current: pushesSince(item, review).length === 0,
  }));
  const commenters = reviewersOf(item).filter(
    (login) => !verdicts.some(({ author }) => (author ?? nameOf(null)) === login),
  );
  const dismissed = commenters.flatMap((author) => {
    const last = item.entries.findLast(
      (entry) =>
        entry.author?.login === author &&
        entry.verdict &&
        entry.verdict !== "commented" &&
        !entry.withdraws_approval,
    );
    return last?.former_verdict ? { author, verdict: last.former_verdict } : [];
  });
  const { head_sha, awaited, merge, merged_at = null, base_branch = null, head_branch = null } = proposal;
  return {
    head_sha,
    awaited,
    merge,
    checks: knownChecks(item),
    verdicts: item.conversation_known ? verdicts : null,
    commenters,
    ...(dismissed.length > 0 && { dismissed }),
    merged_by: proposal.merged_by?.login ?? null,
    merged_at,
    base_branch,
    head_branch,
    ...(proposal.fork && { fork: proposal.fork }),
    ...(proposal.auto_merge && item.state === "open" && { auto_merge: true }),
  };
}

/** Every field is named here, so that nothing else of an item gets into its JSON. */
function particularsOf(item: MirroredItem): Particulars {
  const { lock_reason, close_reason, due_on, milestone_due_on, pinned, category, weight, severity } = item;
  const { time_spent_seconds, time_estimate_seconds, relations, poll, reactions } = item;
  return particulars({
    lock_reason,
    close_reason,
    due_on,
    milestone_due_on,
    pinned,
    category,
    weight,
    severity,
    time_spent_seconds,
    time_estimate_seconds,
    relations,
    poll,
    reactions,
  });
}

/** What a reader may draw on besides an item's own files. */
export interface Reach {
  /** Lets `code.git` make up for what the forge left out. What is exported does without, since code can be more private than its reviews. */
  usesCode?: boolean;
  savedFiles?: SavedFiles | undefined;
}

/** The reach of somebody on this machine. */
export function localReach(mirror: Mirror): Reach {
  return { usesCode: true, savedFiles: savedFilesIn(mirror) };
}

export function conversationOf(
  mirror: Mirror,
  stored: MirroredItem,
  asked: ShowOptions,
  { usesCode = false, savedFiles }: Reach = {},
): Conversation {
  const options = mirror.assistant ? { ...asked, earlier: false } : asked;
  const earlier = stored.withheld ? [] : earlierTextsOf(mirror, stored.key);
  const item = options.earlier && earlier ? withKeptNames(stored, earlier) : stored;
  const current = item.entries.map((entry) => stepOf(item, entry));
  const steps = options.earlier && earlier?.length ? withEarlier(item.key, current, earlier) : current;
  const selected = selectSteps(mirror, steps, options);
  const [needsCode, needsCheck] = [
    item.proposal !== null && selected.some(lacksCode),
    mayBeOutdated(current),
  ];
  const isWanted = item.proposal !== null && (options.diff === true || needsCode || needsCheck);
  const whole = isWanted && usesCode ? wholeDiff(mirror, item) : undefined;
  const diff = whole ? whole.files : isWanted ? loadDiff(mirror, item) : null;
  const checked = needsCheck && diff?.length ? withOutdated(selected, diff) : selected;
  const sources = { diff, mended: whole?.mended ?? [], earlier: earlier ?? [], usesCode };
  const coded = item.proposal ? withReviewCode(mirror, item, checked, sources) : checked;
  const conversation = savedFiles ? coded.map((step) => ({ ...step, ...savedFiles(step) })) : coded;
  const isResolutionUnknown = options.unresolved && selected.some(({ thread }) => thread?.resolved === null);
  return {
    ...listItemOf(mirror, factsOf(mirror, item)),
    body: item.body,
    ...(item.attached && { attached: item.attached }),
    ...savedFiles?.(item),
    ...(item.locked && { locked: true }),
    ...particularsOf(item),
    conversation,
    conversation_known: item.conversation_known,
    omitted: countShown(steps) - countShown(conversation),
    review: item.proposal && reviewOf(mirror, item, item.proposal),
    incomplete: item.incomplete,
    gaps: [
      ...gapsOf(mirror, item, whole?.mended),
      ...(earlier ? [] : ["Its earlier texts are unknown: their file is damaged."]),
      ...(isResolutionUnknown
        ? ["Which threads are resolved is unknown, so all are shown. A sync with a token finds out."]
        : []),
    ],
    earlier_texts: countEarlier(earlier ?? []),
    ...(options.earlier && {
      earlier: earlier?.filter(isOfItem) ?? [],
      deleted_accounts: keptNames(earlier ?? []),
    }),
    ...(options.diff && item.proposal && { diff }),
    ...(options.diff && whole?.codeGap && { code_gap: whole.codeGap }),
  };
}

/** Leaves only the place and the time of each comment that a moderator hid as spam or abuse. */
export function withoutSpam(item: Conversation): Conversation {
  const conversation = item.conversation
    .map(withheldIfSpam)
    .map((step) => (step.withheld ? { ...step, suggestions: undefined, saved_files: undefined } : step));
  return { ...item, conversation };
}

/** Reads one item, given as "12", "#12", "!12", "PROJECT#12" or its URL. */
export function show(mirror: Mirror, reference: string, options: ShowOptions = {}): Conversation {
  return conversationOf(mirror, findItem(mirror, reference), options, localReach(mirror));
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
