// Discussions exist only in GraphQL. Each is listed with all its comments, so that a row shows every change.
import {
  codeOf,
  collectPages,
  field,
  loose,
  MirrorError,
  type Fetched,
  type Fields,
  type Listed,
  type Listing,
  type Page,
} from "@x/mirror";
import type { Repository } from "../repository.js";
import { describeDiscussion } from "../rows.js";
import { nextCursor, nodesOf, query, QueryError, wholeData } from "./client.js";
import { DISCUSSION, DISCUSSIONS, MORE_COMMENTS, MORE_REPLIES, NUMBERS } from "./discussion-queries.js";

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
    return { name: "discussions", optional: true, read: (cursor) => this.#readPage("CREATED_AT", cursor) };
  }

  /** The first page counts whole, which brings the replies to the discussions that were active last. */
  changedSince(since: string): Listing {
    const read = async (cursor: string | undefined): Promise<Page> => {
      const { items = [], next } = await this.#readPage("UPDATED_AT", cursor);
      const hasReachedOlder = items.some(({ updatedAt }) => Date.parse(updatedAt) < Date.parse(since));
      return { items, next: hasReachedOlder ? undefined : next };
    };
    return { name: "discussions", optional: true, intervalMs: HOUR_MS, read };
  }

  /** The number of every discussion, or undefined if they cannot be listed. */
  async numbers(): Promise<number[] | undefined> {
    if (!this.mayExist) return undefined;
    const rows = await collectPages("discussions", async (after) => {
      const { hasDiscussionsEnabled, discussions } = await this.#askRepository(NUMBERS, { after });
      if (hasDiscussionsEnabled !== true) throw new QueryError("other", "Discussions are turned off.");
      return { rows: nodesOf(discussions), next: nextCursor(discussions) };
    }).catch(() => undefined);
    return rows?.map((row) => Number(field(row, "number")));
  }

  /** One that cannot be asked about counts as turned off, which leaves its files as they are. */
  async locate(number: number): Promise<Listed | "deleted" | "disabled"> {
    if (!this.mayExist) return "disabled";
    try {
      const answer = await query(this.#repository.client, DISCUSSION, { ...this.#name(), number });
      const isMissing = answer.errors.length > 0 && answer.errors.every(({ type }) => type === "NOT_FOUND");
      if (isMissing)
        return field(answer.data, "repository", "hasDiscussionsEnabled") ? "deleted" : "disabled";
      return await this.#complete(
        loose.record(field(wholeData(answer, PERMISSION), "repository", "discussion")),
      );
    } catch (error) {
      if (error instanceof QueryError || codeOf(error) === "ERR_NO_PERMISSION") return "disabled";
      throw error;
    }
  }

  /** This makes no request. */
  fetch({ row: { comments, ...discussion } }: Listed): Fetched {
    const gap = new MirrorError("ERR_BAD_RESPONSE", "GitHub gives up on the comments of this discussion.");
    return {
      files: { "discussion.json": discussion, "comments.json": comments ?? gap },
      since: this.#repository.client.now(),
    };
  }

  async #readPage(order: string, after: string | undefined): Promise<Page> {
    if (!this.#repository.lastDescribed) await this.#repository.describe();
    if (!this.mayExist) return { items: [] };
    const read = async (first: number, withComments = true): Promise<unknown> =>
      (await this.#askRepository(DISCUSSIONS, { order, first, after, withComments })).discussions;
    const page = await inHalves(PAGE_SIZE, read).catch((error: unknown) => {
      if (!isTooHeavy(error)) throw error;
      return read(1, false);
    });
    const items: Listed[] = [];
    for (const node of nodesOf(page)) items.push(await this.#complete(node));
    return { items, next: nextCursor(page) };
  }

  /** Reads the comments and replies beyond their first pages. Too heavy a discussion comes without any. */
  async #complete({ comments: firstPage, ...discussion }: Fields): Promise<Listed> {
    try {
      const comments = await this.#allPages(MORE_COMMENTS, discussion.id, "comments", firstPage, 30);
      for (const comment of comments)
        comment.replies = await this.#allPages(MORE_REPLIES, comment.id, "replies", comment.replies, 100);
      return describeDiscussion({ ...discussion, comments });
    } catch (error) {
      if (!isTooHeavy(error)) throw error;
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

  async #askRepository(text: string, variables: Fields): Promise<Fields> {
    const answer = await query(this.#repository.client, text, { ...this.#name(), ...variables });
    return loose.record(wholeData(answer, PERMISSION).repository);
  }

  #name(): Fields {
    const [owner, name] = this.#repository.name.split("/");
    return { owner, name };
  }
}
