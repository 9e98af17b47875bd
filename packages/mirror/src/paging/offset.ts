// Numbered pages are offsets. When a row leaves the part already read, all others move up, and the
// next page skips one. So each page is cut to overlap the one before, and must prove that it does.

export const PAGE_SIZE = 100;

export interface PageRange {
  page: number;
  perPage: number;
}

/** Where a walk stands. It is plain JSON, for checkpoints. */
export interface OffsetPosition extends PageRange {
  /** The sort time of the last row read, and the rows that share it. Absent after a short page. */
  tail?: { time: number; ids: number[] };
}

/** A row's place in a list that is sorted newest first. */
export interface Place {
  id: number;
  time: number;
}

/** The page that holds row `offset` and reaches farthest beyond it. */
function rangeAround(offset: number, maxSize: number): PageRange {
  let best = { page: 1, perPage: maxSize };
  for (let perPage = maxSize; perPage >= maxSize / 2 && offset > 0; perPage--) {
    const page = Math.floor(offset / perPage) + 1;
    if (page * perPage > best.page * best.perPage) best = { page, perPage };
  }
  return best;
}

export function positionAfter({ page, perPage }: PageRange, places: readonly Place[]): OffsetPosition {
  const last = places.at(-1);
  // A short page means that the server filters rows or caps the size, and then offsets prove nothing.
  if (!last || places.length < perPage) return { page, perPage };
  const ids = places.filter(({ time }) => time === last.time).map(({ id }) => id);
  return { page, perPage, tail: { time: last.time, ids } };
}

/** Reads on from `position`, stepping back as far as it takes to skip no row. Rows may repeat. */
export async function readOffsetPage<Result extends { places: readonly Place[]; more: boolean }>(
  position: OffsetPosition | undefined,
  read: (range: PageRange) => Promise<Result>,
  maxSize = PAGE_SIZE,
): Promise<{ result: Result; next: OffsetPosition | undefined }> {
  const tail = position?.tail;
  const end = position ? position.page * position.perPage : 0;
  for (let offset = end - 1; ; offset -= Math.ceil(maxSize / 2)) {
    const range =
      position && !tail
        ? { page: position.page + 1, perPage: position.perPage }
        : rangeAround(offset, maxSize);
    const result = await read(range);
    const { places, more } = result;
    const joins =
      !tail ||
      range.page === 1 ||
      (more && places.length < range.perPage) ||
      places.some(({ id, time }) => time > tail.time || (time === tail.time && tail.ids.includes(id)));
    if (joins) return { result, next: more ? positionAfter(range, places) : undefined };
  }
}
