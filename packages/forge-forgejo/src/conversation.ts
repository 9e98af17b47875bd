// An item's comments, reviews and timeline. Each is checked against what the others and the item's row say of it.
import {
  digest,
  expectRows,
  field,
  loose,
  settleAll,
  settleParts,
  unlessContradicted,
  type Fields,
  type Stored,
} from "@x/mirror";
import type { Api } from "./api.js";
import { commentsFile } from "./layout.js";
import { fetchTimeline, idsOf } from "./timeline.js";

export interface Reviews {
  reviews: Fields[];
  codeComments: Fields[] | Error;
}

export const NO_REVIEWS: Reviews = { reviews: [], codeComments: [] };

export async function fetchReviews(api: Api, pullPath: string): Promise<Reviews> {
  // A pending review is its author's private draft, and an administrator is shown everybody's.
  const reviews = loose
    .records(await api.all(`${pullPath}/reviews`))
    .filter(({ state }) => state !== "PENDING");
  const lists = await settleAll(
    reviews
      .filter(({ id, comments_count: count }) => Number.isSafeInteger(id) && Number(count) > 0)
      .map(async ({ id, comments_count: count }) => {
        const path = `${pullPath}/reviews/${Number(id)}/comments`;
        return unlessContradicted(loose.records(expectRows((await api.get(path)) ?? [], path)), count);
      }),
  );
  // The server sends a review's comments in a random order.
  const rows = lists.flatMap((list) => loose.records(list)).sort((a, b) => Number(a.id) - Number(b.id));
  return { reviews, codeComments: lists.find((list) => list instanceof Error) ?? rows };
}

/** A pull request's count includes its reviews, but only those from before the latest comment or deletion. */
export function countedReviews(reviews: unknown): number {
  return loose.records(reviews).filter(({ state }) => state !== "REQUEST_REVIEW").length;
}

function fitsCount(comments: readonly unknown[], row: unknown, reviews: readonly Fields[]): boolean {
  const surplus = Number(field(row, "comments")) - comments.length;
  return surplus >= 0 && surplus <= countedReviews(reviews);
}

/** Covers the fields that a comment has both in its own list and on the timeline. */
function fingerprint(comments: readonly Fields[]): string {
  return digest(
    comments.map((row) => [row.id, row.html_url, field(row, "user", "login"), row.body, row.updated_at]),
  );
}

export async function fetchComments(api: Api, itemPath: string): Promise<unknown[]> {
  // This route is not paged: every page would be all of them.
  return expectRows((await api.get(`${itemPath}/comments`)) ?? [], `${itemPath}/comments`);
}

/** How many of a stored timeline's events must still be there. Deleting a label deletes its events too. */
function lastingEvents(timeline: unknown, row: unknown): number {
  const labels = idsOf(field(row, "labels"));
  return loose
    .records(timeline)
    .filter(({ type, label }) => type === "close" || labels.includes(Number(field(label, "id")))).length;
}

export interface Conversation {
  /** The item's row, asked for again if its count was out of date. */
  row: unknown;
  files: Record<string, unknown>;
}

/** `itemPath` is below `/issues`, for a pull request too. */
export async function fetchConversation(
  api: Api,
  itemPath: string,
  listedRow: unknown,
  stored: Stored,
  { reviews, codeComments }: Reviews,
): Promise<Conversation> {
  const file = commentsFile(stored.kind);
  const codeCommentIds = idsOf(codeComments);
  const readTimeline = async (commentIds: number[]): Promise<unknown[] | Error> =>
    (await settleParts({ rows: fetchTimeline(api, itemPath, { codeCommentIds, commentIds }) })).rows;

  let row = listedRow;
  let timeline = await readTimeline([]);
  // Gitea answers 500 for a deleted item's timeline. Asking for the item itself then throws that it is missing.
  if (timeline instanceof Error) row = await api.get(itemPath);

  // The timeline repeats each comment, if without its attachments, so it shows whether the stored ones are current.
  const shown = loose.records(timeline).filter(({ type }) => type === "comment");
  const kept = shown.length > 0 ? loose.records(stored.read(file)) : [];
  const isCurrent =
    !(timeline instanceof Error) && fingerprint(kept) === fingerprint(shown) && fitsCount(kept, row, reviews);
  const comments = isCurrent ? kept : await fetchComments(api, itemPath);
  // Deleting a comment moves no time, so a row that we have held for a while can still count it.
  if (row === listedRow && !fitsCount(comments, row, reviews)) row = await api.get(itemPath);
  const lastShown = idsOf(timeline).reduce((a, b) => Math.max(a, b), 0);
  if (!(timeline instanceof Error) && idsOf(comments).some((id) => id > lastShown))
    timeline = await readTimeline(idsOf(comments));

  const count = Number(field(row, "comments"));
  const leastComments = Math.max(count - countedReviews(reviews), shown.length);
  const leastEntries = Math.max(count, comments.length) + lastingEvents(stored.read("events.json"), row);
  const events = unlessContradicted(timeline, leastEntries);
  // Reviews can explain a count without comments, but only a timeline can confirm that the stored ones are gone.
  const isUnconfirmed = events instanceof Error && loose.records(stored.read(file)).length > 0;
  return {
    row,
    files: {
      [file]: unlessContradicted(comments, isUnconfirmed ? count : leastComments),
      "events.json": events,
    },
  };
}
