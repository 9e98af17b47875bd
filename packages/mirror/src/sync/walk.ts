import { field } from "@x/format";
import type { Listing, Page } from "../forge.js";
import { guardChain } from "../paging/guard.js";
import { endsRun, isTransient } from "../parts.js";
import type { Context } from "./context.js";
import { noteGap } from "./top-level.js";

/** The manifest's name for the gap of a listing that could not show some item. */
export function rowGapOf({ name, intervalMs }: Listing): string {
  // A periodic look at the newest rows can share its name with the whole listing, and must not clear that one's gap.
  return `a ${intervalMs ? "recent " : ""}row of ${name}`;
}

/** Reads a listing to its end, from a saved cursor or from the top. `at` is the server's time of each page. */
export async function* walk(
  context: Context,
  listing: Listing,
  saved: string | undefined,
): AsyncGenerator<Page & { at: number }> {
  const guard = guardChain(listing.name);
  let page = await listing.read(saved).catch((error: unknown) => {
    // A cursor can expire while it lies in a checkpoint, but an outage is no reason to start again.
    if (saved === undefined || context.signal.aborted || endsRun(error) || isTransient(error)) throw error;
    return listing.read(undefined);
  });
  let isWhole = saved === undefined;
  for (let pages = 1, records = 0; ; pages++) {
    const at = context.connection.usage().now;
    const early = page.early?.flatMap(({ content }) => content);
    const entries = page.items ?? page.hints ?? early ?? [];
    guard(
      entries.map((entry) => field(entry, "id")),
      page.next,
    );
    await (early ? context.identity.verify() : context.identity.verifyByRows(page.items ?? []));
    records += entries.length;
    if (page.gap) isWhole = false;
    if (page.gap ?? (isWhole && page.next === undefined)) noteGap(context, rowGapOf(listing), page.gap);
    context.manifest.note({ pages: (context.manifest.outcome.pages ?? 0) + 1 });
    context.emit({ type: "page", listing: listing.name, pages, records, done: page.next === undefined });
    yield { ...page, at };
    if (page.next === undefined) return;
    page = await listing.read(page.next);
  }
}
