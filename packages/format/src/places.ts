// The places in an item where a person stands. A place has the same id before and after its account is deleted,
// which is how a sync finds the name that it is about to lose, and how a reader puts that name back.
import { hasBotName } from "./bot-names.js";
import type { Action, EarlierText, Entry, Item, Person } from "./model.js";

/** A forge gives a deleted account this name in some places, and none in others. */
const GHOST = /^ghost$/i;
const ON_PEOPLE = new Set<Action | undefined>([
  "assigned",
  "unassigned",
  "review_requested",
  "review_request_removed",
]);

export interface Place {
  /** A role, and what tells the place from others of that role, such as "author/issuecomment-7". */
  id: string;
  /** Null where the forge names nobody. */
  login: string | null;
  at: string | null;
}

/** Gives the name to show in a place where the forge names nobody. */
type Visit = (place: Place) => string | undefined;

function loginOrNull(name: string | undefined): string | null {
  return name === undefined || GHOST.test(name) ? null : name;
}

function visitPerson(person: Person | null, id: string, at: string | null, visit: Visit): Person | null {
  const login = loginOrNull(person?.login);
  const kept = visit({ id, login, at });
  if (login !== null || kept === undefined) return person;
  return { login: kept, role: hasBotName(kept) ? "bot" : "other", deleted: true };
}

/** An event has no id. Its time, its sort and its position among those that share both stand in for one. */
function entryKeys(): (entry: Entry) => string {
  const counts = new Map<string, number>();
  return ({ type, id, sha, at, action, body }) => {
    if (type === "commit") return sha ?? "";
    if (id !== undefined) return id;
    const sort = `${at ?? ""}/${action ?? body.split(" ", 1).join()}`;
    const position = counts.get(sort) ?? 0;
    counts.set(sort, position + 1);
    return `${sort}/${position}`;
  };
}

/** Takes the sort out of the id of an event's place, and leaves its time and position. */
function withoutSort(id: string): string {
  return id.replace(/Z\/[^/]*\/(?=\d+$)/, "Z/");
}

function visitEntry(entry: Entry, key: string, visit: Visit): Entry {
  const { type, at, thread, targets = [] } = entry;
  const role = type === "commit" ? "committer" : "author";
  const named = { ...entry, author: visitPerson(entry.author, `${role}/${key}`, at, visit) };
  if (thread?.resolved) {
    const resolver = visitPerson(thread.resolved_by ?? null, `resolver/${thread.id}`, null, visit);
    named.thread = { ...thread, resolved_by: resolver };
  }
  // A team, which has a slash in its name, is no account.
  if (!ON_PEOPLE.has(entry.action) || targets.length > 1 || targets[0]?.includes("/")) return named;
  const login = loginOrNull(targets[0]);
  const target = visit({ id: `target/${key}`, login, at });
  if (login !== null || target === undefined) return named;
  return { ...named, targets: [target], body: `${entry.body.replace(/ ghost$/i, "")} ${target}` };
}

/** Visits every place that holds one person, and gives the item with the names that the visits gave. */
function visitPlaces<T extends Omit<Item, "state">>(item: T, visit: Visit): T {
  const { proposal } = item;
  const keyOf = entryKeys();
  return {
    ...item,
    author: visitPerson(item.author, "author", item.created_at, visit),
    entries: item.entries.map((entry) => visitEntry(entry, keyOf(entry), visit)),
    proposal: proposal?.merged_at
      ? { ...proposal, merged_by: visitPerson(proposal.merged_by, "merger", proposal.merged_at, visit) }
      : proposal,
  };
}

/** A list has no fixed places, so each person has one under their own name, and each ghost under its position. */
function placesInList(role: string, names: readonly string[] = []): Place[] {
  let ghosts = 0;
  return names
    .filter((name) => !name.includes("/"))
    .map(loginOrNull)
    .map((login) => ({ id: `${role}/${login ?? `ghost/${ghosts++}`}`, login, at: null }));
}

export function placesOf(item: Item): Place[] {
  const places = new Map<string, Place>();
  visitPlaces(item, (place) => void places.set(place.id, place));
  return [
    ...places.values(),
    ...placesInList("assignee", item.assignees),
    ...placesInList("reviewer", item.proposal?.awaited),
  ];
}

/** The item as it reads with the kept names of deleted accounts back in their places. */
export function withKeptNames<T extends Omit<Item, "state">>(item: T, earlier: readonly EarlierText[]): T {
  const names = new Map(earlier.filter(({ type }) => type === "name").map(({ id, text }) => [id, text]));
  if (names.size === 0) return item;
  function withListed(role: string, current: readonly string[]): string[] {
    const kept = [...names].flatMap(([id, name]) => (id.startsWith(`${role}/`) ? name : []));
    let replaced = 0;
    const others = current.filter((name) => !GHOST.test(name) || ++replaced > kept.length);
    return [...new Set([...others, ...kept])];
  }
  // The id of an event's place has the first of its words, and a name outlives a rewording of those.
  const unclaimed = new Map(names);
  visitPlaces(item, ({ id }) => void unclaimed.delete(id));
  const byMoment = new Map([...unclaimed].map(([id, name]) => [withoutSort(id), name]));
  const named = visitPlaces(item, ({ id }) => names.get(id) ?? byMoment.get(withoutSort(id)));
  const { assignees, proposal } = named;
  return {
    ...named,
    assignees: withListed("assignee", assignees),
    proposal: proposal && { ...proposal, awaited: withListed("reviewer", proposal.awaited) },
  };
}
