import type { Listing, Page } from "../forge.js";
import { guardChain } from "../paging/guard.js";
import { endsRun } from "./pool.js";
import type { Run } from "./run.js";

/** Reads a listing to its end, from a saved cursor or from the top. `at` is the server's time of each page. */
export async function* walk(
  run: Run,
  listing: Listing,
  saved: string | undefined,
): AsyncGenerator<Page & { at: number }> {
  const guard = guardChain(listing.name);
  let page = await listing.read(saved).catch((error: unknown) => {
    // A cursor can expire while it lies in a checkpoint.
    if (saved === undefined || endsRun(run, error) || !isRefusal(error)) throw error;
    return listing.read(undefined);
  });
  for (let pages = 1, records = 0; ; pages++) {
    const at = run.connection.now();
    const entries = page.items ?? page.hints ?? [];
    guard(
      entries.map(({ id }) => id),
      page.next,
    );
    await run.identity.admit(page.items ?? []);
    records += entries.length;
    run.manifest.pages_completed++;
    run.emit({ type: "page", listing: listing.name, pages, records, done: page.next === undefined });
    yield { ...page, at };
    if (page.next === undefined) return;
    page = await listing.read(page.next);
  }
}

/** An outage is no reason to throw away the pages that were read. */
function isRefusal(error: unknown): boolean {
  return !(error instanceof Error && "transient" in error && error.transient === true);
}
