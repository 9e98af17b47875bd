// Forges leave fields out, or null, in ways that no schema promises. These read what is there.
import { isRecord, type Fields } from "./json.js";

export function field(value: unknown, ...path: string[]): unknown {
  return path.reduce((inner, key) => (isRecord(inner) ? inner[key] : undefined), value);
}

export function textField(value: unknown, ...path: string[]): string | null {
  const found = field(value, ...path);
  return typeof found === "string" ? found : null;
}

/** The names in a list of strings, or of objects that hold theirs under `key`. */
export function names(list: unknown, key: string): string[] {
  return (Array.isArray(list) ? list : []).flatMap((entry: unknown) =>
    typeof entry === "string" ? entry : (textField(entry, key) ?? []),
  );
}

const indexes = new WeakMap<unknown[], Map<unknown, Fields>>();

/** The row of a list that has this `id`. The list is indexed once, so that asking for each of many stays linear. */
export function rowWithId(list: unknown, id: unknown): Fields | undefined {
  if (!Array.isArray(list)) return undefined;
  const index = indexes.get(list) ?? new Map(list.filter(isRecord).map((row) => [row.id, row]));
  indexes.set(list, index);
  return index.get(id);
}

export function unlessEmpty<T extends object>(collection: T): T | undefined {
  return Object.keys(collection).length > 0 ? collection : undefined;
}

/** Does what `Map.groupBy` does, which Node 20 lacks. Keys and members keep their order. */
export function groupBy<T, Key>(members: Iterable<T>, keyOf: (member: T) => Key): Map<Key, T[]> {
  const groups = new Map<Key, T[]>();
  for (const member of members) {
    const key = keyOf(member);
    if (!groups.get(key)?.push(member)) groups.set(key, [member]);
  }
  return groups;
}

/** A short fingerprint of a JSON value. */
export function digest(value: unknown, replacer?: (key: string, value: unknown) => unknown): string {
  // Every command loads this file, and importing node:crypto would slow the start of those that need no digest.
  return process
    .getBuiltinModule("node:crypto")
    .createHash("sha256")
    .update(JSON.stringify(value ?? null, replacer))
    .digest("hex")
    .slice(0, 16);
}
