import type { Quote } from "./quotes.js";

/** Why an item is in a briefing. */
export interface Reason {
  code: string;
  text: string;
  /** Since when, in milliseconds. */
  at: number;
  /** The file that proves it, relative to the mirror. Default: the one that the item's state comes from. */
  file?: string;
  /** In the cache, it is a position in the item's `ItemQuotes.cited`. */
  quote?: Quote | number;
}
