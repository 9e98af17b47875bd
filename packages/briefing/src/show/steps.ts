import type { Action, EarlierText, Entry, HiddenReason, Person, Thread, Verdict } from "@x/format";
import { fileOf, type MirroredItem } from "../source/item.js";

/** A comment, review, commit or event, as the JSON of `show` gives it. */
export interface Step {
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
  thread: Thread | null;
  file: string;
  /** Files that go with it, though its text has no link to them. */
  attached?: Entry["attached"];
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
    ...(entry.attached && { attached: entry.attached }),
    ...(entry.restricted && { restricted: true }),
    ...(entry.hidden && { hidden: entry.hidden }),
    ...(entry.withheld && { withheld: true }),
    ...(entry.author?.deleted && { author_deleted: true }),
  };
}

/** A forge may wrap each comment on code in a review of its own, which says nothing. */
function isEmptyReview({ verdict, body, earlier }: Step): boolean {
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
