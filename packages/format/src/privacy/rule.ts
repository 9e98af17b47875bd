// What may leave the machine. Every exit asks these functions, which know no forge and touch no disk.
import type { SyncMeta } from "../bundle.js";
import type { Fields, ReadFile } from "../json.js";
import type { Kind, Layout } from "../layout.js";
import { splitIdentity, type Manifest } from "../manifest.js";
import { loose } from "../loose.js";
import { pick, type Privacy, type PrivatePlace, type Surroundings } from "./places.js";

/** Who gets the files. */
export interface Audience {
  /** The destination is private, and should lose nothing. */
  everything: boolean;
  /** It may have what only a login can see. `audienceOf` decides this. */
  seesRestricted: boolean;
}

/** Somebody without a login, who visits a public project. */
export const VISITOR: Audience = { everything: false, seesRestricted: false };

/** What is to be left out of one mirror for one audience. */
export interface Rule extends Omit<Surroundings, "read"> {
  places: readonly PrivatePlace[];
  givesDeleted: boolean;
  /** The directories of the git repositories that must stay behind. */
  withheldRepositories: string[];
  /** All that the rule was made from, as JSON, so that what it screened can be cached. */
  inputs: string;
}

function mayHave({ everything, seesRestricted }: Audience, privacy: Privacy): boolean {
  if (privacy === "unsubmitted" || privacy === "secret") return false;
  return everything || (privacy === "restricted" && seesRestricted);
}

/** A name must match whole, since one group can hold a project whose name ends in that of another. */
function isOfProject(nameOrAddress: string, name: string): boolean {
  const isAddress = /^(\/|https?:)/.test(nameOrAddress);
  return isAddress ? `${nameOrAddress}/`.includes(`/${name}/`) : nameOrAddress === name;
}

/** `project` is the content of the layout's project file, if it has one. Only `readRule` knows the mirror's items. */
export function ruleFor(
  layout: Layout,
  { identity, other_names: otherNames = [] }: Pick<Manifest, "identity" | "other_names">,
  project: unknown,
  audience: Audience,
): Rule {
  const { privatePlaces = [], accessFields = [] } = layout;
  const names = [splitIdentity(identity).name, ...otherNames];
  const places = privatePlaces.filter(({ privacy }) => !mayHave(audience, privacy));
  const access = pick(loose.record(project), ...accessFields);
  return {
    places,
    inputs: JSON.stringify([places, audience.everything, access, names]),
    givesDeleted: audience.everything,
    withheldRepositories: mayHave(audience, "restricted")
      ? []
      : (layout.restrictedRepositories?.(loose.record(project)) ?? []),
    project: access,
    isOwn: (text) => names.some((name) => isOfProject(loose.text(text).toLowerCase(), name)),
    isKeptBack: () => true,
  };
}

export function placesIn({ places }: Rule, ...files: string[]): PrivatePlace[] {
  return places.filter((place) => place.files?.some((file) => files.includes(file)) ?? true);
}

export interface Screened {
  /** What may leave. It is the very value that was given if nothing is left out, and undefined if all is. */
  value: unknown;
  /** The place of each object that was left out or cut down. */
  leftOut: PrivatePlace[];
}

/** Objects are judged from the inside out, so that a thread can go once all its notes have. */
function screenValue(
  value: unknown,
  places: readonly PrivatePlace[],
  around: Surroundings,
  leftOut: PrivatePlace[],
): unknown {
  if (typeof value !== "object" || value === null) return value;
  const countBefore = leftOut.length;
  if (Array.isArray(value)) {
    const rows = value.map((row: unknown) => screenValue(row, places, around, leftOut));
    return leftOut.length === countBefore ? value : rows.filter((row) => row !== undefined);
  }
  let record = value as Fields;
  for (const name in record) {
    const stored = record[name];
    // Most fields are plain values, and a call for each of them would be most of the work.
    if (typeof stored !== "object") continue;
    const inner = screenValue(stored, places, around, leftOut);
    if (inner !== stored) record = { ...record, [name]: inner ?? null };
  }
  for (const place of places) {
    if (!record[place.field] || place.when?.(record, around) === false) continue;
    // What lies within an object that goes whole is not counted besides, unless only that has a noun.
    if (!place.keep && place.noun) leftOut.length = countBefore;
    leftOut.push(place);
    if (!place.keep) return undefined;
    record = place.keep(record, around);
  }
  return record;
}

/** Screens the content of one file, or one row of a list of items. `read` gives the item's other files. */
export function screenFile(
  rule: Rule,
  file: string,
  content: unknown,
  read: ReadFile = () => undefined,
): Screened {
  const places = placesIn(rule, file);
  const leftOut: PrivatePlace[] = [];
  const value = places.length > 0 ? screenValue(content, places, { ...rule, read }, leftOut) : content;
  return { value, leftOut };
}

export interface ScreenedItem extends Pick<Screened, "leftOut"> {
  /** Why none of it may leave, if that is so. */
  withheld?: "restricted" | "deleted" | "transferred";
  /** The files from which something is left out, by name, with the content that may leave. */
  changed: Map<string, unknown>;
}

/** An item that was transferred may now be in a private project, so it counts as deleted. One that a rollback lost does not. */
export function screenItem(rule: Rule, kind: Kind, read: ReadFile, gone?: SyncMeta["gone"]): ScreenedItem {
  const changed = new Map<string, unknown>();
  let leftOut: PrivatePlace[] = [];
  for (const { file } of kind.parts.filter((part) => placesIn(rule, part.file).length > 0)) {
    const screened = screenFile(rule, file, read(file), read);
    if (screened.leftOut.length === 0) continue;
    if (screened.value === undefined && file === kind.files[0])
      return { withheld: "restricted", changed: new Map(), leftOut: screened.leftOut };
    changed.set(file, screened.value ?? null);
    leftOut = leftOut.concat(screened.leftOut);
  }
  if (!gone || gone.reason === "lost" || rule.givesDeleted) return { changed, leftOut };
  return {
    withheld: gone.reason === "transferred" ? gone.reason : "deleted",
    changed: new Map(),
    leftOut: [],
  };
}

/** Lays the files that `screenItem` changed over the stored ones. */
export function screenedReader({ changed }: ScreenedItem, read: ReadFile): ReadFile {
  return (file) => (changed.has(file) ? changed.get(file) : read(file));
}

/** Whether any of these places can be in a file, judged from its bytes. It spares parsing a list of many megabytes. */
export function mayHold(bytes: Buffer, places: readonly PrivatePlace[]): boolean {
  return places.some(({ field }) => {
    const key = Buffer.from(JSON.stringify(field));
    for (let at = bytes.indexOf(key); at >= 0; at = bytes.indexOf(key, at + 1)) {
      const after = bytes.toString("latin1", at + key.length, at + key.length + 10);
      if (!/^\s*:\s*(null|false|"")/.test(after)) return true;
    }
    return false;
  });
}
