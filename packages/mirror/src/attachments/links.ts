// Finds the addresses in Markdown, whether in a link, in an HTML attribute or bare.
import { bareLink } from "./index-file.js";

const ADDRESS = /(?<![\w/.:~-])(?:https?:\/\/|\/)[^\s<>"`[\]]{1,2000}/gi;
const FENCE = /^[ \t>]*(`{3,}(?=[^`]*$)|~{3,})/;

/** An address in code is an example, and shows no file. */
function* linesOutsideCode(text: string): Generator<string> {
  let openFence: string | undefined;
  for (const line of text.split("\n")) {
    const fence = FENCE.exec(line)?.[1];
    if (openFence !== undefined) {
      if (fence?.startsWith(openFence)) openFence = undefined;
    } else if (fence !== undefined) openFence = fence;
    else yield line.replace(/`+[^`]*`+/g, " ");
  }
}

/** Cuts off what follows an address without a space: the bracket or quote around it, and a sentence's end. */
function trimEnd(address: string, before: string | undefined): string {
  let [end, depth] = [0, 0];
  for (; end < address.length; end++) {
    const character = address[end];
    if (character === "(") depth++;
    if ((character === ")" && --depth < 0) || (character === "'" && before === "'"))
      return address.slice(0, end);
  }
  while (".,;:!*_~|".includes(address[end - 1] ?? "/")) end--;
  return address.slice(0, end);
}

/** Absolute addresses and those that start with a slash, without query and fragment. */
export function linksIn(text: string): string[] {
  return [...linesOutsideCode(text)].flatMap((line) =>
    Array.from(line.matchAll(ADDRESS), (match) => bareLink(trimEnd(match[0], line[match.index - 1]))),
  );
}
