// Which names an update loses because their accounts were deleted. A renamed account still stands in its places.
import { placesOf, type Item, type Text } from "@x/format";

/** People also leave a list by being unassigned, and a commit by taking its e-mail address off their account. */
const LEFT_IN_OTHER_WAYS = new Set(["assignee", "reviewer", "committer"]);

/** A text for each place where a person stands. It is empty where the forge names nobody. */
export function namesOf(item: Item): Text[] {
  return placesOf(item).map(({ id, login, at }) => ({
    id,
    type: "name",
    text: login ?? "",
    author: login,
    created_at: at,
    updated_at: null,
  }));
}

function roleOf({ id }: Text): string {
  return id.split("/", 1).join();
}

/** Of the names in `before`, those whose accounts `after` shows to be deleted. */
export function lostNames(before: readonly Text[], after: readonly Text[]): Text[] {
  const current = new Map(after.map(({ id, text }) => [id, text]));
  const left = before.filter(({ id, text }) => text !== "" && !current.get(id));
  const isEmptied = (name: Text): boolean => current.has(name.id) && !LEFT_IN_OTHER_WAYS.has(roleOf(name));
  const deleted = new Set(left.filter(isEmptied).map(({ text }) => text));
  for (const role of ["assignee", "reviewer"]) {
    const ghosts = (names: readonly Text[]): number =>
      names.filter((name) => name.text === "" && roleOf(name) === role).length;
    const dropped = left.filter((name) => roleOf(name) === role);
    // With as many new ghosts in a list as people who left it, those people are the ghosts.
    if (dropped.length === ghosts(after) - ghosts(before)) for (const { text } of dropped) deleted.add(text);
  }
  return left.filter(({ text }) => deleted.has(text));
}
