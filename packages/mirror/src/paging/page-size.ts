import { codeOf } from "@x/format";
import { endsRun, IncompletePart } from "../parts.js";

export const PAGE_SIZE = 100;
const SMALLEST_PAGE_SIZE = 5;
const SHRINK_FACTOR = 5;

function mayBeTooHeavy(error: unknown): boolean {
  const cause = error instanceof IncompletePart ? error.cause : error;
  const { status = 0, cut = false } = (cause ?? {}) as { status?: number; cut?: boolean };
  return (
    status >= 500 || status === 408 || cut || ["ERR_TIMEOUT", "ERR_BAD_BODY"].includes(codeOf(cause) ?? "")
  );
}

function rowCountOf(error: unknown): number {
  return error instanceof IncompletePart && Array.isArray(error.content) ? error.content.length : 0;
}

/** A server that times out, cuts its answer or gives a 5xx may manage a smaller page, so this asks for 100 rows, then 20, then 5. */
export async function inPagesThatFit<T>(
  read: (perPage: number) => Promise<T>,
  perPage = PAGE_SIZE,
): Promise<T> {
  try {
    return await read(perPage);
  } catch (error) {
    if (perPage <= SMALLEST_PAGE_SIZE || !mayBeTooHeavy(error)) throw error;
    const smaller = Math.max(SMALLEST_PAGE_SIZE, Math.floor(perPage / SHRINK_FACTOR));
    return inPagesThatFit(read, smaller).catch((later: unknown) => {
      throw !endsRun(later) && rowCountOf(error) > rowCountOf(later) ? error : later;
    });
  }
}
