// Gitea cannot sort its issues, so every listing keeps the default order, by creation, in which an edit moves no row.
import {
  field,
  gapAmong,
  itemsOf,
  readOffsetPage,
  sortKeysOf,
  unlessContradicted,
  type Listed,
  type Listing,
  type OffsetPosition,
} from "@x/mirror";
import type { Api } from "./api.js";
import { commentsFile, forgejoLayout, PULL } from "./layout.js";
import type { Repository } from "./repository.js";
import { commentVersion, describeRow, itemOfComment } from "./rows.js";

/** Pages overlap, so at least about this share of each is new. */
const NEW_ROWS_PER_PAGE = 2 / 3;

interface RowPage {
  rows: unknown[];
  total: number;
  next: string | undefined;
}

interface ItemPage extends Omit<RowPage, "rows"> {
  items: Listed[];
  gap: string | undefined;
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
): Promise<ItemPage> {
  const { rows, total, next } = await readRows(api, `${path}/issues?${filter}`, cursor, "newest");
  // An issue that the server fails to load comes with the number 0, and a pull request as null.
  const { items, gap } = itemsOf(
    rows.map((row) => (field(row, "number") === 0 ? null : row)),
    describeRow,
  );
  return { items: items.filter(({ kind }) => !disabled.includes(kind)), total, next, gap };
}

/** `count` is how many rows the repository says that it has. */
export function itemListing(
  api: Api,
  repository: Repository,
  name: string,
  filter: string,
  count?: number,
): Listing {
  return {
    name,
    kinds: forgejoLayout.kinds,
    async read(cursor) {
      const page = await api.required(readItems(api, repository, filter, cursor));
      const counted = cursor === undefined && !page.gap ? unlessContradicted(page.items, count) : undefined;
      return counted instanceof Error ? { ...page, gap: counted.message } : page;
    },
  };
}

/** Editing a comment moves the comment's time, but not its item's. */
export function changedComments(api: Api, { path }: Repository, since: string): Listing {
  return {
    name: "changed comments",
    optional: true,
    rereadWeekly: true,
    async read(cursor) {
      const { rows, next } = await readRows(api, `${path}/issues/comments?since=${since}`, cursor, "oldest");
      const hints = rows.flatMap((row) => {
        const item = itemOfComment(row);
        const id = Number(field(row, "id"));
        return item ? { id, version: commentVersion(row), kind: item.kind.name, number: item.number } : [];
      });
      return { hints, gap: gapAmong(rows), next };
    },
  };
}

/** Whether reading the closed rows twice, and the feed of all comments, takes fewer requests than it spares. */
async function isFeedWorthwhile(
  api: Api,
  feedPath: string,
  { items, total, next }: ItemPage,
): Promise<boolean> {
  if (next === undefined) return false;
  const spared = (total * items.filter(({ row }) => Number(row.comments) > 0).length) / items.length;
  const rowsPerRequest = (await api.pageSize()) * NEW_ROWS_PER_PAGE;
  if (!(spared > (total + spared) / rowsPerRequest)) return false;
  // The feed holds the comments of open items too.
  const feed = await api.page(feedPath, { page: 1, perPage: 1 });
  return spared > (total + feed.total) / rowsPerRequest;
}

/**
 * The rows and comments of all closed items, ahead of their timelines. That makes them searchable early,
 * and spares each item the request for its comments. `onSkipped` gets the one page that was read in vain.
 */
function earlyListings(api: Api, repository: Repository, onSkipped: (first: ItemPage) => void): Listing[] {
  const feedPath = `${repository.path}/issues/comments`;
  let isSkipped = false;
  const rows: Listing = {
    name: "closed items' texts",
    optional: true,
    async read(cursor) {
      const page = await readItems(api, repository, "state=closed", cursor);
      isSkipped = cursor === undefined && !(await isFeedWorthwhile(api, feedPath, page));
      if (isSkipped) {
        onSkipped(page);
        return { early: [] };
      }
      const early = page.items.map(({ kind, number, row }) => ({
        kind,
        number,
        file: kind.files[0],
        content: row,
      }));
      return { early, next: page.next };
    },
  };
  const comments: Listing = {
    name: "all comments",
    optional: true,
    async read(cursor) {
      if (isSkipped) return { early: [] };
      const page = await readRows(api, feedPath, cursor, "oldest");
      const early = page.rows.flatMap((row) => {
        const item = itemOfComment(row);
        return item ? { ...item, file: commentsFile(item.kind), content: [row] } : [];
      });
      return { early, next: page.next };
    },
  };
  return [rows, comments];
}

/** Every weekly pass starts this anew, which is how changes to closed items are found that move no time. */
export function closedItems(api: Api, repository: Repository): Listing {
  let firstPage: ItemPage | undefined;
  return {
    name: "closed items",
    kinds: forgejoLayout.kinds,
    early: earlyListings(api, repository, (page) => (firstPage = page)),
    async read(cursor) {
      const { items, next, gap } =
        (cursor === undefined ? firstPage : undefined) ??
        (await readItems(api, repository, "state=closed", cursor));
      // A pull request's row shows neither its code comments nor every deleted comment.
      return { items, lookAgain: items.filter(({ kind }) => kind === PULL), next, gap };
    },
  };
}
