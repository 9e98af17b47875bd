import { statusOf } from "@x/forge-http";
import { PAGE_SIZE } from "@x/mirror";

const SMALL_PAGE_SIZE = 20;

/** GitHub gives up on a page that is too heavy with a 502 or a 504, and may manage a smaller one. */
export async function inPagesThatFit<T>(read: (perPage: number) => Promise<T>): Promise<T> {
  try {
    return await read(PAGE_SIZE);
  } catch (error) {
    if (statusOf(error) !== 502 && statusOf(error) !== 504) throw error;
    return read(SMALL_PAGE_SIZE);
  }
}
