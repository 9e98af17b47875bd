// An item that a list showed as open, and whose own routes then answer 404, was most likely deleted in between.
// But a gateway can also refuse all that is below one number, and only the next listing tells the two apart.
import { bundlePath } from "@x/format";
import type { Listed, Stored } from "../forge.js";
import type { Context } from "./context.js";
import { noteGap } from "./top-level.js";
import { rowGapOf } from "./walk.js";

/** Call it when `item` has been marked as gone. `stored` is its bundle from before that. */
export function doubtDeletion(context: Context, item: Listed, stored: Stored): void {
  const listing = context.connection.list("open").find(({ kinds }) => kinds?.includes(item.kind));
  if (!item.open || !listing) return;
  context.due.note("open items", "", 0);
  if (stored.meta?.gone)
    noteGap(context, rowGapOf(listing), `The forge lists ${bundlePath(item)}, but answers 404 for it.`);
}
