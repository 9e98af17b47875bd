import {
  loose,
  numberedLines,
  publishedAt,
  type Entry,
  type Fields,
  type LineRange,
  type Thread,
  type Verdict,
} from "@x/format";
import { hiddenFor } from "./hidden.js";
import { person } from "./people.js";
import { reactionsOf } from "./reactions.js";

/** `prefix` is that of GitHub's own anchors. It keeps the kinds apart, since each counts its ids by itself. */
function comment(row: Fields, file: string, prefix: string): Entry {
  const id = loose.integer(row.id);
  return {
    type: "comment",
    id: id === null ? undefined : `${prefix}${id}`,
    url: loose.url(row.html_url),
    author: person(row.user, row.author_association),
    at: loose.time(row.created_at),
    updated_at: loose.time(row.updated_at),
    body: loose.text(row.body),
    file,
    ...reactionsOf(row.reactions),
    ...(Boolean(row.minimized) && hiddenFor(loose.record(row.minimized).reason)),
  };
}

export function comments(rows: unknown, file: string): Entry[] {
  return loose.records(rows).map((row) => comment(row, file, "issuecomment-"));
}

/** The id of a thread's first comment, given a row of `threads.json`. GraphQL sends large ids as text. */
function firstCommentId(thread: unknown): number {
  const [first] = loose.records(loose.record(loose.record(thread).comments).nodes);
  return loose.integer(first?.fullDatabaseId) ?? Number.parseInt(loose.text(first?.fullDatabaseId), 10);
}

type Place = Pick<Thread, "line" | "start_line" | "start_side" | "written_on" | "hunk" | "outdated">;

const sideOf = (side: unknown): "old" | "new" => (side === "LEFT" ? "old" : "new");

/**
 * The lines that a comment was written on. Its hunk ends at the last of them, and `original_start_line` counts in the
 * hunk. `original_line` often counts in a later commit, so it serves only where the hunk cannot.
 */
function writtenOn(first: Fields, isOnOneSide: boolean): LineRange | null {
  const start = loose.integer(first.original_start_line);
  const last = numberedLines(loose.text(first.diff_hunk) || null).findLast(({ type }) => type !== "note");
  const inHunk = last?.[sideOf(first.side)] ?? null;
  const isCut = inHunk === null || (isOnOneSide && inHunk < (start ?? 0));
  const end = isCut ? loose.integer(first.original_line) : inHunk;
  return end === null ? null : { start_line: start ?? end, line: end };
}

/** Where `subject_type` is missing, a comment on a whole file is one on the first line that has no hunk. */
function isOnWholeFile({ subject_type: subject, diff_hunk: hunk, original_line: line }: Fields): boolean {
  return subject ? subject === "file" : hunk === "" && line === 1;
}

function linesOf(first: Fields): Place {
  const hunk = loose.text(first.diff_hunk) || undefined;
  const [side, startSide] = [sideOf(first.side), sideOf(first.start_side ?? first.side)];
  const written = writtenOn(first, side === startSide);
  const line = loose.integer(first.line);
  // An outdated thread keeps its `start_line`, though that belongs to no diff any more.
  const range = line === null ? written : { start_line: loose.integer(first.start_line) ?? line, line };
  if (!range) return { line: null, hunk, outdated: false };
  const hasMoved = written && (written.line !== range.line || written.start_line !== range.start_line);
  return {
    line: range.line,
    ...((range.start_line < range.line || startSide !== side) && { start_line: range.start_line }),
    ...(startSide !== side && { start_side: startSide }),
    ...(hasMoved && { written_on: written }),
    hunk,
    outdated: line === null,
  };
}

/** `state` is the thread's row of `threads.json`. The REST API does not say whether one is resolved. */
function threadOf(id: number | null, first: Fields, state: Fields = {}): Thread {
  const place: Place = isOnWholeFile(first) ? { line: null } : linesOf(first);
  // Only a user can be named here, so the query asks for no type.
  const resolver = { login: loose.record(state.resolvedBy).login };
  return {
    id: String(id),
    path: loose.text(first.path) || null,
    side: sideOf(first.side),
    ...place,
    outdated: state.isOutdated === true || place.outdated === true,
    resolved: typeof state.isResolved === "boolean" ? state.isResolved : null,
    resolved_by: state.isResolved === true ? person(resolver) : null,
  };
}

/** A reply names the first comment of its thread, even after that one was deleted. */
export function reviewComments(
  rows: unknown,
  file: string,
  threadRows: unknown,
  reviewRows?: unknown,
): Entry[] {
  const submittedAt = new Map(loose.records(reviewRows).map((row) => [row.id, row.submitted_at]));
  const states = new Map<unknown, Fields>(loose.records(threadRows).map((row) => [firstCommentId(row), row]));
  const threads = new Map<number | null, Thread>();
  return loose.records(rows).map((row) => {
    const id = loose.integer(row.id);
    const first = loose.integer(row.in_reply_to_id) ?? id;
    const thread = threads.get(first) ?? threadOf(first, row, states.get(first) ?? states.get(id));
    threads.set(id, thread).set(first, thread);
    const entry = { ...comment(row, file, "discussion_r"), thread };
    return publishedAt(entry, submittedAt.get(row.pull_request_review_id));
  });
}

// A PENDING review is its author's private draft.
const VERDICTS = new Map<unknown, Verdict>([
  ["APPROVED", "approved"],
  ["CHANGES_REQUESTED", "changes_requested"],
  ["COMMENTED", "commented"],
  ["DISMISSED", "dismissed"],
]);

/** Only the timeline tells what a dismissed review had said. */
export function reviews(rows: unknown, file: string, timeline?: unknown): Entry[] {
  const dismissals = loose.records(timeline).map((event) => loose.record(event.dismissed_review));
  const formerStates = new Map(dismissals.map(({ review_id: id, state }) => [Number(id), state]));
  return loose.records(rows).flatMap((row): Entry | [] => {
    const verdict = VERDICTS.get(row.state);
    if (!verdict) return [];
    const former = verdict === "dismissed" && formerStates.get(Number(row.id));
    return {
      ...comment(row, file, "pullrequestreview-"),
      type: "review",
      at: loose.time(row.submitted_at),
      verdict,
      ...((former === "approved" || former === "changes_requested") && { former_verdict: former }),
      // `commit_id` is null once the commit has been collected, and then it is not the head.
      sha: loose.text(row.commit_id),
    };
  });
}

export function commits(rows: unknown, file: string): Entry[] {
  return loose.records(rows).map((row) => {
    const commit = loose.record(row.commit);
    // Whoever rebases is the committer, but for edits on the web site that is GitHub's own account.
    const committer = person(row.committer);
    return {
      type: "commit",
      url: loose.url(row.html_url),
      author: committer && committer.login !== "web-flow" ? committer : person(row.author),
      at: loose.time(loose.record(commit.committer).date ?? loose.record(commit.author).date),
      body: loose.text(commit.message),
      file,
      sha: loose.text(row.sha),
    };
  });
}
