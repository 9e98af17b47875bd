// Numbered pages are offsets. When a row leaves the part already read, all others move up, and the
// next page skips one. So each page is chosen to overlap the one before, and the overlap is checked.
import { field, textField } from "@x/format";
import { inPagesThatFit, PAGE_SIZE } from "./page-size.js";

export interface PageRange {
  page: number;
  perPage: number;
}

/** The page that was read last. It is plain JSON, for checkpoints. */
export interface OffsetPosition extends PageRange {
  /** The sort time of the last row read, and the rows that share it. Absent after a short page. */
  tail?: { time: number; ids: number[] };
  /** Set once the server has failed at larger pages, so that each later page does not wait for that again. */
  maxSize?: number;
}

/** What a row is sorted by, in a list that has the newest first. */
export interface SortKey {
  id: number;
  time: number;
}

export interface OffsetPage {
  sortKeys: readonly SortKey[];
  /** Whether a further page may exist. */
  more: boolean;
}

/** `timeField` is the one that the list is sorted by, such as "created_at". */
export function sortKeysOf(rows: readonly unknown[], timeField: string): SortKey[] {
  return rows.map((row) => ({
    id: Number(field(row, "id")),
    time: Date.parse(textField(row, timeField) ?? ""),
  }));
}

/** The page that holds row `offset` and reaches farthest beyond it. */
function rangeAround(offset: number, maxSize: number): PageRange {
  let best = { page: 1, perPage: maxSize };
  const consider = (perPage: number): void => {
    const page = Math.floor(offset / perPage) + 1;
    if (page * perPage > best.page * best.perPage) best = { page, perPage };
  };
  for (let perPage = maxSize; perPage >= maxSize / 2; perPage--) consider(perPage);
  return best;
}

export function positionAfter({ page, perPage }: PageRange, sortKeys: readonly SortKey[]): OffsetPosition {
  const last = sortKeys.at(-1);
  // A short page means that the server filters rows or caps the size, and then an overlap cannot be checked.
  if (!last || sortKeys.length < perPage) return { page, perPage };
  const ids = sortKeys.filter(({ time }) => time === last.time).map(({ id }) => id);
  return { page, perPage, tail: { time: last.time, ids } };
}

async function readOverlapping<Result extends OffsetPage>(
  position: OffsetPosition | undefined,
  read: (range: PageRange) => Promise<Result>,
  maxSize: number,
): Promise<[PageRange, Result]> {
  const { page = 0, perPage = maxSize, tail } = position ?? {};
  const end = page * perPage;
  if (!tail) {
    const size = Math.min(perPage, maxSize);
    const range = { page: Math.floor(end / size) + 1, perPage: size };
    return [range, await read(range)];
  }
  const isSeen = ({ id, time }: SortKey): boolean =>
    time > tail.time || (time === tail.time && tail.ids.includes(id));
  for (let offset = end - 1; ; offset -= Math.ceil(maxSize / 2)) {
    const range = rangeAround(offset, maxSize);
    // With tiny pages, every size can end at this very row. The next page is then read first, and
    // counts if this one still ends with a row that we have seen.
    const following = { ...range, page: range.page + 1 };
    const ahead =
      range.page * range.perPage === end && offset === end - 1 ? await read(following) : undefined;
    const result = await read(range);
    const { sortKeys, more } = result;
    const last = sortKeys.at(-1);
    if (ahead && last && isSeen(last)) return [following, ahead];
    const overlaps = range.page === 1 || (more && sortKeys.length < range.perPage) || sortKeys.some(isSeen);
    if (overlaps) return [range, result];
  }
}

/**
 * Reads on from `position`, stepping back as far as it takes to skip no row. Rows may repeat. After a
 * timeout or a 5xx it goes on in smaller pages. `maxSize` is the most rows that the server puts on a page.
 */
export function readOffsetPage<Result extends OffsetPage>(
  position: OffsetPosition | undefined,
  read: (range: PageRange) => Promise<Result>,
  maxSize = PAGE_SIZE,
): Promise<{ result: Result; next: OffsetPosition | undefined }> {
  return inPagesThatFit(async (size) => {
    const [range, result] = await readOverlapping(position, read, size);
    const next = { ...positionAfter(range, result.sortKeys), ...(size < maxSize && { maxSize: size }) };
    return { result, next: result.more ? next : undefined };
  }, position?.maxSize ?? maxSize);
}
