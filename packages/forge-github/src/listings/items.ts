import { itemsOf, messageOf, unlessContradicted, type Listing } from "@x/mirror";
import { ISSUE, PULL } from "../layout.js";
import type { Repository } from "../repository.js";
import { describeRow } from "../rows.js";
import { readFeed, type Feed } from "./feed.js";

function itemListing(feed: Feed): Listing {
  return {
    name: feed.name,
    kinds: [ISSUE, PULL],
    async read(cursor) {
      const { rows, next } = await readFeed(feed, cursor);
      return { ...itemsOf(rows, describeRow), next };
    },
  };
}

export function openItems(repository: Repository): Listing {
  const listing = itemListing({
    name: "open items",
    path: "/issues?state=open",
    sort: "updated",
    get: (target, etag) => repository.get(target, etag),
  });
  return {
    ...listing,
    async read(cursor) {
      const page = await listing.read(cursor);
      if (cursor !== undefined || page.gap || page.items?.length !== 0) return page;
      // The count takes in the items of a kind that is turned off.
      const { openCount, hasIssues, hasPulls } = await repository.describeOnce();
      const rows = unlessContradicted([], hasIssues && hasPulls && openCount);
      return rows instanceof Error ? { ...page, gap: messageOf(rows) } : page;
    },
  };
}

export function closedItems(repository: Repository): Listing {
  return itemListing({
    name: "closed items",
    path: "/issues?state=closed",
    sort: "created",
    get: (target, etag) => repository.getOptional(target, etag),
  });
}

export function changedItems(repository: Repository, since: string): Listing {
  return itemListing({
    name: "changed items",
    path: `/issues?state=all&since=${since}`,
    sort: "updated",
    get: (target, etag) => repository.get(target, etag),
    cache: repository.authenticated ? repository.cache : undefined,
  });
}
