// What one item of the mirror becomes on a target that is written to through its API.
import {
  bundlePath,
  type DiffLine,
  type Entry,
  type NewItem,
  type Target,
  type Thread,
  type Verdict,
} from "@x/format";
import { nameOfText, type ExpectedItem, type ExpectedText } from "../check/expected.js";
import { slotName, type Slot } from "../numbers.js";
import {
  code,
  describeDismissal,
  describePlace,
  describeReply,
  describeResolution,
  describeTime,
  isTelling,
  loginOf,
  remarksOn,
  remarksOnItem,
  type Remarks,
} from "../remarks.js";
import type { SourceItem } from "../source.js";
import { labelsOf, titleOf } from "../titles.js";
import type { PlannedReview } from "./code.js";
import { shortHash } from "./markers.js";
import { byline, type Wording } from "./wording.js";

const DEEDS: Record<Verdict, string> = {
  approved: "approved these changes",
  changes_requested: "requested changes",
  commented: "reviewed this",
  dismissed: "reviewed this",
};
const [PLACEHOLDER_LABEL, MERGED_LABEL] = ["placeholder", "merged"];

export interface PlannedText extends ExpectedText {
  marker: string;
  writtenAt: string | null;
  /** Given if it stands on a line. `thread` is the mirror's id for that. */
  onLine?: { line: DiffLine; thread: string } | undefined;
}

export interface PlannedItem extends ExpectedItem {
  /** The id in its marker. */
  id: string;
  openedAt: string | null;
  proposal: NewItem["proposal"];
  texts: PlannedText[];
  /** The description of what holds its number, should the forge refuse the item itself. */
  bareBody: string;
  /** How many comments on code cannot stay on their lines. */
  displaced: number;
}

export interface ItemContext {
  target: Target;
  wording: Wording;
  slot: Slot;
  review: PlannedReview | undefined;
  /** Given if comments can stand on the review's lines. */
  findLine: ((thread: Thread) => DiffLine | undefined) | undefined;
}

function withPart(line: string, at: number, count: number): string {
  return count > 1 ? `${line} This is part ${at + 1} of ${count}.` : line;
}

function textsOf(
  { entries }: SourceItem,
  { target, wording, findLine }: ItemContext,
): Pick<PlannedItem, "texts" | "displaced"> {
  const [firstOf, seen] = [new Map<string, Entry>(), new Map<string, number>()];
  let displaced = 0;
  const texts = entries.filter(isTelling).flatMap((entry) => {
    const { thread, verdict, author, at: writtenAt } = entry;
    const key = entry.id ?? `${loginOf(author)} ${writtenAt ?? ""}`;
    const nth = seen.get(key) ?? 0;
    seen.set(key, nth + 1);
    const first = thread && firstOf.get(thread.id);
    if (thread) firstOf.set(thread.id, first ?? entry);
    const line = thread && findLine?.(thread);
    if (thread?.path && !line) displaced++;
    const resolution = thread && !first && describeResolution(thread);
    const offLine: Remarks = thread
      ? [...describePlace(thread, first), resolution]
      : [describeDismissal(entry)];
    const onLine: Remarks = [first && !target.rules.hasReplies && describeReply(first), resolution];
    const deed = entry.type === "review" ? DEEDS[verdict ?? "commented"] : "wrote";

    return wording.parts(entry.body, remarksOn(entry)).map((part, at, { length }): PlannedText => {
      const id = shortHash(`${key} ${nth} ${at}`);
      const bodyWith = (remarks: Remarks): string =>
        wording.marked(
          { id },
          withPart(byline(author, deed, writtenAt), at, length),
          part,
          at === 0 ? remarks : [],
        );
      const name = `${length > 1 ? `part ${at + 1} of ` : ""}${nameOfText(entry)}`;
      const text = { name, marker: id, writtenAt, body: bodyWith(offLine) };
      if (!line) return text;
      // A forge files a line that did not change under its new number.
      const number = (target.rules.commentsOnAnyLine ? thread.line : (line.newLine ?? line.oldLine)) ?? 0;
      const place = { line: { path: line.path, number }, onLine: { line, thread: thread.id } };
      return { ...text, ...place, body: bodyWith(onLine), bodyOffLine: text.body };
    });
  });
  return { texts, displaced };
}

