// Gitea cannot sort its issues, so every listing keeps the default order, by creation, in which an edit moves no row.
import { field, readOffsetPage, sortKeysOf, type Listed, type Listing, type OffsetPosition } from "@x/mirror";
import type { Api } from "./api.js";
import { commentsFile, PULL } from "./layout.js";
import type { Repository } from "./repository.js";
import { commentVersion, describeRow, itemOfComment } from "./rows.js";

/** The version of a hint that asks whether a closed pull request changed in a way that its row cannot show. */
export const WEEKLY_LOOK = "weekly";

interface RowPage {
  rows: unknown[];
  total: number;
  next: string | undefined;
}

async function readRows(
  api: Api,
  path: string,
  cursor: string | undefined,
  order: "newest" | "oldest",
): Promise<RowPage> {
  const position = cursor === undefined ? undefined : (JSON.parse(cursor) as OffsetPosition);
  const { result, next } = await readOffsetPage(
    position,
    async (range) => {
      const { rows, more, total } = await api.page(path, range);
      const sortKeys = sortKeysOf(rows, "created_at").map(({ id, time }) => ({
        id,
        time: order === "newest" ? time : -time,
      }));
      return { rows, total, sortKeys, more: more ?? rows.length >= range.perPage };
    },
    await api.pageSize(),
  );
  return { ...result, next: next && JSON.stringify(next) };
}

async function readItems(
  api: Api,
  { path, disabled }: Repository,
  filter: string,
  cursor: string | undefined,
): Promise<{ items: Listed[]; total: number; next: string | undefined }> {
  const { rows, total, next } = await api.required(
    readRows(api, `${path}/issues?${filter}`, cursor, "newest"),
  );
  // An item that the server fails to load comes as a blank row, which must not stop the others.
  const items = rows.filter((row) => field(row, "number") !== 0).map(describeRow);
  return { items: items.filter(({ kind }) => !disabled.includes(kind)), total, next };
}

export function itemListing(api: Api, repository: Repository, name: string, filter: string): Listing {
  return { name, read: (cursor) => readItems(api, repository, filter, cursor) };
}

/** Editing a comment moves the comment's time, but not its item's. */
export function changedComments(api: Api, { path }: Repository, since: string): Listing {
  return {
    name: "changed comments",
    optional: true,
    async read(cursor) {
      const { rows, next } = await readRows(api, `${path}/issues/comments?since=${since}`, cursor, "oldest");
      const hints = rows.flatMap((row) => {
        const item = itemOfComment(row);
        const id = Number(field(row, "id"));
        return item ? { id, version: commentVersion(row), kind: item.kind.name, number: item.number } : [];
      });
      return { hints, next };
    },
  };
}

/**
 * The rows and comments of all closed items, ahead of their timelines. That makes them searchable early,
 * and spares each item the request for its comments.
 */
function earlyListings(api: Api, repository: Repository): Listing[] {
  let closedCount = Infinity;
  const rows: Listing = {
    name: "closed items' texts",
    optional: true,
    async read(cursor) {
      const { items, total, next } = await readItems(api, repository, "state=closed", cursor);
      closedCount = cursor === undefined && next === undefined ? 0 : total;
      const early = items.map(({ kind, number, row }) => ({
        kind,
        number,
        file: kind.files[0],
        content: row,
      }));
      return { early, next };
    },
  };
  const comments: Listing = {
    name: "all comments",
    optional: true,
    async read(cursor) {
      if (closedCount === 0) return { early: [] };
      const page = await readRows(api, `${repository.path}/issues/comments`, cursor, "oldest");
      const early = page.rows.flatMap((row) => {
        const item = itemOfComment(row);
        return item ? { ...item, file: commentsFile(item.kind), content: [row] } : [];
      });
      // Where most comments are on open items, the feed's pages would outnumber the requests that they spare.
      const isWorthwhile = !(page.total / (await api.pageSize()) > closedCount / 2);
      return { early, next: isWorthwhile ? page.next : undefined };
    },
  };
  return [rows, comments];
}

/** Every weekly pass starts this anew, which is how changes to closed items are found that move no time. */
export function closedItems(api: Api, repository: Repository): Listing {
  return {
    name: "closed items",
    early: earlyListings(api, repository),
    async read(cursor) {
      const { items, next } = await readItems(api, repository, "state=closed", cursor);
      const hints = items.flatMap(({ kind, id, number }) =>
        kind === PULL ? { id, number, version: WEEKLY_LOOK } : [],
      );
      return { items, hints, next };
    },
  };
}
