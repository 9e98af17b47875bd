import type { Listing } from "@x/mirror";
import type { Repository } from "../repository.js";
import { describeRow } from "../rows.js";
import { readFeed, type Feed } from "./feed.js";

function itemListing(repository: Repository, feed: Omit<Feed, "get">): Listing {
  const get: Feed["get"] = (target, etag) => repository.get(target, etag);
  return {
    name: feed.name,
    async read(cursor) {
      const { rows, next } = await readFeed({ ...feed, get }, cursor);
      return { items: rows.map(describeRow), next };
    },
  };
}

export function openItems(repository: Repository): Listing {
  return itemListing(repository, { name: "open items", path: "/issues?state=open", sort: "updated" });
}

export function closedItems(repository: Repository): Listing {
  return itemListing(repository, { name: "closed items", path: "/issues?state=closed", sort: "created" });
}

export function changedItems(repository: Repository, since: string): Listing {
  return itemListing(repository, {
    name: "changed items",
    path: `/issues?state=all&since=${since}`,
    sort: "updated",
    cache: repository.authenticated ? repository.cache : undefined,
  });
}
