// Discussions exist only in GraphQL. Each is listed with all its comments, so that a row shows every change.
import {
  collectPages,
  expectObject,
  expectRows,
  field,
  gapAmong,
  IncompletePart,
  isRecord,
  loose,
  type Fetched,
  type Fields,
  type Listed,
  type Listing,
  type Page,
} from "@x/mirror";
import { DISCUSSION as DISCUSSION_KIND } from "../layout.js";
import type { Repository } from "../repository.js";
import { describeDiscussion } from "../rows.js";
import { nextCursor, nodesOf, query, QueryError, wholeData, type Answer } from "./client.js";
import { DISCUSSION, DISCUSSIONS, MORE_COMMENTS, MORE_REPLIES } from "./discussion-queries.js";

const PERMISSION = "Discussions: read";
const HOUR_MS = 3_600_000;
/** Ten discussions with their comments cost three points. */
const PAGE_SIZE = 10;

function isTooHeavy(error: unknown): error is QueryError {
  return error instanceof QueryError && error.kind === "too-heavy";
}

/** Halves the size of a page that is too heavy, down to one node. */
async function inHalves<T>(size: number, read: (size: number) => Promise<T>): Promise<T> {
  try {
    return await read(size);
  } catch (error) {
    if (size === 1 || !isTooHeavy(error)) throw error;
    return inHalves(Math.ceil(size / 2), read);
  }
}

export class Discussions {
  readonly #repository: Repository;
  /** By number, why a discussion came without its comments. */
  readonly #failures = new Map<number, QueryError>();

  constructor(repository: Repository) {
    this.#repository = repository;
  }

  /** False if the repository was last seen without them. It is looked at after each change, and weekly. */
  get mayExist(): boolean {
    const { authenticated } = this.#repository;
    return authenticated && this.#repository.lastDescribed?.description.hasDiscussions !== false;
  }

  /** A reply or an edit may move no `updatedAt`, so the backfill reads them all again after each weekly pass. */
  all(): Listing {
    return {
      name: "discussions",
      kinds: [DISCUSSION_KIND],
      optional: true,
      read: (cursor) => this.#readPage("CREATED_AT", cursor),
    };
  }

  /** The first page counts whole, which brings the replies to the discussions that were active last. */
  changedSince(since: string): Listing {
    const read = async (cursor: string | undefined): Promise<Page> => {
      const { items = [], gap, next } = await this.#readPage("UPDATED_AT", cursor);
      const hasReachedOlder = items.some(({ updatedAt }) => Date.parse(updatedAt) < Date.parse(since));
      return { items, gap, next: hasReachedOlder ? undefined : next };
    };
    return { name: "discussions", optional: true, intervalMs: HOUR_MS, read };
  }

  /** A token that may not read discussions counts as having them turned off, which leaves their files as they are. */
  async locate(number: number): Promise<Listed | "deleted" | "disabled"> {
    if (!this.mayExist) return "disabled";
    const answer = await query(this.#repository.client, DISCUSSION, { ...this.#name(), number });
    const isAll = (type: string): boolean =>
      answer.errors.length > 0 && answer.errors.every((error) => error.type === type);
    if (isAll("FORBIDDEN")) return "disabled";
    if (isAll("NOT_FOUND"))
      return field(answer.data, "repository", "hasDiscussionsEnabled") ? "deleted" : "disabled";
    const discussion = field(wholeData(answer, PERMISSION), "repository", "discussion");
    return this.#complete(expectObject(discussion, "GitHub's GraphQL API"));
  }

  /** This makes no request. */
  fetch({ number, row: { comments, ...discussion } }: Listed): Fetched {
    // A row from a checkpoint may lack its comments for a reason that an earlier run met.
    const gap = this.#failures.get(number) ?? new QueryError("other", "It did not give the comments.");
    return {
      files: { "discussion.json": discussion, "comments.json": comments ?? gap },
      since: this.#repository.client.now(),
    };
  }

  async #readPage(order: string, after: string | undefined): Promise<Page> {
    if (!this.#repository.lastDescribed) await this.#repository.describe();
    if (!this.mayExist) return { items: [] };
    const read = (first: number, withComments = true): Promise<Answer> =>
      query(this.#repository.client, DISCUSSIONS, { ...this.#name(), order, first, after, withComments });
    const answer = await inHalves(PAGE_SIZE, read).catch((error: unknown) => {
      if (!isTooHeavy(error)) throw error;
      return read(1, false);
    });
    // An error's path is "repository", "discussions", "nodes" and a place, if it concerns one discussion alone.
    const placeOf = ({ path }: Fields): unknown => (Array.isArray(path) ? path[3] : undefined);
    const general = answer.errors.filter((error) => placeOf(error) === undefined);
    const page = field(wholeData({ ...answer, errors: general }, PERMISSION), "repository", "discussions");
    const nodes = expectRows(field(page, "nodes"), "GitHub's GraphQL API");
    const items: Listed[] = [];
    for (const [at, node] of nodes.entries()) {
      if (isRecord(node) && !answer.errors.some((error) => placeOf(error) === at))
        items.push(await this.#complete(node));
    }
    const gap = answer.errors[0] ? loose.text(answer.errors[0].message) : gapAmong(nodes);
    return { items, gap, next: nextCursor(page) };
  }

  /** Reads the comments and replies beyond their first pages. If that fails, the discussion comes without any. */
  async #complete({ comments: firstPage, ...discussion }: Fields): Promise<Listed> {
    try {
      const comments = await this.#allPages(MORE_COMMENTS, discussion.id, "comments", firstPage, 30);
      for (const comment of comments)
        comment.replies = await this.#allPages(MORE_REPLIES, comment.id, "replies", comment.replies, 100);
      return describeDiscussion({ ...discussion, comments });
    } catch (error) {
      const cause = error instanceof IncompletePart ? error.cause : error;
      if (!(cause instanceof QueryError) || cause.kind === "spent") throw cause;
      this.#failures.set(Number(discussion.number), cause);
      return describeDiscussion(discussion);
    }
  }

  async #allPages(
    text: string,
    id: unknown,
    key: string,
    firstPage: unknown,
    size: number,
  ): Promise<Fields[]> {
    const read = async (first: number, after: string | undefined): Promise<unknown> =>
      field(
        wholeData(await query(this.#repository.client, text, { id, first, after }), PERMISSION),
        "node",
        key,
      );
    const rows = await collectPages(`a discussion's ${key}`, async (after) => {
      const page =
        (after === undefined && firstPage) || (await inHalves(size, (first) => read(first, after)));
      return { rows: nodesOf(page), next: nextCursor(page) };
    });
    return rows as Fields[];
  }

  #name(): Fields {
    const [owner, name] = this.#repository.name.split("/");
    return { owner, name };
  }
}
