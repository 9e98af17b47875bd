import { statusOf } from "@x/forge-http";
import { digest, field, gapAmong, messageOf, type Hint, type Listing } from "@x/mirror";
import type { Repository } from "../repository.js";
import { itemNumberOf } from "../rows.js";
import { readFeed, type Feed } from "./feed.js";

const PULLS_OFF = "pulls-off";

/** Tells two edits apart even within one second. */
export function commentVersion(comment: unknown): string {
  return digest([field(comment, "updated_at"), field(comment, "body")]);
}

function hintOf(comment: unknown): Hint | [] {
  const number = itemNumberOf(comment);
  return number ? { id: Number(field(comment, "id")), version: commentVersion(comment), number } : [];
}

/** Editing a review comment moves only the comment's own `updated_at`. */
export function changedReviewComments(repository: Repository, since: string): Listing {
  const { cache } = repository;
  const feed: Feed = {
    name: "changed review comments",
    path: `/pulls/comments?since=${since}`,
    sort: "updated",
    get: (target, etag) => repository.getOptional(target, etag),
    cache: repository.authenticated ? cache : undefined,
  };
  /** With pull requests turned off, the feed is a 404. The repository is asked only when that begins. */
  async function arePullsOff(): Promise<boolean> {
    if (cache.get(PULLS_OFF) !== true && !(await repository.describeOnce()).hasPulls)
      cache.set(PULLS_OFF, true);
    return cache.get(PULLS_OFF) === true;
  }
  return {
    name: feed.name,
    optional: true,
    rereadWeekly: true,
    async read(cursor) {
      try {
        const { rows, next } = await readFeed(feed, cursor);
        if (cache.get(PULLS_OFF) === true) cache.set(PULLS_OFF, false);
        return { hints: rows.flatMap(hintOf), gap: gapAmong(rows), next };
      } catch (error) {
        // The feed ends in a 422 after 30,000 records.
        const isAtEnd = statusOf(error) === 422 && /pagination is limited/i.test(messageOf(error));
        if (isAtEnd || (statusOf(error) === 404 && (await arePullsOff()))) return { hints: [] };
        throw error;
      }
    },
  };
}
