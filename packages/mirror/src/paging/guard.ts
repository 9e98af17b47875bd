import { MirrorError } from "@x/format";

/** Filtering can empty a page, and a busy list can repeat one, but not this many in a row. */
const MAX_PAGES_WITHOUT_NEWS = 100;
const MAX_PAGES = 50_000;

/** Gives a function to call with each page of one chain. It throws once the chain plainly has no end. */
export function guardChain(
  name: string,
  maxPages = MAX_PAGES,
): (ids: readonly unknown[], next: string | undefined) => void {
  const cursors = new Set<string>();
  const seen = new Set<unknown>();
  let withoutNews = 0;
  return (ids, next) => {
    if (next === undefined) return;
    const known = seen.size;
    for (const id of ids) seen.add(id);
    withoutNews = seen.size > known ? 0 : withoutNews + 1;
    if (cursors.has(next) || withoutNews > MAX_PAGES_WITHOUT_NEWS) {
      throw new MirrorError("ERR_LIMIT", `The pages of ${name} go round in a loop.`, {
        hint: "Check --api-url, and any proxy in front of the forge.",
      });
    }
    if (cursors.add(next).size >= maxPages) {
      throw new MirrorError("ERR_LIMIT", `${name} has more than the limit of ${maxPages} pages.`);
    }
  };
}
