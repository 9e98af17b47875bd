// Reads the repository-wide lists, newest first, so that no row is skipped when rows move between pages.
import type { Response } from "@x/forge-http";
import {
  digest,
  expectRows,
  field,
  inPagesThatFit,
  isRecord,
  PAGE_SIZE,
  positionAfter,
  readOffsetPage,
  sortKeysOf,
  textField,
  type Cache,
  type OffsetPage,
  type OffsetPosition,
  type PageRange,
} from "@x/mirror";
import { pagesAfter } from "../pages.js";

export interface Feed {
  name: string;
  /** A path and its filter, such as `/issues?state=open`. */
  path: string;
  sort: "updated" | "created";
  get: (target: string, etag?: string) => Promise<Response>;
  /** Keeps the first page and its ETag. */
  cache?: Cache | undefined;
}

interface Cursor {
  url: string;
  /** Present if the pages are numbered, as on Enterprise Server or behind a gateway that drops `Link`. */
  position?: OffsetPosition;
}

export interface Rows {
  rows: unknown[];
  next: string | undefined;
}

function firstPage({ path, sort }: Feed, perPage: number): string {
  return `${path}&sort=${sort}&direction=desc&per_page=${perPage}`;
}

function rowsOf(response: Response): Rows {
  const rows = expectRows(response.data, response.url.pathname);
  return { rows, next: pagesAfter(response, rows.length).next };
}

/** A full page can answer 304 although a further one exists by now, so only a short page is kept. */
async function readFirstConditionally(feed: Feed): Promise<Rows> {
  const [entry, path] = [feed.name.replaceAll(" ", "-"), firstPage(feed, PAGE_SIZE)];
  const saved = feed.cache?.get(entry);
  const usable = isRecord(saved) && saved.path === path && saved.digest === digest(saved.rows);
  const response = await feed.get(path, usable ? (textField(saved, "etag") ?? undefined) : undefined);
  if (response.status === 304) return { rows: expectRows(field(saved, "rows"), path), next: undefined };
  const { rows, next } = rowsOf(response);
  if (next === undefined && rows.length < PAGE_SIZE)
    feed.cache?.set(entry, { path, etag: response.headers.etag, rows, digest: digest(rows) });
  return { rows, next };
}

async function readNumbered(feed: Feed, cursor: Cursor): Promise<Rows> {
  const url = new URL(cursor.url);
  async function read({ page, perPage }: PageRange): Promise<Rows & OffsetPage> {
    url.searchParams.set("per_page", String(perPage));
    url.searchParams.set("page", String(page));
    const { rows, next } = rowsOf(await feed.get(url.href));
    return { rows, next, sortKeys: sortKeysOf(rows, `${feed.sort}_at`), more: next !== undefined };
  }
  const { result, next } = await readOffsetPage(cursor.position, read);
  return { rows: result.rows, next: next && JSON.stringify({ url: cursor.url, position: next }) };
}

function readPage(feed: Feed, url: string | undefined, perPage: number): Promise<Rows> {
  if (url === undefined && perPage === PAGE_SIZE) return readFirstConditionally(feed);
  return feed
    .get(url?.replace(/\bper_page=\d+/, `per_page=${perPage}`) ?? firstPage(feed, perPage))
    .then(rowsOf);
}

/** One page. `next` is the cursor of the page after it. */
export async function readFeed(feed: Feed, cursorText: string | undefined): Promise<Rows> {
  const cursor = cursorText === undefined ? undefined : (JSON.parse(cursorText) as Cursor);
  if (cursor?.position) return readNumbered(feed, cursor);
  const size = cursor && Number(new URL(cursor.url).searchParams.get("per_page") ?? PAGE_SIZE);
  return inPagesThatFit(async (perPage) => {
    const { rows, next: url } = await readPage(feed, cursor?.url, perPage);
    if (url === undefined) return { rows, next: undefined };
    const query = new URL(url).searchParams;
    const page = Number(query.get("page")) - 1;
    const isNumbered = page > 0 && !query.has("after");
    const position = isNumbered
      ? positionAfter({ page, perPage }, sortKeysOf(rows, `${feed.sort}_at`))
      : undefined;
    if (position && perPage < PAGE_SIZE) position.maxSize = perPage;
    return { rows, next: JSON.stringify({ url, position }) };
  }, size);
}
