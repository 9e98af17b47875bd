import { statusOf } from "@x/forge-http";
import { digest, field, type Hint, type Listing } from "@x/mirror";
import type { Repository } from "../repository.js";
import { itemNumberOf } from "../rows.js";
import { readFeed, type Feed } from "./feed.js";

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
  const feed: Feed = {
    name: "changed review comments",
    path: `/pulls/comments?since=${since}`,
    sort: "updated",
    get: (target, etag) => repository.getOptional(target, etag),
    cache: repository.authenticated ? repository.cache : undefined,
  };
  return {
    name: feed.name,
    optional: true,
    async read(cursor) {
      try {
        const { rows, next } = await readFeed(feed, cursor);
        return { hints: rows.flatMap(hintOf), next };
      } catch (error) {
        // With pull requests turned off, the feed is a 404. It ends in a 422 after 30,000 records.
        if (statusOf(error) === 404 || (cursor !== undefined && statusOf(error) === 422))
          return { hints: [] };
        throw error;
      }
    },
  };
}