function describeEnd(
  { state, entries, closed_at: closedAt, proposal }: SourceItem,
  { target, review }: ItemContext,
): string | false {
  if (state === "closed") {
    const closer = entries.findLast(({ action }) => action === "closed")?.author;
    return `Closed${closer ? ` by ${code(closer.login)}` : ""} on ${describeTime(closedAt)}.`;
  }
  const hash = /^[\da-f]+$/.test(proposal?.merge_sha ?? "") ? proposal?.merge_sha : undefined;
  const commit =
    hash && (review?.code ? `[${hash.slice(0, 10)}](${target.pageUrl("commit", hash)})` : code(hash));
  return (
    state === "merged" &&
    `Merged on ${describeTime(proposal?.merged_at ?? closedAt)}${commit ? ` as ${commit}` : ""}.`
  );
}

function describeCommits({ proposal }: SourceItem, { target, review }: ItemContext): Remarks {
  if (!proposal || !review) return [];
  const { head_branch: head, base_branch: base, head_sha: hash } = proposal;
  const range = review.code && `${review.code.start}...${review.code.head}`;
  const commits = range
    ? `See [its commits](${target.pageUrl("compare", range)}).`
    : `Its commits were not restored.${hash ? ` The last was ${code(hash)}.` : ""}`;
  return [
    head !== review.proposal?.head && !!head && !!base && `From ${code(head)} into ${code(base)}.`,
    !review.showsCode && commits,
    review.sparesOwners && "It is a draft only so that restoring it asked no code owner for a review.",
  ];
}

export function plannedItem(item: SourceItem, context: ItemContext): PlannedItem {
  const { target, wording, slot, review } = context;
  const { key, state, author, created_at: openedAt } = item;
  const [id, { number }] = [bundlePath(key), slot];
  const { title, remark } = titleOf(item, wording.title);
  const isLocked = item.locked === true;
  const ownRemarks = [
    describeEnd(item, context),
    ...describeCommits(item, context),
    isLocked && !target.rules.hasLocks && "It was locked.",
  ];
  const [own = "", ...more] = wording.parts(item.body, [remark, ...remarksOnItem(item, number)], {
    ownRemarks,
  });
  const opening = (at: number): string =>
    withPart(byline(author, `opened this ${key.kind.noun}`, openedAt), at, more.length + 1);
  const rest = more.map((part, at): PlannedText => {
    const marker = shortHash(`description ${at + 1}`);
    const body = wording.marked({ id: marker }, opening(at + 1), part);
    return { name: `part ${at + 2} of the description`, marker, writtenAt: openedAt, body };
  });
  const { texts, displaced } = textsOf(item, context);
  const isReview = review?.proposal !== undefined;
  const added = [review && !isReview ? key.kind.noun : [], state === "merged" ? MERGED_LABEL : []].flat();
  return {
    id,
    name: id,
    place: { isReview, number },
    title,
    body: wording.marked({ id, number }, opening(0), own),
    bareBody: wording.marked(
      { id, number },
      opening(0),
      "The forge refused this item's title or description.",
    ),
    state: state === "open" ? "open" : "closed",
    isLocked: isLocked && target.rules.hasLocks,
    openedAt,
    labels: [...labelsOf(item), ...added],
    milestone: item.milestone ?? undefined,
    isDraft: review?.proposal?.draft,
    proposal: review?.proposal,
    texts: [...rest, ...texts],
    displaced,
  };
}

export function placeholderId({ sigil, number }: Slot): string {
  return `gap/${sigil === "!" ? "review" : "issue"}/${number}`;
}

/** Holds a number that no item has. It does not say why, since that may be a secret. `movedTo` is for one that has another now. */
export function placeholder(
  wording: Wording,
  slot: Slot,
  proposal: NewItem["proposal"],
  movedTo: Slot | undefined,
): PlannedItem {
  const [id, { number }] = [placeholderId(slot), slot];
  const text = movedTo
    ? `What had this number is now ${slotName(movedTo)}.`
    : "This keeps the numbers after it as they were.";
  const body = wording.marked({ id, number }, text, "");
  return {
    id,
    name: "a placeholder",
    place: { isReview: proposal !== undefined, number },
    title: "Placeholder",
    body,
    bareBody: body,
    state: "closed",
    isLocked: false,
    openedAt: null,
    labels: [PLACEHOLDER_LABEL],
    milestone: undefined,
    proposal,
    texts: [],
    displaced: 0,
  };
}
