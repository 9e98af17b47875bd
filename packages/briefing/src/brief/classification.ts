import type { Todo } from "@x/mirror/read";
import type { Reason } from "../activity/reason.js";
import type { Catalog } from "../cache/catalog.js";
import type { Facts } from "../source/listing.js";
import type { Mirror } from "../source/mirror.js";
import type { Baseline, ChangeReason } from "./changes.js";
import type { Section } from "./types.js";

/** All that the rules know of one mirror. */
export interface MirrorInput extends Pick<Catalog, "activities" | "facts" | "mergers"> {
  mirror: Mirror;
  listed: boolean;
  todos: readonly Todo[];
  baseline: Baseline;
}

export interface PlacedItem {
  mirror: Mirror;
  /** Its `number` is 0 if it has none. */
  item: { kind: string; number: number };
  facts: () => Facts;
  section: Section;
  /** Those of its section. */
  reasons: readonly [Reason, ...Reason[]];
  /** Those that would have put it into a later one. */
  others: readonly Reason[];
  changes: readonly ChangeReason[];
  /** Whether it changed, or its reason arose, since the user last looked. */
  fresh: boolean;
}

export interface Classification {
  placedItems: PlacedItem[];
  /** For each item that is folded away, the bots behind it. */
  folded: string[][];
}
