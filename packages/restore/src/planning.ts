// Labels and milestones. A target silently drops from an item any that it does not have.
import {
  LABELS_FILE,
  MILESTONES_FILE,
  OWNER_LABELS_FILE,
  parseLabels,
  parseMilestones,
  type Label,
  type Milestone,
} from "@x/format";
import type { Source } from "./source.js";

const GREY = "ededed";

function sixDigits(color: string): string {
  const [, digits = GREY] = /^#?((?:[\da-f]{3}){1,2})$/i.exec(color) ?? [];
  return `#${digits.length === 3 ? digits.replace(/./g, "$&$&") : digits}`;
}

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
  ).map((label) => ({ ...label, color: sixDigits(label.color) }));
}

export function milestonesFor(source: Source, used: Iterable<string>): Milestone[] {
  const listed = parseMilestones(source.file(MILESTONES_FILE));
  return withAll(
    listed,
    ({ title }) => title,
    used,
    (title) => parseMilestones([{ title }]),
  );
}
