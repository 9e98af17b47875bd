// What to store when only some of a file arrived, so that it is never replaced by less.
import { field, isRecord } from "@x/format";
import type { Listed } from "../forge.js";

/** The rows that arrived, and the stored ones that they lack, each after the row that it followed before. */
function mergeRows(
  stored: readonly unknown[],
  arrived: readonly unknown[],
  isOfProject: boolean,
): readonly unknown[] {
  const idOf = (row: unknown): unknown => field(row, "id");
  const ids = new Set(arrived.map(idOf));
  if (ids.has(undefined) || !stored.every(idOf)) return stored;
  // Without an id in common the two may be of different commits, and then they must not be mixed.
  if (!stored.some((row) => ids.has(idOf(row)))) return isOfProject ? [...arrived, ...stored] : stored;
  let followers: unknown[] = [];
  const leading = followers;
  const followersById = new Map<unknown, unknown[]>();
  for (const row of stored) {
    if (ids.has(idOf(row))) followersById.set(idOf(row), (followers = []));
    else followers.push(row);
  }
  return [...leading, ...arrived.flatMap((row) => [row, ...(followersById.get(idOf(row)) ?? [])])];
}

/** `arrived` is the content of an `IncompletePart`, of a bundle's file or, with `isOfProject`, of a top-level one. */
export function mergeContent(stored: unknown, arrived: unknown, isOfProject = false): unknown {
  const isList = Array.isArray(arrived) && Array.isArray(stored) && stored.length > 0;
  return isList ? mergeRows(stored, arrived, isOfProject) : arrived;
}

/** An item's own file when only its list row could be had. The row has the newest title, text and state. */
export function mergeListRow(stored: unknown, { row, updatedAt }: Listed): unknown {
  if (!isRecord(stored)) return row;
  // A review's row and its own file can have different ids.
  return Date.parse(updatedAt) > Date.parse(String(stored.updated_at))
    ? { ...stored, ...row, id: stored.id }
    : stored;
}
