import type { Todo } from "@x/mirror/read";
import type { ItemQuotes } from "../activity/activity.js";
import type { Reason } from "../activity/reason.js";
import type { Catalog } from "../cache/catalog.js";
import type { Facts } from "../source/listing.js";
import type { Mirror } from "../source/mirror.js";
import type { Baseline, ChangeReason } from "./changes.js";
import type { Section } from "./types.js";

/** All that the rules know of one mirror. */
export interface MirrorInput extends Pick<
  Catalog,
  "activities" | "facts" | "reasons" | "quotes" | "mergers"
> {
  mirror: Mirror;
  listed: boolean;
  todos: readonly Todo[];
  baseline: Baseline;
}

/** An item with its section. */
export interface PlacedItem {
  input: MirrorInput;
  kind: string;
  /** 0 if it has none. */
  number: number;
  /** Its position in the catalog; or its facts, if the mirror does not have it. */
  row: number | Facts;
  section: Section;
  /** Those of its section. */
  reasons: readonly [Reason, ...Reason[]];
  /** Those that would have put it into a later one. */
  others: readonly Reason[];
  changes: readonly ChangeReason[];
  /** What the mirror could not get of it. */
  unknown: readonly string[];
  /** Whether it changed, or its reason arose, since the user last looked. */
  fresh: boolean;
  /** The last time that a person wrote or pushed. */
  activeMs: number;
  /** -Infinity keeps it out of Up next. */
  score: number;
}

export function factsOfPlaced({ input, row }: PlacedItem): Facts {
  return typeof row === "number" ? input.facts(row) : row;
}

export function quotesOfPlaced({ input, row }: PlacedItem): ItemQuotes {
  return typeof row === "number" ? input.quotes(row) : { cited: [] };
}

export interface Classification {
  placedItems: PlacedItem[];
  /** For each item that is folded away, the bots behind it. */
  folded: string[][];
}
