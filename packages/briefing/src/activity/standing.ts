// Who belongs to a project. An organisation's private members look like outsiders, so they are known by what they do.
import type { Entry } from "@x/format";
import { isByBot, loginOf, msOf, nameOf } from "../entries.js";
import type { MirroredItem } from "../source/item.js";

const MAINTAINER_ACTIONS = new Set<Entry["action"]>([
  "labelled",
  "unlabelled",
  "assigned",
  "milestoned",
  "closed",
  "reopened",
]);

/** A template labels a new item in its author's name within this time. */
const TEMPLATE_MS = 60_000;

function loginsOf(acts: readonly { author: Entry["author"] }[]): string[] {
  return [...new Set(acts.filter((act) => act.author && !isByBot(act)).map(loginOf))];
}

/** Who has done on this item what only a maintainer can. */
export function maintainersOf(item: MirroredItem): string[] {
  const acts = item.entries.filter(
    ({ action, author, targets, sha }) =>
      MAINTAINER_ACTIONS.has(action) &&
      // Authors may close their own items, and a template labels and assigns in their name.
      author?.login !== item.author?.login &&
      // Anybody's commit can close an issue, and some projects let anybody assign themselves.
      sha === undefined &&
      !(action === "assigned" && targets?.includes(nameOf(author))),
  );
  return loginsOf([{ author: item.proposal?.merged_by ?? null }, ...acts]);
}

/** Who has shown here that they have write access, though not that they speak for the project. */
export function colleaguesOf(item: MirroredItem): string[] {
  const acts = item.entries.filter((entry) =>
    loginOf(entry) === loginOf(item)
      ? (entry.action === "labelled" || entry.action === "milestoned") &&
        msOf(entry.at) > msOf(item.created_at) + TEMPLATE_MS
      : // Some projects let anybody offer their own review.
        entry.action === "review_requested" && !entry.targets?.includes(nameOf(entry.author)),
  );
  return loginsOf(item.proposal?.pushed_by_member ? [item, ...acts] : acts);
}
