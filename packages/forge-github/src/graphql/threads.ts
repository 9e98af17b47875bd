// Only GraphQL tells which review threads are resolved. A thread's first comment ties it to the REST comments.
import { collectPages, field, loose, type Fields } from "@x/mirror";
import type { Batches } from "./batches.js";
import { nextCursor, nodesOf, QueryError } from "./client.js";
import { FIRST_COMMENTS, MORE_THREADS } from "./pulse-queries.js";

export interface PullThreads {
  /** The pull request's node id. */
  id: string;
  /** The first page of its `reviewThreads`. */
  firstPage: unknown;
  /** Gives its stored `threads.json`. */
  stored: () => unknown;
}

async function allPages(batches: Batches, { id, firstPage }: PullThreads): Promise<Fields[]> {
  async function pageAfter(after: string): Promise<unknown> {
    const answer = (await batches.ask(MORE_THREADS, [id], { after })).get(id);
    if (answer?.errors.length !== 0) throw new QueryError("other", "A page of threads is missing.");
    return answer.node.reviewThreads;
  }
  const rows = await collectPages("review threads", async (after) => {
    const page = after === undefined ? firstPage : await pageAfter(after);
    return { rows: nodesOf(page), next: nextCursor(page) };
  });
  return rows as Fields[];
}

function commentCount(thread: unknown): unknown {
  return field(thread, "comments", "totalCount");
}

/** The content of `threads.json` by pull request. One is left out unless all its threads are known. */
export async function readThreads(
  batches: Batches,
  pulls: readonly PullThreads[],
): Promise<Map<string, Fields[]>> {
  const listed = new Map<string, Fields[]>();
  const firstComments = new Map<unknown, Fields | undefined>();
  const unknown: string[] = [];
  for (const pull of pulls) {
    const threads = await allPages(batches, pull).catch(() => undefined);
    if (!threads) continue;
    listed.set(pull.id, threads);
    const earlier = new Map(loose.records(threads.length > 0 && pull.stored()).map((row) => [row.id, row]));
    for (const thread of threads) {
      const same = commentCount(earlier.get(thread.id)) === commentCount(thread) && earlier.get(thread.id);
      const [first] = loose.records(field(same, "comments", "nodes"));
      if (first) firstComments.set(thread.id, first);
      else unknown.push(loose.text(thread.id));
    }
  }
  for (const [id, { node, errors }] of await batches.ask(FIRST_COMMENTS, unknown)) {
    if (errors.length === 0) firstComments.set(id, loose.records(field(node, "comments", "nodes"))[0]);
  }

  function rowsOf(thread: Fields): Fields[] {
    const { state, fullDatabaseId } = firstComments.get(thread.id) ?? {};
    // The thread of a review that was not submitted is its author's private draft.
    if (state === "PENDING" || fullDatabaseId === undefined) return [];
    return [{ ...thread, comments: { totalCount: commentCount(thread), nodes: [{ fullDatabaseId }] } }];
  }
  const whole = [...listed].filter(([, threads]) => threads.every(({ id }) => firstComments.has(id)));
  return new Map(whole.map(([id, threads]) => [id, threads.flatMap(rowsOf)]));
}
