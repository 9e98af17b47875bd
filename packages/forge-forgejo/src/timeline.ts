import { collectPages, inPagesThatFit, loose } from "@x/mirror";
import type { Api } from "./api.js";

/** How far to look for an entry that is known to exist, or to have existed a moment ago. */
const MAX_EMPTY_PAGES = 10;

export interface KnownEntries {
  /** These take up places on the pages, and are then left out. */
  codeCommentIds: readonly number[];
  /** These must appear. */
  commentIds: readonly number[];
}

export function idsOf(rows: unknown): number[] {
  return loose.records(rows).map(({ id }) => Number(id));
}

/**
 * The server cuts a timeline into pages, and only then takes out code comments and the references that we may
 * not see. So no short page marks the end, and an empty one does only if nothing that we know explains it.
 */
export async function fetchTimeline(api: Api, itemPath: string, known: KnownEntries): Promise<unknown[]> {
  const path = `${itemPath}/timeline`;
  function readAll(perPage: number): Promise<unknown[]> {
    let [lastId, emptyPages] = [0, 0];
    return collectPages(path, async (cursor = "1") => {
      const { rows } = await api.page(path, { page: Number(cursor), perPage });
      lastId = Math.max(lastId, ...idsOf(rows));
      emptyPages = rows.length > 0 ? 0 : emptyPages + 1;
      const later = (ids: readonly number[]): number => ids.filter((id) => id > lastId).length;
      const goesOn =
        later(known.codeCommentIds) >= emptyPages * perPage ||
        (later(known.commentIds) > 0 && emptyPages <= MAX_EMPTY_PAGES);
      return { rows, next: goesOn ? String(Number(cursor) + 1) : undefined, isGuess: rows.length > 0 };
    });
  }
  return inPagesThatFit(readAll, await api.pageSize());
}
