// A pull request's reviews, and the code comments of each.
import {
  IncompletePart,
  loose,
  mapRows,
  settleAll,
  settlePart,
  unlessContradicted,
  type Fields,
} from "@x/mirror";
import type { Api } from "./api.js";

export interface Reviews {
  reviews: Fields[] | Error;
  codeComments: Fields[] | Error;
}

export const NO_REVIEWS: Reviews = { reviews: [], codeComments: [] };

/** The rows of a list, or as many as arrived before it failed. */
export function rowsOf(list: unknown): Fields[] {
  return loose.records(list instanceof IncompletePart ? list.content : list);
}

export async function fetchReviews(api: Api, pullPath: string): Promise<Reviews> {
  // A pending review is its author's private draft, and an administrator is shown everybody's.
  const submitted = (rows: unknown[]): Fields[] =>
    loose.records(rows).filter(({ state }) => state !== "PENDING");
  const reviews = await settlePart(mapRows(api.all(`${pullPath}/reviews`), submitted));
  const lists = await settleAll(
    rowsOf(reviews)
      .filter(({ id, comments_count: count }) => Number.isSafeInteger(id) && Number(count) > 0)
      .map(async ({ id, comments_count: count }) =>
        unlessContradicted(
          await settlePart(api.getList(`${pullPath}/reviews/${Number(id)}/comments`)),
          count,
        ),
      ),
  );
  // The server sends a review's comments in a random order.
  const rows = lists.flatMap(rowsOf).sort((a, b) => Number(a.id) - Number(b.id));
  const failure = [reviews, ...lists].find((list) => list instanceof Error);
  if (!failure) return { reviews, codeComments: rows };
  return { reviews, codeComments: rows.length > 0 ? new IncompletePart(failure, rows) : failure };
}

/** A pull request's count includes its reviews, but only those from before the latest comment or deletion. */
export function countedReviews(reviews: unknown): number {
  return loose.records(reviews).filter(({ state }) => state !== "REQUEST_REVIEW").length;
}
