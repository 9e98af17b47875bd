import { linkTarget, nextLink, statusOf, type Response } from "@x/forge-http";
import { PAGE_SIZE, pagesAhead } from "@x/mirror";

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

const PAGE_NUMBER = /(?<=[?&]page=)\d+/;

/** The links of the pages to come, where they are numbered and the last is known. */
export function linksAhead(headers: Response["headers"]): string[] {
  const [next = "", last = ""] = [nextLink(headers), linkTarget(headers, "last")];
  const numberOf = (link: string): number => Number(PAGE_NUMBER.exec(link)?.[0]);
  return pagesAhead(numberOf(next), numberOf(last)).map((page) => next.replace(PAGE_NUMBER, String(page)));
}
