import type { Entry } from "@x/format";
import { isByBot, loginOf } from "../entries.js";
import { DAY_MS } from "../words.js";
import type { Reason } from "./reason.js";

/** Most pressing first. */
export const REQUEST_CODES = [
  "review_requested",
  "pushed_since_review",
  "mentioned",
  "assigned",
  "unresolved_thread",
  "replied",
] as const;

/** Who has let a request lie for two weeks rarely returns to it. */
export const WAITS_MS = 14 * DAY_MS;

/** Something that waits for one person or team. */
export interface PendingRequest extends Reason {
  code: (typeof REQUEST_CODES)[number];
  /** In lower case. */
  to: string;
  /** Who made it, in lower case. Where the mirror does not say, the item's author is assumed. */
  by: string;
  bot?: true;
  /** It stands in a thread on code, so words elsewhere do not answer it. */
  inThread?: true;
}

export function madeBy(entry: { author: Entry["author"] }): Pick<PendingRequest, "by" | "bot"> {
  return { by: loginOf(entry), ...(isByBot(entry) && { bot: true }) };
}
