import { MirrorError } from "../errors.js";
import { isRecord } from "../format/json.js";

/** Filtering can empty a page, and a busy list can repeat one, but not this many in a row. */
const MAX_BARREN_PAGES = 100;
const MAX_PAGES = 50_000;
const MAX_COLLECTION_PAGES = 2000;

/** Gives a function to call with each page of one chain. It throws once the chain plainly has no end. */
export function guardChain(
  name: string,
  maxPages = MAX_PAGES,
): (ids: readonly unknown[], next: string | undefined) => void {
  const cursors = new Set<string>();
  const seen = new Set<unknown>();
  let barren = 0;
  return (ids, next) => {
    if (next === undefined) return;
    const known = seen.size;
    for (const id of ids) seen.add(id);
    barren = seen.size > known ? 0 : barren + 1;
    if (cursors.has(next) || barren > MAX_BARREN_PAGES) {
      throw new MirrorError("ERR_LIMIT", `The pages of ${name} go round in a loop.`, {
        hint: "Check --api-url, and any proxy in front of the forge.",
      });
    }
    if (cursors.add(next).size >= maxPages) {
      throw new MirrorError("ERR_LIMIT", `${name} has more than the limit of ${maxPages} pages.`);
    }
  };
}

function identify(row: unknown): unknown {
  return (isRecord(row) ? row.id : undefined) ?? JSON.stringify(row);
}

/** Reads every page of one of an item's collections. Only the lack of a next page ends it. */
export async function collectPages(
  name: string,
  read: (cursor: string | undefined) => Promise<{ rows: unknown[]; next: string | undefined }>,
): Promise<unknown[]> {
  const guard = guardChain(name, MAX_COLLECTION_PAGES);
  const all: unknown[][] = [];
  let cursor: string | undefined;
  do {
    const { rows, next } = await read(cursor);
    if (next !== undefined) guard(rows.map(identify), next);
    all.push(rows);
    cursor = next;
  } while (cursor !== undefined);
  return all.flat();
}

/** Requires the array that a paged endpoint answers with. */
export function expectRows(body: unknown, source: string): unknown[] {
  if (Array.isArray(body)) return body;
  throw new MirrorError("ERR_BAD_RESPONSE", `${source} did not answer with a list.`, {
    hint: "Check --api-url, and any proxy in front of the forge.",
  });
}
