import type { Todo } from "@x/format";
import type { ItemQuotes } from "../activity/activity.js";
import type { Reason } from "../activity/reason.js";
import type { Catalog } from "../cache/catalog.js";
import type { Facts } from "../facts/facts.js";
import type { Mirror } from "../source/mirror.js";
import type { Baseline, ChangeReason, Speaker } from "../read/changes.js";
import type { Section } from "./types.js";

/** All that the rules know of one mirror. */
export interface MirrorInput extends Pick<
  Catalog,
  "activities" | "activity" | "facts" | "reasons" | "quotes" | "seenMaintainers" | "seenColleagues"
> {
  mirror: Mirror;
  listed: boolean;
  todos: readonly Todo[];
  /** What `changed` is measured from. */
  baseline: Baseline;
  /** What is unread. It differs from `baseline` if the user asked for a span of time. */
  unread: Baseline;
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
  speakers: readonly Speaker[];
  /** What the mirror could not get of it. */
  unknown: readonly string[];
  /** Whether it changed, or its reason arose, since the user last looked. */
  fresh: boolean;
  /** The last time that a person wrote or pushed. */
  activeMs: number;
  /** -Infinity keeps it out of Up next. */
  score: number;
}

/** Stands in for the requests of an item in the backlog. Thousands can be there, and few are ever shown. */
export const OLD_REQUESTS: PlacedItem["reasons"] = [{ code: "old", text: "", at: 1 }];

/** Gives the item with its real reasons in place of `OLD_REQUESTS`. */
export function withReasons(placed: PlacedItem): PlacedItem {
  const { input, row, reasons, others } = placed;
  const isStandIn = (reason: Reason): boolean => reason === OLD_REQUESTS[0];
  if (typeof row !== "number" || ![...reasons, ...others].some(isStandIn)) return placed;
  const requests = input.reasons(row).requests?.filter(({ to, bot }) => !bot && input.mirror.me.includes(to));
  const real = (list: readonly Reason[]): readonly Reason[] =>
    list.flatMap((each) => (isStandIn(each) ? (requests ?? []) : each));
  return { ...placed, reasons: real(reasons) as PlacedItem["reasons"], others: real(others) };
}

export function factsOfPlaced({ input, row }: PlacedItem): Facts {
  return typeof row === "number" ? input.facts(row) : row;
}

export function quotesOfPlaced({ input, row }: PlacedItem): ItemQuotes {
  return typeof row === "number" ? input.quotes(row) : { cited: [] };
}

export interface Classification {
  placedItems: PlacedItem[];
  /** For each item that is folded away, the bots behind it, and its position in the catalog if it has one. */
  folded: { bots: string[]; row?: number }[];
}
