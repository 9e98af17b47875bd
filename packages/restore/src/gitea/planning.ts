// Labels and milestones. The importer silently drops from an item any that its lists lack.
import {
  LABELS_FILE,
  MILESTONES_FILE,
  OWNER_LABELS_FILE,
  parseLabels,
  parseMilestones,
  type Label,
  type Milestone,
} from "@x/format";
import type { Source } from "../source.js";

const GREY = "#ededed";

/** One row for each name: the listed one, or else a plain one. */
function withAll<T>(
  listed: readonly T[],
  nameOf: (row: T) => string,
  used: Iterable<string>,
  plain: (name: string) => T[],
): T[] {
  const rows = new Map<string, T>();
  for (const row of [...listed, ...[...used].flatMap(plain)])
    if (nameOf(row) !== "" && !rows.has(nameOf(row))) rows.set(nameOf(row), row);
  return [...rows.values()];
}

export function labelsFor(source: Source, used: Iterable<string>): Label[] {
  const listed = [LABELS_FILE, OWNER_LABELS_FILE].flatMap((file) => parseLabels(source.file(file)));
  return withAll(
    listed,
    ({ name }) => name,
    used,
    (name) => parseLabels([{ name }]),
  ).map((label) => ({
    ...label,
    color: /^#?([\da-f]{3}){1,2}$/i.test(label.color) ? label.color.replace(/^#?/, "#") : GREY,
  }));
}

export function milestonesFor(
  source: Source,
  used: Iterable<string>,
  link: (text: string) => string,
  fallbackAt: string,
): object[] {
  const listed = parseMilestones(source.file(MILESTONES_FILE));
  const all = withAll<Milestone>(
    listed,
    ({ title }) => title,
    used,
    (title) => parseMilestones([{ title }]),
  );
  return all.map(({ title, description, state, created_at, updated_at, closed_at, due_at }) => {
    const created = created_at ?? fallbackAt;
    const closed = state === "closed" ? (closed_at ?? updated_at ?? created) : null;
    return {
      title,
      description: link(description),
      state,
      deadline: due_at,
      created,
      updated: updated_at ?? created,
      closed,
    };
  });
}
