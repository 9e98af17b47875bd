// How a forge package declares what in its JSON is private, or is a copy. `rule.ts` decides who may have each.
import type { Fields, ReadFile } from "../json.js";

/**
 * - `unsubmitted`: a review that its author has not sent.
 * - `secret`: a credential.
 * - `restricted`: what an anonymous visitor could not see, even if the project is public.
 * - `copy`: a text of another item, which may have been erased there, or be private.
 * - `draft`: a release that is not out yet.
 */
export type Privacy = "unsubmitted" | "secret" | "restricted" | "copy" | "draft";

/** What a place may look at besides its record. Files are as stored, with nothing left out. */
export interface Surroundings {
  /** Gives another file of the same item. */
  read: ReadFile;
  /** The layout's `accessFields` of the project's own file. */
  project: Fields;
  /** Whether a project's full name, or an address, is that of the mirrored project. */
  isOwn: (nameOrAddress: unknown) => boolean;
  /**
   * Whether an item of the mirrored project is kept back whole, by the name of its kind and its number. One that the
   * mirror lacks counts as kept back, since nothing says that it is public.
   */
  isKeptBack: (kind: string, number: number) => boolean;
}

/** One sort of JSON object that must not always leave the machine. It is found at any depth of a file. */
export interface PrivatePlace {
  privacy: Privacy;
  /** What a run counts it as, such as "internal note". A place that only repeats another has none. */
  noun?: string;
  /** The names of the files that can hold it. An item's own file also stands for its rows in lists. Default: all. */
  files?: readonly string[];
  /** An object is looked at only if this field is set, and is not false, 0 or an empty text. */
  field: string;
  /** It asks `isKeptBack`, so a change to one item can change what may leave of another. */
  namesItems?: true;
  /** Whether such an object is private. Default: always. */
  when?: (record: Fields, around: Surroundings) => boolean;
  /**
   * Gives what may stay of the object, which must not match the place again. Without this, the object is left out
   * whole. If it is an item's own file, so is the item.
   */
  keep?: (record: Fields, around: Surroundings) => Fields;
}

/** No option gives these out, so messages tell them from the rest. */
export const UNSUBMITTED_REVIEW = "unsubmitted review";

export function omit(record: Fields, ...names: string[]): Fields {
  return Object.fromEntries(Object.entries(record).filter(([name]) => !names.includes(name)));
}

export function pick(record: Fields, ...names: string[]): Fields {
  return Object.fromEntries(Object.entries(record).filter(([name]) => names.includes(name)));
}

/** A place of which only the field itself is left out. */
export function privateField(field: string, place: Omit<PrivatePlace, "field" | "keep">): PrivatePlace {
  return { ...place, field, keep: (record) => omit(record, field) };
}

/** For a forge that shows draft releases to those who can push, and marks them with `draft`. */
export const DRAFT_RELEASES: PrivatePlace = {
  privacy: "draft",
  noun: "draft release",
  files: ["releases.json"],
  field: "draft",
};
