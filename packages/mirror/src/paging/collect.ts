import { codeOf, isRecord } from "@x/format";
import { blankRow } from "../answers.js";
import { endsRun, IncompletePart } from "../parts.js";
import { guardChain } from "./guard.js";

const MAX_PAGES = 2000;
const PAGES_AHEAD = 8;

export interface CollectionPage {
  rows: unknown[];
  next: string | undefined;
  /** The cursors that are likely to follow, which are read side by side. Only `next` decides what counts. */
  ahead?: readonly string[] | undefined;
  /** The server did not name `next`. If that page only repeats this one, the server does not page at all. */
  isGuess?: boolean | undefined;
}

/** The page numbers for `ahead`, given the next and the last. */
export function pagesAhead(next: number, last: number): number[] {
  return Array.from({ length: Math.min(PAGES_AHEAD, last - next + 1) }, (_, at) => next + at);
}

function isPresent(row: unknown): boolean {
  return row !== null;
}

function identify(row: unknown): unknown {
  return (isRecord(row) ? row.id : undefined) ?? JSON.stringify(row);
}

/**
 * Reads every page of one of an item's collections. Only the lack of a next page ends it. After a blank row or a
 * failure on a later page, it throws an `IncompletePart` with the rows that did arrive.
 */
export async function collectPages(
  name: string,
  read: (cursor: string | undefined) => Promise<CollectionPage>,
): Promise<unknown[]> {
  const guard = guardChain(name, MAX_PAGES);
  const all: unknown[][] = [];
  const started = new Map<string | undefined, Promise<CollectionPage>>();
  let cursor: string | undefined;
  let guessedAfter: string | undefined;
  try {
    do {
      const { rows, next, ahead = [], isGuess }: CollectionPage = await (started.get(cursor) ?? read(cursor));
      if (guessedAfter !== undefined && guessedAfter === rows.map(identify).join()) break;
      guessedAfter = isGuess ? rows.map(identify).join() : undefined;
      if (next !== undefined) guard(rows.map(identify), next);
      all.push(rows);
      for (const later of ahead.filter((each) => !started.has(each))) {
        started.set(later, read(later));
        // A failure counts when the walk gets to that page.
        started.get(later)?.catch(() => undefined);
      }
      cursor = next;
    } while (cursor !== undefined);
  } catch (error) {
    // The rows of a list that goes round in a loop are not worth keeping.
    const isPartial =
      all.length > 0 && error instanceof Error && !endsRun(error) && codeOf(error) !== "ERR_LIMIT";
    throw isPartial ? new IncompletePart(error, all.flat().filter(isPresent)) : error;
  } finally {
    await Promise.allSettled(started.values());
  }
  const rows = all.flat();
  if (rows.every(isPresent)) return rows;
  throw new IncompletePart(blankRow(name), rows.filter(isPresent));
}
