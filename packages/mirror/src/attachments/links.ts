// Finds the addresses in Markdown, whether in a link, in an HTML attribute or bare.
import { bareLink } from "./index-file.js";

const ADDRESS = /(?:https?:\/\/|(?<![\w/.:~-])\/)[^\s<>"`|[\]]{1,2000}/gi;
/** A fence may stand in a quote or a list. */
const FENCE = /^(?:[ \t>]|[-*+] |\d{1,9}[.)] ){0,40}(`{3,}(?=[^`]*$)|~{3,})(.*)/s;

/** An address in code is an example, and shows no file. A fence that is never closed is taken for a slip. */
function linesOutsideCode(text: string): string[] {
  const lines: string[] = [];
  let open: { fence: string; at: number } | undefined;
  for (const line of text.split("\n")) {
    const [, fence, language = ""] = FENCE.exec(line) ?? [];
    if (open && fence?.startsWith(open.fence) && language.trim() === "") {
      lines.length = open.at;
      open = undefined;
    } else {
      if (fence) open ??= { fence, at: lines.length };
      lines.push(line.replace(/`+[^`]*`+/g, " "));
    }
  }
  return lines;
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
  while (".,;:!*_~".includes(address[end - 1] ?? "/")) end--;
  return address.slice(0, end);
}

/** Absolute addresses and those that start with a slash, without query and fragment. */
export function linksIn(text: string): string[] {
  return linesOutsideCode(text).flatMap((line) =>
    Array.from(line.matchAll(ADDRESS), (match) => bareLink(trimEnd(match[0], line[match.index - 1]))),
  );
}
