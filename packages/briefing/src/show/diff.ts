import { groupBy, type ChangedFile } from "@x/format";
import { nearest } from "@x/query";
import { pushesSince } from "../activity/reviews.js";
import { earlierHeads, type Head } from "../code/heads.js";
import { reviewCode, tryCode } from "../code/review-code.js";
import { diffSince, myLastReview, type Since } from "../code/since.js";
import { BriefingError } from "../errors.js";
import { revealed } from "../invisible.js";
import { findItem } from "../reference.js";
import type { Mirror } from "../source/mirror.js";
import { conversationOf, localReach, type Conversation } from "./show.js";
import { groupSteps, type StepGroup } from "./steps.js";

export interface DiffFile extends ChangedFile {
  threads: StepGroup[];
}

export interface Diff extends Omit<Conversation, "diff"> {
  /** Null if they are not mirrored. */
  files: DiffFile[] | null;
  /** Given if `files` are only what changed since an earlier head. */
  since?: Since;
  /** Given if `files` are only the one at this path. */
  path?: string;
}

export interface DiffOptions {
  /** Only the file at this path. */
  path?: string | undefined;
  /** Only what changed since "mine", which is my last review, or since a commit's hash or a time. It needs the code. */
  since?: string | undefined;
  /** What a span counts back from. Default: the present. */
  nowMs?: number;
}

/** What a review's diff can be compared with. */
export interface DiffChoices {
  /** Oldest first. */
  heads: Head[];
  /** "behind" if there were pushes after my last review. Null if I gave none. */
  my_review: "current" | "behind" | null;
  /** Why the mirrored code cannot compare heads, and what to do about it. */
  code_gap?: string;
}

/** The changed files of a conversation that was read with `diff`, each with its threads. */
export function filesOf({
  diff: files,
  conversation,
}: Pick<Conversation, "diff" | "conversation">): DiffFile[] | null {
  const onCode = groupSteps(conversation.filter(({ thread }) => thread?.path));
  const byPath = groupBy(onCode, ([{ thread }]) => thread?.path ?? "");
  // A new file may have taken the name that another had before.
  const paths = new Set(files?.map(({ path }) => path));
  const threadsOf = ({ path, previous_path: former }: ChangedFile): StepGroup[] =>
    (former === null || paths.has(former) ? [path] : [former, path]).flatMap(
      (each) => byPath.get(each) ?? [],
    );
  return files?.map((file) => ({ ...file, threads: threadsOf(file) })) ?? null;
}

/** The threads on code whose files are not among a diff's. */
export function threadsElsewhere({ files, conversation }: Pick<Diff, "files" | "conversation">): StepGroup[] {
  const paths = new Set(files?.flatMap(({ path, previous_path }) => [path, previous_path ?? path]));
  return groupSteps(conversation.filter(({ thread }) => thread?.path && !paths.has(thread.path)));
}

/** A name may be given as it is shown, with its invisible characters written out. */
function isAt(path: string, file: ChangedFile): boolean {
  return [file.path, file.previous_path].some((name) => name !== null && revealed(name) === revealed(path));
}

/** Throws unless the review changes the file, or may do so unknown to the mirror. */
function checkPath(path: string, { source, reference, diff: files, gaps, code_gap }: Conversation): void {
  if (!files || files.some((file) => isAt(path, file))) return;
  const paths = files.map((file) => revealed(file.path));
  const meant = paths.find((each) => each.endsWith(`/${path}`)) ?? nearest(path, paths);
  const hint =
    meant === undefined ? "Leave the path out to see which files it changes." : `Did you mean "${meant}"?`;
  const message =
    gaps.length > 0
      ? `No change of "${path}" is mirrored for ${source}${reference}, but the mirror has gaps there.`
      : `${source}${reference} does not change "${path}".`;
  throw new BriefingError("ERR_BAD_ARGUMENT", message, (gaps.length > 0 && code_gap) || hint);
}

/** A review's changed files. */
export function diff(mirror: Mirror, reference: string, { path, since, nowMs }: DiffOptions = {}): Diff {
  const stored = findItem(mirror, reference);
  const { diff: whole, ...item } = conversationOf(
    mirror,
    stored,
    { diff: since === undefined },
    localReach(mirror),
  );
  const name = `${item.source}${item.reference}`;
  if (item.withheld) return { ...item, files: [] };
  if (!item.review) {
    throw new BriefingError(
      "ERR_BAD_ARGUMENT",
      `${name} has no diff.`,
      "Only a pull or merge request has one.",
    );
  }
  const part = since === undefined ? undefined : diffSince(mirror, stored, since, nowMs);
  // A thread on a removed line counts its lines in the base, which is no side of a comparison of two heads.
  const conversation = item.conversation.filter(({ thread }) => !part?.since.from || thread?.side !== "old");
  const all = filesOf({ diff: part?.files ?? whole, conversation });
  const files = all && (path === undefined ? all : all.filter((file) => isAt(path, file)));
  if (path !== undefined && files?.length === 0)
    checkPath(path, conversationOf(mirror, stored, { diff: true }, { usesCode: true }));
  return { ...item, ...(part && { since: part.since }), ...(path !== undefined && { path }), files };
}

export function diffChoices(mirror: Mirror, reference: string): DiffChoices {
  const item = findItem(mirror, reference);
  const review = myLastReview(mirror, item);
  const my_review = review ? (pushesSince(item, review).length > 0 ? "behind" : "current") : null;
  const heads = tryCode(() => earlierHeads(reviewCode(mirror, item), item));
  return heads instanceof BriefingError
    ? { heads: [], my_review, code_gap: `${heads.message} ${heads.hint}` }
    : { heads, my_review };
}
