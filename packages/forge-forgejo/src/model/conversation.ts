import {
  loose,
  publishedAt,
  type AttachedFile,
  type Entry,
  type Fields,
  type Thread,
  type Verdict,
} from "@x/format";
import { authorOf, person } from "./people.js";

const VERDICTS = new Map<unknown, Verdict>([
  ["APPROVED", "approved"],
  ["REQUEST_CHANGES", "changes_requested"],
  ["COMMENT", "commented"],
]);

export function attachedFiles(assets: unknown): AttachedFile[] | undefined {
  const files = loose.records(assets).flatMap((asset) => {
    const url = loose.url(asset.browser_download_url);
    return url ? { name: loose.text(asset.name), url } : [];
  });
  return files.length > 0 ? files : undefined;
}

/** Comments and code comments count their ids together, and reviews by themselves. */
function speech(row: Fields, file: string, prefix = "issuecomment"): Entry {
  return {
    type: "comment",
    id: Number.isSafeInteger(row.id) ? `${prefix}-${Number(row.id)}` : undefined,
    url: loose.url(row.html_url),
    author: authorOf(row),
    at: loose.time(row.submitted_at ?? row.created_at),
    updated_at: loose.time(row.updated_at),
    body: loose.text(row.body),
    attached: attachedFiles(row.assets),
    file,
  };
}

export function comments(rows: unknown, file: string): Entry[] {
  return loose.records(rows).map((row) => speech(row, file));
}

/**
 * By each review's id. Its own `submitted_at` is when its draft was begun, and only the timeline tells when it was sent.
 * A draft that was saved through the API has a row for each saving too, so the last row counts.
 */
function submissionTimes(timeline: unknown): Map<unknown, unknown> {
  const submissions = loose.records(timeline).filter(({ type }) => type === "review");
  return new Map(submissions.map((row) => [row.review_id, row.created_at]));
}

/** The list also holds requests for a review, which the timeline tells of. */
export function reviews(rows: unknown, file: string, timeline?: unknown): Entry[] {
  const [all, submittedAt] = [loose.records(rows), submissionTimes(timeline)];
  const lastVerdicts = new Map(
    all
      .filter(({ state }) => state === "APPROVED" || state === "REQUEST_CHANGES")
      .map((row) => [loose.record(row.user).login, row]),
  );
  return all.flatMap((row): Entry | [] => {
    const verdict = VERDICTS.get(row.state);
    if (!verdict) return [];
    // The server also calls a verdict dismissed when its author gave another, which takes nothing from the first.
    const isDismissed = row.dismissed === true && lastVerdicts.get(loose.record(row.user).login) === row;
    const sha = loose.text(row.commit_id);
    return {
      ...publishedAt(speech(row, file, "review"), submittedAt.get(row.id)),
      type: "review",
      verdict: isDismissed ? "dismissed" : verdict,
      ...(isDismissed && { former_verdict: verdict === "approved" ? verdict : "changes_requested" }),
      sha,
    };
  });
}

function threadOf(first: Fields): Thread {
  const [newLine, oldLine] = [loose.integer(first.position), loose.integer(first.original_position)];
  const start = [newLine, oldLine].find(Boolean) ?? null;
  // Only newer versions of Forgejo have comments on several lines. The position is then that of the first.
  const further = Math.max(0, loose.integer(first.extra_lines_count) ?? 0);
  return {
    id: String(loose.integer(first.id)),
    path: loose.text(first.path) || null,
    line: start && start + further,
    ...(start !== null && further > 0 && { start_line: start }),
    side: !newLine && oldLine ? "old" : "new",
    hunk: loose.text(first.diff_hunk) || undefined,
    resolved: Boolean(first.resolver),
    resolved_by: person(first.resolver),
  };
}

/** No comment names the one that it answers. A thread is the comments of one review on the same lines. */
export function codeComments(rows: unknown, file: string, timeline?: unknown): Entry[] {
  const submittedAt = submissionTimes(timeline);
  const threads = new Map<string, Thread>();
  return loose.records(rows).map((row) => {
    const place = JSON.stringify([
      row.pull_request_review_id,
      row.path,
      row.position,
      row.original_position,
      row.extra_lines_count,
    ]);
    const thread = threads.get(place) ?? threadOf(row);
    threads.set(place, thread);
    return publishedAt({ ...speech(row, file), thread }, submittedAt.get(row.pull_request_review_id));
  });
}

export function commits(rows: unknown, file: string): Entry[] {
  // The server lists the newest first.
  return loose
    .records(rows)
    .toReversed()
    .map((row) => ({
      type: "commit",
      url: loose.url(row.html_url),
      author: person(row.committer) ?? person(row.author),
      at: loose.time(row.created),
      body: loose.text(loose.record(row.commit).message).trimEnd(),
      file,
      sha: loose.text(row.sha),
    }));
}
