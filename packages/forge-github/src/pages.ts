import { linkedPage, nextLink, nextPage, type Response } from "@x/forge-http";
import { collectPages, expectRows, inPagesThatFit, pagesAhead, type CollectionPage } from "@x/mirror";

const PAGE_NUMBER = /(?<=[?&]page=)\d+/;

/** Where a list goes on after this page of `rowCount` rows. */
export function pagesAfter(response: Response, rowCount: number): Omit<CollectionPage, "rows"> {
  const { headers } = response;
  const url = new URL(response.url);
  // Without a `Link` there is no next cursor, and the old one would give this page again.
  url.searchParams.delete("after");
  // GitHub's own link names the repository by its id, which is safe from a rename. A gateway's may lead elsewhere.
  const [root] = url.href.split(/\/repos(?:itories)?\//);
  const link = nextLink(headers);
  const next = link?.startsWith(`${root}/repositories/`) ? link : nextPage({ url, headers }, rowCount);
  const numberOf = (target = ""): number => Number(PAGE_NUMBER.exec(target)?.[0]);
  const numbers = pagesAhead(numberOf(next), numberOf(linkedPage(response, "last")));
  return {
    next,
    ahead: next === undefined ? [] : numbers.map((page) => next.replace(PAGE_NUMBER, String(page))),
    isGuess: !headers.link,
  };
}

/** Every row of a list whose path may have a query. */
export function readWholeList(path: string, get: (target: string) => Promise<Response>): Promise<unknown[]> {
  return inPagesThatFit((perPage) =>
    collectPages(path, async (target = `${path}${path.includes("?") ? "&" : "?"}per_page=${perPage}`) => {
      const response = await get(target);
      const rows = expectRows(response.data, path);
      return { rows, ...pagesAfter(response, rows.length) };
    }),
  );
}
