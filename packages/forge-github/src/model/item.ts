import {
  inOrder,
  loose,
  type Check,
  type Fields,
  type Item,
  type Kind,
  type Normaliser,
  type Proposal,
  type ReadFile,
} from "@x/mirror/read";
import { githubLayout } from "../layout.js";
import { comments, commits, events, person, reviewComments, reviews } from "./conversation.js";

const CHECKS_FILE = "check-runs.json";
const PASSED = new Set<unknown>(["success", "neutral", "skipped"]);
const FAILED = new Set<unknown>(["failure", "timed_out", "cancelled", "action_required", "startup_failure"]);

function checks(rows: unknown, head: string | null): Check[] | null {
  if (!Array.isArray(rows)) return null;
  const runs = loose.records(rows);
  // In the middle of a sync, the file can still be that of the previous head.
  if (runs.some((run) => typeof run.head_sha === "string" && run.head_sha !== head)) return null;
  return runs.map((run) => ({
    name: loose.text(run.name),
    state: FAILED.has(run.conclusion) ? "failed" : PASSED.has(run.conclusion) ? "passed" : "pending",
    at: loose.time(run.completed_at ?? run.started_at),
  }));
}

/** "unstable" means a failing status, which the check runs do not show if it is a legacy one. */
function merge({ mergeable, mergeable_state: state }: Fields): Proposal["merge"] {
  if (mergeable === false || state === "dirty") return "conflicts";
  if (mergeable !== true || state === "unknown" || state === undefined) return "unknown";
  return state === "clean" || state === "has_hooks" ? "mergeable" : "held";
}

function proposal(raw: Fields, read: ReadFile): Proposal {
  const head = loose.text(loose.record(raw.head).sha) || null;
  const owner = loose.text(loose.record(loose.record(loose.record(raw.base).repo).owner).login);
  const teams = loose.names(raw.requested_teams, "slug").map((slug) => `${owner}/${slug}`);
  return {
    head_sha: head,
    // GitHub takes a reviewer off this list when they review, and puts them back when asked again.
    awaited: [...loose.names(raw.requested_reviewers, "login"), ...teams],
    checks: checks(read(CHECKS_FILE), head),
    checks_file: CHECKS_FILE,
    merge: merge(raw),
    merged_by: person(raw.merged_by),
  };
}

const ISSUE_PARTS = [
  { file: "comments.json", parse: comments, spoken: true },
  { file: "events.json", parse: events, spoken: false },
];
const PULL_PARTS = [
  { file: "commits.json", parse: commits, spoken: false },
  { file: "issue-comments.json", parse: comments, spoken: true },
  { file: "reviews.json", parse: reviews, spoken: true },
  { file: "review-comments.json", parse: reviewComments, spoken: true },
];

function item(kind: Kind, raw: Fields, read: ReadFile): Item {
  const parts = (kind.isReview ? PULL_PARTS : ISSUE_PARTS).map((part) => ({
    ...part,
    rows: read(part.file),
  }));
  const mergedAt = loose.time(raw.merged_at ?? loose.record(raw.pull_request).merged_at);
  return {
    state: mergedAt !== null || raw.merged === true ? "merged" : raw.state === "closed" ? "closed" : "open",
    title: loose.text(raw.title),
    body: loose.text(raw.body),
    author: person(raw.user, raw.author_association),
    draft: raw.draft === true,
    created_at: loose.time(raw.created_at),
    updated_at: loose.time(raw.updated_at),
    closed_at: mergedAt ?? loose.time(raw.closed_at),
    url: loose.url(raw.html_url),
    labels: loose.names(raw.labels, "name"),
    assignees: loose.names(raw.assignees, "login"),
    entries: inOrder(parts.flatMap(({ file, parse, rows }) => parse(rows, file))),
    conversation_known: parts.every(({ spoken, rows }) => !spoken || Array.isArray(rows)),
    proposal: kind.isReview ? proposal(raw, read) : null,
  };
}

export const githubNormaliser: Normaliser = {
  provider: githubLayout.provider,
  layout: githubLayout,
  version: 1,
  reviewSigil: "#",
  mirrorsClosed: false,
  numberField: "number",
  item,
};
