// What every normaliser needs to tell of an item's particulars and its events in the same way.
import type { Particulars, Relation } from "./model.js";

/** For an event that is newer than this program. Its name on the forge would explain nothing. */
export const UNKNOWN_EVENT = "made another change";

/** For an item that the files do not name. In a published copy, that may be to keep a private repository secret. */
export const UNNAMED_ITEM = "an item in another repository";

type Unsure<T> = { [Name in keyof T]?: T[Name] | null | false };

/** To spread into an item. It leaves out what is empty, false or zero, which is how forges write "not set". */
export function particulars(values: Unsure<Particulars>): Particulars {
  return Object.fromEntries(
    Object.entries(values).filter(([, value]) => (Array.isArray(value) ? value.length > 0 : Boolean(value))),
  );
}

/** The day of a date or a time, as the forge writes it. */
export function dayOf(value: unknown): string | undefined {
  return typeof value === "string" ? /^\d{4}-\d\d-\d\d/.exec(value)?.[0] : undefined;
}

/** Such as "2h 30m". It uses no days, since each project decides how many hours a working day has. */
export function duration(seconds: number): string {
  const parts = { h: Math.floor(seconds / 3600), m: Math.floor(seconds / 60) % 60, s: seconds % 60 };
  const given = Object.entries(parts).filter(([, count]) => count > 0);
  return given.map(([unit, count]) => `${count}${unit}`).join(" ") || "0s";
}

export interface RelationChange extends Relation {
  isRemoval: boolean;
}

/** The relations that remain after these changes, which come oldest first. */
export function standingRelations(changes: readonly RelationChange[]): Relation[] {
  const standing = new Map<string, Relation[]>();
  for (const { isRemoval, ...relation } of changes) {
    const key = `${relation.type} ${relation.reference ?? ""}`;
    const same = standing.get(key) ?? [];
    standing.set(key, same);
    // Items without a name cannot be told apart, so they are only counted.
    if (isRemoval || relation.reference !== null) same.pop();
    if (!isRemoval) same.push(relation);
  }
  return [...standing.values()].flat();
}

/** How one item refers to another: "#12" within a project, and "acme/tools#12" across projects. */
export function referenceTo(project: string, number: number, ownProject: string): string {
  return `${project.toLowerCase() === ownProject.toLowerCase() ? "" : project}#${number}`;
}
