import { loose, type Entry, type Fields, type Thread, type Verdict } from "@x/format";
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

/** `state` is the thread's row of `threads.json`. The REST API does not say whether one is resolved. */
function threadOf(id: number | null, first: Fields, state: Fields = {}): Thread {
  const [line, originalLine] = [loose.integer(first.line), loose.integer(first.original_line)];
  const isOnLine = first.subject_type !== "file";
  // Only a user can be named here, so the query asks for no type.
  const resolver = { login: loose.record(state.resolvedBy).login };
  return {
    id: String(id),
    path: loose.text(first.path) || null,
    line: isOnLine ? (line ?? originalLine) : null,
    side: first.side === "LEFT" ? "old" : "new",
    hunk: loose.text(first.diff_hunk) || undefined,
    outdated: state.isOutdated === true || (isOnLine && line === null && originalLine !== null),
    resolved: typeof state.isResolved === "boolean" ? state.isResolved : null,
    resolved_by: state.isResolved === true ? person(resolver) : null,
  };
}

/** A reply names the first comment of its thread, even after that one was deleted. */
export function reviewComments(rows: unknown, file: string, threadRows: unknown): Entry[] {
  const states = new Map<unknown, Fields>(loose.records(threadRows).map((row) => [firstCommentId(row), row]));
  const threads = new Map<number | null, Thread>();
  return loose.records(rows).map((row) => {
    const id = loose.integer(row.id);
    const first = loose.integer(row.in_reply_to_id) ?? id;
    const thread = threads.get(first) ?? threadOf(first, row, states.get(first) ?? states.get(id));
    threads.set(id, thread).set(first, thread);
    return { ...comment(row, file, "discussion_r"), thread };
  });
}

// A PENDING review is its author's private draft.
const VERDICTS = new Map<unknown, Verdict>([
  ["APPROVED", "approved"],
  ["CHANGES_REQUESTED", "changes_requested"],
  ["COMMENTED", "commented"],
  ["DISMISSED", "dismissed"],
]);

export function reviews(rows: unknown, file: string): Entry[] {
  return loose.records(rows).flatMap((row): Entry | [] => {
    const verdict = VERDICTS.get(row.state);
    if (!verdict) return [];
    return {
      ...comment(row, file, "pullrequestreview-"),
      type: "review",
      at: loose.time(row.submitted_at),
      verdict,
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
