// A pulse is a few facts about an item that differ when one of its files would. Each query costs one point.
import { digest, field, isRecord, loose, textField, type Fields } from "@x/mirror";
import type { NodeAnswer, NodeQuery } from "./batches.js";

const CONVERSATION = `
  updatedAt lastEditedAt
  timelineItems(last: 1) { totalCount nodes { __typename ... on Node { id } } }
  comments(last: 100) {
    totalCount
    nodes { fullDatabaseId updatedAt lastEditedAt isMinimized reactions { totalCount } }
  }`;

const THREADS = `
  reviewThreads(first: 100, after: $after) {
    pageInfo { hasNextPage endCursor }
    nodes { id isResolved isOutdated resolvedBy { login } comments { totalCount } }
  }`;

/** GitHub has been seen to cut timelines short, without an error, in queries for 60 issues. */
export const ISSUES: NodeQuery = {
  name: "issues",
  size: 40,
  text: `query IssuePulse($ids: [ID!]!) { nodes(ids: $ids) { ... on Issue { ${CONVERSATION} } } }`,
};

export const PULLS: NodeQuery = {
  name: "pulls",
  size: 24,
  text: `query PullPulse($ids: [ID!]!, $after: String) { nodes(ids: $ids) { ... on PullRequest {
    ${CONVERSATION}
    ${THREADS}
    headRefOid baseRefOid mergeable mergeStateStatus
    reviews { totalCount }
    commits(last: 1) { nodes { commit {
      oid
      checkSuites { totalCount }
      statusCheckRollup { contexts {
        checkRunCountsByState { state count }
        statusContextCount
        statusContextCountsByState { state count }
      } }
    } } }
  } } }`,
};

export const MORE_THREADS: NodeQuery = {
  name: "threads",
  size: 1,
  text: `query MoreThreads($ids: [ID!]!, $after: String) { nodes(ids: $ids) { ... on PullRequest { ${THREADS} } } }`,
};

/** Inside `PULLS`, this would cost a point for each pull request. */
export const FIRST_COMMENTS: NodeQuery = {
  name: "first-comments",
  size: 100,
  text: `query FirstComments($ids: [ID!]!) { nodes(ids: $ids) {
    ... on PullRequestReviewThread { comments(first: 1) { nodes { fullDatabaseId state } } }
  } }`,
};

export const MERGEABILITY: NodeQuery = {
  name: "mergeability",
  size: 50,
  text: `query Mergeability($ids: [ID!]!) { nodes(ids: $ids) { ... on PullRequest { mergeable mergeStateStatus } } }`,
};

export interface Pulse {
  /** A digest of the facts. It is compared only with an earlier one, since the two APIs count differently. */
  fingerprint: string;
  /** False if something can change without changing the fingerprint, as the first of 101 comments can. */
  seesComments: boolean;
  /** False if the token may not read the checks. */
  seesChecks: boolean;
  /** The server's time before it was taken. */
  at: number;
}

export interface PullPulse extends Pulse {
  updatedAt: string;
  head: string;
  base: string;
  /** Such as "true clean", in the words of `pull.json`. Undefined while GitHub has not worked it out. */
  merge: string | undefined;
  reviews: number | undefined;
  checkSuites: number | undefined;
  statuses: number | undefined;
  /** The content of `threads.json`. */
  threads: Fields[];
}

function countOf(connection: unknown): number | undefined {
  return loose.integer(field(connection, "totalCount")) ?? undefined;
}

export function mergeOf({ mergeable, mergeStateStatus: status }: Fields): string | undefined {
  if (mergeable === "CONFLICTING") return "false dirty";
  return mergeable === "MERGEABLE" && status !== "UNKNOWN"
    ? `true ${loose.text(status).toLowerCase()}`
    : undefined;
}

/** Gives undefined for an answer with an error or a hole. */
export function readPulse({ node, errors }: NodeAnswer, at: number): Pulse | undefined {
  const { updatedAt, lastEditedAt, timelineItems, comments } = node;
  const [count, rows] = [countOf(comments), field(comments, "nodes")];
  const isWhole =
    typeof updatedAt === "string" && countOf(timelineItems) !== undefined && count !== undefined;
  if (errors.length > 0 || !isWhole || !Array.isArray(rows) || !rows.every(isRecord)) return undefined;
  const fingerprint = digest([updatedAt, lastEditedAt, timelineItems, comments]);
  return { fingerprint, seesComments: rows.length >= count, seesChecks: true, at };
}

/** A token that may not read checks still gets the rest. `threads` are those of all pages. */
export function readPullPulse(
  { node, errors }: NodeAnswer,
  threads: Fields[],
  at: number,
): PullPulse | undefined {
  const others = errors.filter(
    ({ type, path }) => !(type === "FORBIDDEN" && String(path).includes("commits")),
  );
  const pulse = readPulse({ node, errors: others }, at);
  const [head, reviews] = [textField(node, "headRefOid"), countOf(node.reviews)];
  if (!pulse || head === null || reviews === undefined) return undefined;
  const [last] = loose.records(field(node, "commits", "nodes"));
  const commit = loose.record(last?.commit);
  // The list of commits is cut off at 250, and is ordered by date, so its last need not be the head.
  const seesChecks = errors.length === 0 && commit.oid === head;
  const statuses =
    commit.statusCheckRollup === null
      ? 0
      : field(commit, "statusCheckRollup", "contexts", "statusContextCount");
  return {
    ...pulse,
    fingerprint: digest([pulse.fingerprint, head, reviews, threads, commit]),
    seesChecks,
    updatedAt: loose.text(node.updatedAt),
    head,
    base: loose.text(node.baseRefOid),
    merge: mergeOf(node),
    reviews,
    checkSuites: seesChecks ? countOf(commit.checkSuites) : undefined,
    statuses: seesChecks ? (loose.integer(statuses) ?? undefined) : undefined,
    threads,
  };
}
