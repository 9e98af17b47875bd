import type { Action, EarlierText, Entry, HiddenReason, Person, Thread, Verdict } from "@x/format";
import { fileOf, type MirroredItem } from "../source/item.js";
import type { SavedFile } from "./saved-files.js";
import type { Suggestion } from "./suggestions.js";

/** A comment, review, commit or event, as the JSON of `show` gives it. */
export interface Step extends Pick<
  Entry,
  "former_verdict" | "withdraws_approval" | "answer" | "reactions" | "published_at"
> {
  type: Entry["type"];
  /** Every comment and review has one. It is unique within the item, and safe as an anchor. */
  id: string | null;
  url: string | null;
  author: string | null;
  role: Person["role"];
  at: string | null;
  body: string;
  verdict: Verdict | null;
  sha: string | null;
  action: Action | null;
  targets: string[];
  /** `deleted` says that the forge has no comment of the thread any more. */
  thread: (Thread & { deleted?: true }) | null;
  file: string;
  /** Somebody else has added it since the item was read. Only `readItem` sets this. */
  new?: true;
  /** Files that go with it, though its text has no link to them. */
  attached?: Entry["attached"];
  /** Where the mirror has the uploads that go with it. Absent if it has none. */
  saved_files?: SavedFile[];
  /** The changes that its text suggests, in their order. Absent if there are none. */
  suggestions?: Suggestion[];
  /** Its earlier wordings, oldest first. Given only on request. */
  earlier?: EarlierText[];
  /** The forge no longer has it, and `body` is its last wording. Given only on request. */
  deleted?: true;
  /** Its author's account is gone, and `author` is the name that was kept. Given only on request. */
  author_deleted?: true;
  /** Only members see it, even if the project is public. Absent otherwise. */
  restricted?: true;
  /** Why a moderator hid it. Absent otherwise. */
  hidden?: HiddenReason;
  /** It is spam or abuse, and its author and text are left out for this reader. Absent otherwise. */
  withheld?: true;
}

/** A thread with its replies, or any other step alone. */
export type StepGroup = [Step, ...Step[]];

export function stepOf(item: MirroredItem, entry: Entry): Step {
  return {
    type: entry.type,
    id: entry.id ?? null,
    url: entry.url ?? null,
    author: entry.author?.login ?? null,
    role: entry.author?.role ?? "other",
    at: entry.at,
    body: entry.body,
    verdict: entry.verdict ?? null,
    sha: entry.sha ?? null,
    action: entry.action ?? null,
    targets: entry.targets ?? [],
    thread: entry.thread ?? null,
    file: fileOf(item, entry.file),
    ...(entry.published_at && { published_at: entry.published_at }),
    ...(entry.attached && { attached: entry.attached }),
    ...(entry.reactions && { reactions: entry.reactions }),
    ...(entry.former_verdict && { former_verdict: entry.former_verdict }),
    ...(entry.withdraws_approval && { withdraws_approval: true }),
    ...(entry.answer && { answer: true }),
    ...(entry.restricted && { restricted: true }),
    ...(entry.hidden && { hidden: entry.hidden }),
    ...(entry.withheld && { withheld: true }),
    ...(entry.author?.deleted && { author_deleted: true }),
  };
}

/** A forge may wrap each comment on code in a review of its own, which says nothing. */
export function isEmptyReview({ verdict, body, earlier }: Step): boolean {
  return verdict === "commented" && body === "" && earlier === undefined;
}

/** Puts each thread where it began, with all its replies. */
export function groupSteps(steps: readonly Step[]): StepGroup[] {
  const groups = new Map<string | Step, StepGroup>();
  for (const step of steps) {
    if (isEmptyReview(step)) continue;
    const group = groups.get(step.thread?.id ?? step);
    if (group) group.push(step);
    else groups.set(step.thread?.id ?? step, [step]);
  }
  return [...groups.values()];
}

/** How many of these steps a reader gets to see. */
export function countShown(steps: readonly Step[]): number {
  return steps.filter((step) => !isEmptyReview(step)).length;
}
