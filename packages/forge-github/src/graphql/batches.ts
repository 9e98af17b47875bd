import { field, isRecord, loose, type Fields } from "@x/mirror";
import type { Repository } from "../repository.js";
import { query, QueryError, type Answer } from "./client.js";

const SMALL_SIZE_LASTS_MS = 24 * 3_600_000;
/** GitHub charges extra for a query that times out, so after this many failures in a row the query is given up. */
const MOST_FAILURES = 2;
const MOST_SUSPECTS = 100;
const EVERY_QUERY = "*";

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
  /** Why a node was last left out. */
  lastFailure: QueryError | undefined;
  readonly #repository: Repository;
  /** The queries that are given up for the rest of the run, by name, and why. */
  readonly #abandoned = new Map<string, QueryError>();

  constructor(repository: Repository) {
    this.#repository = repository;
  }

  async ask(
    nodeQuery: NodeQuery,
    asked: readonly string[],
    variables: Fields = {},
  ): Promise<Map<string, NodeAnswer>> {
    const answers = new Map<string, NodeAnswer>();
    if (asked.length === 0) return answers;
    // Nodes that failed alone before go last, or they would keep the same others from their turn in every run.
    const { size: usualSize, suspects } = this.#recall(nodeQuery);
    const ids = asked.toSorted((a, b) => Number(suspects.has(a)) - Number(suspects.has(b)));
    let [size, failures] = [usualSize, 0];
    let reason: "usual" | "halved" | "one failed alone" = "usual";
    for (let from = 0; from < ids.length;) {
      const abandoned = this.#abandoned.get(nodeQuery.name) ?? this.#abandoned.get(EVERY_QUERY);
      if (abandoned) {
        this.lastFailure = abandoned;
        break;
      }
      const batch = ids.slice(from, from + size);
      try {
        const answer = await query(this.#repository.client, nodeQuery.text, { ...variables, ids: batch });
        for (const [id, node] of sortByNode(batch, answer)) answers.set(id, node);
        if (answer.errors[0])
          this.lastFailure = new QueryError("other", loose.text(answer.errors[0].message));
        from += batch.length;
        // The node that failed alone was at fault, and not the size.
        if (reason === "one failed alone") size = nodeQuery.size;
        if (reason !== "usual") this.#remember(nodeQuery, size, suspects);
        [reason, failures] = ["usual", 0];
      } catch (error) {
        if (!(error instanceof QueryError)) throw error;
        this.lastFailure = error;
        if (error.kind === "spent" || error.kind === "refused") this.#abandoned.set(EVERY_QUERY, error);
        else if (error.kind === "too-heavy" && batch.length > 1)
          [size, reason] = [Math.ceil(batch.length / 2), "halved"];
        else {
          if (error.kind === "unknown" || ++failures >= MOST_FAILURES)
            this.#abandoned.set(nodeQuery.name, error);
          if (error.kind !== "too-heavy") continue;
          [from, size, reason] = [from + 1, 1, "one failed alone"];
          this.#remember(nodeQuery, usualSize, suspects.add(batch[0] ?? ""));
        }
      }
    }
    return answers;
  }

  #recall({ name, size }: NodeQuery): { size: number; suspects: Set<string> } {
    const saved = this.#repository.cache.get(`batch-of-${name}`);
    const ageMs = Math.abs(this.#repository.client.now() - Number(field(saved, "at")));
    const small = Math.floor(Number(field(saved, "size")));
    return {
      size: ageMs < SMALL_SIZE_LASTS_MS && small >= 1 ? Math.min(small, size) : size,
      suspects: new Set(loose.names(field(saved, "suspects"), "")),
    };
  }

  #remember({ name }: NodeQuery, size: number, suspects: ReadonlySet<string>): void {
    const saved = { size, suspects: [...suspects].slice(-MOST_SUSPECTS), at: this.#repository.client.now() };
    this.#repository.cache.set(`batch-of-${name}`, saved);
  }
}
