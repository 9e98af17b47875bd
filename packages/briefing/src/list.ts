import { namesIn as valuesIn } from "@x/query";
import { readCatalog } from "./cache/catalog.js";
import type { CacheOptions } from "./cache/directory.js";
import { find, type FindOptions, type Found } from "./search/results.js";
import { listItemOf, type ListItem } from "./facts/facts.js";
import type { Mirror } from "./source/mirror.js";

export interface ListOptions extends FindOptions {
  /** A query, as `search` takes it. */
  search?: string;
}

/** The items that pass a filter, newest first. Unless asked otherwise, they are the open issues and reviews. */
export function list(mirrors: readonly Mirror[], options: ListOptions = {}): Found<ListItem> {
  const { search: text = "", sort = "created" } = options;
  return find(mirrors, { text, isSearch: false }, { ...options, sort }, ({ position }, { mirror, cache }) =>
    listItemOf(mirror, cache.facts(position)),
  );
}

/** Every login, in lower case, and every label that occurs in a mirror. */
export function namesIn(
  mirror: Mirror,
  options: CacheOptions = {},
): { logins: Set<string>; labels: Set<string> } {
  const catalogs = [readCatalog(mirror, options)];
  const logins = Array.from(valuesIn(catalogs, ["involves"]), (login) => login.toLowerCase());
  return { logins: new Set(logins), labels: valuesIn(catalogs, ["label"]) };
}
