// Fetching every closed item can take a day of quota. The repository-wide feeds give their titles, bodies
// and comments at 100 a request, so those are written first, and can be searched in the meantime.
import {
  expectRows,
  field,
  inPagesThatFit,
  textField,
  type EarlyFile,
  type Listed,
  type Listing,
  type Page,
} from "@x/mirror";
import { ISSUE, PULL } from "../layout.js";
import { pagesAfter } from "../pages.js";
import type { Repository } from "../repository.js";
import { itemNumberOf } from "../rows.js";
import { closedItems } from "./items.js";

const MOST_REQUESTS_PER_ITEM = 8;

interface Cursor {
  since?: string;
  /** How many rows from `since` on have been read. */
  offset: number;
}

function filesOfRow({ kind, number, row }: Listed): EarlyFile[] {
  const [main, comments = ""] = kind.files;
  const files = [{ kind, number, file: main, content: row as unknown }];
  return row.comments === 0 ? [...files, { kind, number, file: comments, content: [] }] : files;
}

function fileOfComment(comment: unknown): EarlyFile | [] {
  const number = itemNumberOf(comment);
  if (number === undefined) return [];
  const content = [comment];
  if (field(comment, "pull_request_url"))
    return { kind: PULL, number, file: "review-comments.json", content };
  return /\/pull\/\d+#/.test(textField(comment, "html_url") ?? "")
    ? { kind: PULL, number, file: "issue-comments.json", content }
    : { kind: ISSUE, number, file: "comments.json", content };
}

/** A feed ends after 30,000 rows, so each page starts a new one at the time that the last page reached. */
function readComments(repository: Repository, path: string, cursor: string | undefined): Promise<Page> {
  const { since, offset } = JSON.parse(cursor ?? '{"offset":0}') as Cursor;
  return inPagesThatFit(async (perPage) => {
    const page = Math.floor(offset / perPage) + 1;
    const query = `sort=updated&direction=asc${since ? `&since=${since}` : ""}&per_page=${perPage}&page=${page}`;
    const response = await repository.getOptional(`${path}?${query}`);
    const rows = expectRows(response.data, path);
    const early = rows.flatMap(fileOfComment);
    if (pagesAfter(response, rows.length).next === undefined) return { early };
    // GitHub's documentation has said both that `since` includes its own second and that it does not.
    const timeOf = (row: unknown): number => Date.parse(textField(row, "updated_at") ?? "");
    const reached = timeOf(rows.at(-1)) - 1000;
    const next: Cursor =
      reached > timeOf(rows[rows.length >> 1])
        ? { since: new Date(reached).toISOString().replace(".000", ""), offset: 0 }
        : { since, offset: page * perPage };
    return { early, next: JSON.stringify(next) };
  });
}

export function closedItemsWithConversationFirst(repository: Repository): Listing {
  const closed = closedItems(repository);
  /** Set if the quota lets this run fetch all closed items. Early files would then only be written twice. */
  let firstPage: Page | undefined;

  const rows: Listing = {
    name: "closed items' titles and bodies",
    async read(cursor) {
      const page = await closed.read(cursor);
      const { items = [], next } = page;
      const { quota } = repository.client.limiter;
      const fits = !quota || (next === undefined && items.length * MOST_REQUESTS_PER_ITEM < quota.remaining);
      if (cursor === undefined && fits) firstPage = page;
      return firstPage ? { early: [] } : { early: items.flatMap(filesOfRow), next };
    },
  };
  const comments = (name: string, path: string): Listing => ({
    name,
    optional: true,
    read: async (cursor) => (firstPage ? { early: [] } : readComments(repository, path, cursor)),
  });
  return {
    ...closed,
    early: [rows, comments("comments", "/issues/comments"), comments("review comments", "/pulls/comments")],
    read: async (cursor) => (cursor === undefined ? firstPage : undefined) ?? closed.read(cursor),
  };
}
