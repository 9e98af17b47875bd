import type { Json } from "../../http/exchange.js";
import { entriesOf, headSha, type Content, type EntryOf, type Item } from "../../model/item.js";
import type { Call } from "../call.js";
import { nodeId, timestamp } from "../formats.js";
import { checkRunsOf, statusesOf } from "../json-checks.js";
import { mergeabilityOf } from "../json-pulls.js";
import type { GitHubRepository } from "../repository.js";
import { timelineOf } from "../timeline.js";
import { actor, connection, requirePermission } from "./nodes.js";

type Thread = [EntryOf<"review-comment">, ...EntryOf<"review-comment">[]];

export function threadsOf(content: Content): Thread[] {
  const threads = new Map<number, Thread>();
  for (const comment of entriesOf(content, "review-comment")) {
    if (!threads.get(comment.threadId)?.push(comment)) threads.set(comment.threadId, [comment]);
  }
  return [...threads.values()];
}

/** The id holds that of the pull request, which spares an index of every thread. */
export function threadNode(project: GitHubRepository, item: Item, thread: Thread, state = "SUBMITTED"): Json {
  const [{ threadId, resolved, sha }] = thread;
  return {
    __typename: "PullRequestReviewThread",
    id: nodeId("PRRT", `${item.id}:${threadId}`),
    isResolved: resolved !== undefined,
    isOutdated: !project.read(item).commits.some((commit) => commit.sha === sha),
    resolvedBy: resolved ? actor(project.forge, resolved.by) : null,
    comments: connection(thread, ({ id }) => ({ fullDatabaseId: String(id), state })),
  };
}

/** A thread of an unsubmitted review shows to its author alone. */
export function threadNodes(call: Call, project: GitHubRepository, item: Item): Json[] {
  const draft = project.quirksOf(item).draftComment;
  return [
    ...threadsOf(project.read(item)).map((thread) => threadNode(project, item, thread)),
    ...(draft && draft.by === call.login ? [threadNode(project, item, [draft], "PENDING")] : []),
  ];
}

function countsByState(states: string[]): Json[] {
  return [...new Set(states)].map((state) => ({
    state,
    count: states.filter((each) => each === state).length,
  }));
}

function rollup(call: Call, content: Content): Json | null {
  const runs = checkRunsOf(content, headSha(content)).map(
    ({ finished }) => finished?.result.toUpperCase() ?? "IN_PROGRESS",
  );
  const statuses = statusesOf(content, headSha(content)).map(({ state }) => state.toUpperCase());
  const all = [...runs, ...statuses];
  if (all.length === 0) return null;
  if (runs.length > 0) requirePermission(call, "checks");
  if (statuses.length > 0) requirePermission(call, "statuses");
  const has = (...states: string[]) => all.some((state) => states.includes(state));
  return {
    state: has("FAILURE", "ERROR", "CANCELLED")
      ? "FAILURE"
      : has("IN_PROGRESS", "PENDING")
        ? "PENDING"
        : "SUCCESS",
    contexts: {
      checkRunCount: runs.length,
      checkRunCountsByState: countsByState(runs),
      statusContextCount: statuses.length,
      statusContextCountsByState: countsByState(statuses),
    },
  };
}

function pullFields(call: Call, project: GitHubRepository, item: Item): Json {
  const content = project.read(item);
  const { mergeable, state } = mergeabilityOf(project, item);
  const commitNode = (oid: string): Json => ({
    oid,
    checkSuites() {
      requirePermission(call, "checks");
      return { totalCount: content.pipelines.filter(({ sha }) => sha === oid).length };
    },
    statusCheckRollup: () => rollup(call, content),
  });
  return {
    __typename: "PullRequest",
    headRefOid: headSha(content),
    baseRefOid: content.baseSha,
    mergeable() {
      project.computeMergeability(item);
      return mergeable === null ? "UNKNOWN" : mergeable ? "MERGEABLE" : "CONFLICTING";
    },
    // GraphQL no longer has REST's word for a draft.
    mergeStateStatus: state === "draft" ? "BLOCKED" : state.toUpperCase(),
    reviews: connection(entriesOf(content, "review"), ({ id }) => ({ id: nodeId("PRR", id) })),
    reviewThreads: connection(threadNodes(call, project, item), (node) => node),
    commits: connection(content.commits, ({ sha }) => ({ commit: commitNode(sha) })),
  };
}

export function itemNode(call: Call, project: GitHubRepository, item: Item): Json {
  const { editedAt } = project.read(item);
  return {
    __typename: "Issue",
    id: nodeId(item.kind === "issue" ? "I" : "PR", item.id),
    number: item.number,
    state: item.state.toUpperCase(),
    updatedAt: timestamp(item.updatedAt),
    lastEditedAt: editedAt === undefined ? null : timestamp(editedAt),
    timelineItems: connection(timelineOf(project, item), (render) => {
      const event = render();
      // The type stands in for any event's: only its id is ever looked at.
      return { __typename: "ReferencedEvent", id: event.node_id ?? nodeId("CRE", String(event.created_at)) };
    }),
    comments: connection(
      entriesOf(project.read(item), "comment"),
      ({ id, at, editedAt, thumbsUp, hiddenAs }) => ({
        fullDatabaseId: String(id),
        updatedAt: timestamp(editedAt),
        lastEditedAt: editedAt === at ? null : timestamp(editedAt),
        isMinimized: hiddenAs !== undefined,
        minimizedReason: hiddenAs ?? null,
        reactions: { totalCount: thumbsUp },
      }),
    ),
    ...(item.kind === "review" && pullFields(call, project, item)),
  };
}
