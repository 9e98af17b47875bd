import { codeOf } from "../errors.js";

export const PAGE_SIZE = 100;
const SMALLEST_PAGE_SIZE = 5;
const SHRINK_FACTOR = 5;

function mayBeTooHeavy(error: unknown): boolean {
  const { status = 0 } = (error ?? {}) as { status?: number };
  return status >= 500 || status === 408 || codeOf(error) === "ERR_TIMEOUT";
}

/** A server that times out or answers 5xx may manage a smaller page, so this asks for 100 rows, then 20, then 5. */
export async function inPagesThatFit<T>(
  read: (perPage: number) => Promise<T>,
  perPage = PAGE_SIZE,
): Promise<T> {
  try {
    return await read(perPage);
  } catch (error) {
    if (perPage <= SMALLEST_PAGE_SIZE || !mayBeTooHeavy(error)) throw error;
    return inPagesThatFit(read, Math.max(SMALLEST_PAGE_SIZE, Math.floor(perPage / SHRINK_FACTOR)));
  }
}
