import { nearest } from "@x/query";
import type { CacheOptions } from "../cache/directory.js";
import { LABEL_SORTS, matchesLabel } from "../conventions.js";
import { namesIn } from "../list.js";
import type { Mirror } from "../source/mirror.js";

function warning(what: string, name: string, candidates: string[]): string[] {
  const match = nearest(name, candidates);
  return [`The ${what} "${name}" occurs nowhere.${match === undefined ? "" : ` Did you mean "${match}"?`}`];
}

/**
 * Names the user's logins and the configured labels that no mirror has, since a slip in one would
 * silently empty a section. `seen` holds logins that are known to occur, which spares looking for them.
 */
export function spellingWarnings(
  mirrors: readonly Mirror[],
  seen: ReadonlySet<string>,
  options: CacheOptions,
): string[] {
  // `add` writes down all of the user's teams, and most of those are never called on in a given project.
  const logins = [...new Set(mirrors.flatMap(({ me }) => me))].filter(
    (login) => !seen.has(login) && !login.includes("/"),
  );
  const configured = mirrors.flatMap(({ conventions }) =>
    LABEL_SORTS.flatMap((sort) => conventions[sort] ?? []),
  );
  const patterns = [...new Set(configured)];
  if (logins.length + patterns.length === 0) return [];
  const names = mirrors.map((mirror) => namesIn(mirror, options));
  const people = names.flatMap((each) => [...each.logins]);
  const labels = names.flatMap((each) => [...each.labels]);
  // A mirror without items proves nothing.
  if (people.length === 0) return [];
  return [
    ...logins
      .filter((login) => !people.some((each) => each.toLowerCase() === login))
      .flatMap((login) => warning("login", login, people)),
    ...patterns
      .filter((pattern) => !labels.some((label) => matchesLabel(pattern, label)))
      .flatMap((pattern) => warning("label", pattern, labels)),
  ];
}
