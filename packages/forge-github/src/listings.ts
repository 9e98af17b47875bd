import { nextLink, statusOf } from "@x/forge-http";
import {
  codeOf,
  digest,
  expectRows,
  field,
  isRecord,
  PAGE_SIZE,
  positionAfter,
  readOffsetPage,
  textField,
  type Cache,
  type Hint,
  type Listed,
  type Listing,
  type OffsetPage,
  type OffsetPosition,
  type Page,
  type PageRange,
  sortKeysOf,
} from "@x/mirror";
import { inPagesThatFit } from "./pages.js";
import type { Repository } from "./repository.js";
import { describeRow } from "./rows.js";

const CURSOR = /[?&](after|before)=/;

interface Cursor {
  /** The `Link` target. */
  url: string;
  /** Present if that target is a numbered page, as on Enterprise Server. */
  position?: OffsetPosition;
}

interface Rows {
  rows: unknown[];
  link: string | undefined;
}

interface Query {
  name: string;
  path: string;
  sort: "updated" | "created";
  /** Keeps the first page and its ETag. */
  cache?: Cache;
}

async function readRows(repository: Repository, target: string): Promise<Rows> {
  const { data, headers, url } = await repository.get(target);
  return { rows: expectRows(data, url.pathname), link: nextLink(headers) };
}

/** A full page can answer 304 although a further one exists by now, so only a short page is kept. */
async function readFirst(repository: Repository, { name, path, cache }: Query): Promise<Rows> {
  const entry = name.replaceAll(" ", "-");
  const saved = cache?.get(entry);
  const usable = isRecord(saved) && saved.path === path && saved.digest === digest(saved.rows);
  const etag = usable ? (textField(saved, "etag") ?? undefined) : undefined;
  const { status, data, headers, url } = await repository.get(path, etag);
  const rows = expectRows(status === 304 ? field(saved, "rows") : data, url.pathname);
  const link = nextLink(headers);
  if (status === 200 && link === undefined && rows.length < PAGE_SIZE) {
    cache?.set(entry, { path, etag: headers.etag, rows, digest: digest(rows) });
  }
  return { rows, link };
}

async function readPage(
  repository: Repository,
  query: Query,
  text: string | undefined,
): Promise<{ rows: unknown[]; next: string | undefined }> {
  const cursor = text === undefined ? undefined : (JSON.parse(text) as Cursor);
  const timeField = `${query.sort}_at`;

  if (cursor?.position) {
    const url = new URL(cursor.url);
    const read = async ({ page, perPage }: PageRange): Promise<{ rows: unknown[] } & OffsetPage> => {
      url.searchParams.set("per_page", String(perPage));
      url.searchParams.set("page", String(page));
      const { rows, link } = await readRows(repository, url.href);
      return { rows, sortKeys: sortKeysOf(rows, timeField), more: link !== undefined };
    };
    const { result, next } = await readOffsetPage(cursor.position, read);
    return { rows: result.rows, next: next && JSON.stringify({ url: cursor.url, position: next }) };
  }

  // Beyond the first, only a page that a cursor names can change its size without moving.
  const { rows, link, perPage } = await inPagesThatFit(async (size) => {
    const target = cursor?.url ?? query.path;
    const resized =
      !cursor || CURSOR.test(target) ? target.replace(/\bper_page=\d+/, `per_page=${size}`) : target;
    const first = !cursor && size === PAGE_SIZE;
    return {
      ...(await (first ? readFirst(repository, query) : readRows(repository, resized))),
      perPage: size,
    };
  });
  if (link === undefined) return { rows, next: undefined };
  const numbered = !cursor && URL.canParse(link) && /[?&]page=2(&|$)/.test(link) && !CURSOR.test(link);
  const position = numbered ? positionAfter({ page: 1, perPage }, sortKeysOf(rows, timeField)) : undefined;
  return { rows, next: JSON.stringify({ url: link, position }) };
}

function newestFirst(resource: string, sort: Query["sort"], filter: string): Pick<Query, "path" | "sort"> {
  return { path: `/${resource}?${filter}&sort=${sort}&direction=desc&per_page=${PAGE_SIZE}`, sort };
}

function itemListing(repository: Repository, query: Query): Listing {
  return {
    name: query.name,
    async read(cursor): Promise<{ items: Listed[]; next: string | undefined }> {
      const { rows, next } = await readPage(repository, query, cursor);
      return { items: rows.map(describeRow), next };
    },
  };
}

export function openItems(repository: Repository): Listing {
  return itemListing(repository, { name: "open items", ...newestFirst("issues", "updated", "state=open") });
}

export function closedItems(repository: Repository): Listing {
  return itemListing(repository, {
    name: "closed items",
    ...newestFirst("issues", "created", "state=closed"),
  });
}

export function changedItems(repository: Repository, since: string, cache: Cache | undefined): Listing {
  const query = newestFirst("issues", "updated", `state=all&since=${since}`);
  return itemListing(repository, { name: "changed items", ...query, cache });
}

/** Tells two edits apart even within one second. */
export function commentVersion(comment: unknown): string {
  return digest([field(comment, "updated_at"), field(comment, "body")]);
}

function hintOf(comment: unknown): Hint[] {
  const [, number] = /\/pulls\/(\d{1,15})$/.exec(textField(comment, "pull_request_url") ?? "") ?? [];
  return number
    ? [{ id: Number(field(comment, "id")), version: commentVersion(comment), number: Number(number) }]
    : [];
}

/** Editing a review comment moves only the comment's own `updated_at`. */
export function changedReviewComments(
  repository: Repository,
  since: string,
  cache: Cache | undefined,
): Listing {
  const query = {
    name: "changed review comments",
    ...newestFirst("pulls/comments", "updated", `since=${since}`),
    cache,
  };
  return {
    name: query.name,
    async read(cursor): Promise<Page> {
      try {
        const { rows, next } = await readPage(repository, query, cursor);
        return { hints: rows.flatMap(hintOf), next };
      } catch (error) {
        // With pull requests turned off, the feed is a 404. It ends in a 422 after 30,000 records.
        const turnedOff = codeOf(error) === "ERR_NO_ACCESS" && statusOf((error as Error).cause) === 404;
        if (turnedOff || (cursor !== undefined && statusOf(error) === 422)) return { hints: [] };
        throw error;
      }
    },
  };
}
