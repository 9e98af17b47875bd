import { field, isRecord, type Fields } from "@x/mirror";
import type { Repository } from "../repository.js";
import { query, QueryError, type Answer } from "./client.js";

const SMALL_SIZE_LASTS_MS = 24 * 3_600_000;

/** A query of the form `nodes(ids: $ids)`. */
export interface NodeQuery {
  name: string;
  text: string;
  /** The most ids to ask for at once. */
  size: number;
}

export interface NodeAnswer {
  node: Fields;
  /** Those that concern this node. */
  errors: Fields[];
}

function sortByNode(ids: readonly string[], { data, errors }: Answer): [string, NodeAnswer][] {
  const placeOf = ({ path }: Fields): unknown => (Array.isArray(path) ? path[1] : undefined);
  const nodes: unknown[] = Array.isArray(data.nodes) ? data.nodes : [];
  return ids.flatMap((id, at): [string, NodeAnswer][] => {
    const node = nodes[at];
    // An error that names no node may concern any of them.
    const own = errors.filter((error) => (placeOf(error) ?? at) === at);
    return isRecord(node) ? [[id, { node, errors: own }]] : [];
  });
}

/** Asks about many nodes, one query at a time. It never throws: a node without an answer is left out. */
export class Batches {
  /** Why GraphQL was given up for the rest of the run, if it was. */
  failure: QueryError | undefined;
  readonly #repository: Repository;

  constructor(repository: Repository) {
    this.#repository = repository;
  }

  async ask(
    nodeQuery: NodeQuery,
    ids: readonly string[],
    variables: Fields = {},
  ): Promise<Map<string, NodeAnswer>> {
    const answers = new Map<string, NodeAnswer>();
    let size = ids.length > 0 ? this.#usualSize(nodeQuery) : 0;
    let reason: "usual" | "halved" | "one failed alone" = "usual";
    for (let from = 0; from < ids.length && !this.failure;) {
      const batch = ids.slice(from, from + size);
      try {
        const answer = await query(this.#repository.client, nodeQuery.text, { ...variables, ids: batch });
        for (const [id, node] of sortByNode(batch, answer)) answers.set(id, node);
        from += batch.length;
        if (reason === "halved") this.#keepSize(nodeQuery, size);
        // The node that failed alone was at fault, and not the size.
        if (reason === "one failed alone") this.#keepSize(nodeQuery, (size = nodeQuery.size));
        reason = "usual";
      } catch (error) {
        if (!(error instanceof QueryError)) throw error;
        if (error.kind !== "too-heavy" || reason === "one failed alone") this.failure = error;
        else if (batch.length > 1) [size, reason] = [Math.ceil(batch.length / 2), "halved"];
        else [from, size, reason] = [from + 1, 1, "one failed alone"];
      }
    }
    return answers;
  }

  #usualSize({ name, size }: NodeQuery): number {
    const saved = this.#repository.cache.get(`batch-of-${name}`);
    const isRecent =
      Math.abs(this.#repository.client.now() - Number(field(saved, "at"))) < SMALL_SIZE_LASTS_MS;
    const small = Math.floor(Number(field(saved, "size")));
    return isRecent && small >= 1 ? Math.min(small, size) : size;
  }

  #keepSize({ name }: NodeQuery, size: number): void {
    this.#repository.cache.set(`batch-of-${name}`, { size, at: this.#repository.client.now() });
  }
}
