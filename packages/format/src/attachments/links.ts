// Finds the addresses in Markdown, whether in a link, in an HTML attribute or bare.
import { bareLink } from "./index-file.js";

/** Gitea's editor writes the address of a pasted file without a first slash. */
const ADDRESS = /(?:https?:\/\/|(?<![\w/.:~-])\/|(?<=\]\(|=["'])attachments\/)[^\s<>"`|[\]]{1,2000}/gi;
/** A fence may stand in a quote or a list. */
const FENCE = /^(?:[ \t>]|[-*+] |\d{1,9}[.)] ){0,40}(`{3,}(?=[^`]*$)|~{3,})(.*)/s;

const CODE_SPAN = /(`+[^`]*`+)/;

/** Changes each piece of a line that is not code. A fence that is never closed is taken for a slip. */
export function replaceProse(text: string, change: (prose: string) => string): string {
  const lines = text.split("\n");
  const isCode = new Array<boolean>(lines.length);
  let open: { fence: string; at: number } | undefined;
  for (const [at, line] of lines.entries()) {
    const [, fence, language = ""] = FENCE.exec(line) ?? [];
    if (open && fence?.startsWith(open.fence) && language.trim() === "") {
      isCode.fill(true, open.at, at + 1);
      open = undefined;
    } else if (fence) open ??= { fence, at };
  }
  const changeLine = (line: string): string =>
    line
      .split(CODE_SPAN)
      .map((piece, at) => (at % 2 ? piece : change(piece)))
      .join("");
  return lines.map((line, at) => (isCode[at] ? line : changeLine(line))).join("\n");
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

/**
 * Changes absolute addresses, those that start with a slash, and those of uploads. One in code is an example, and stays. `change` also gets
 * the few characters before the address, and may give undefined to leave it.
 */
export function replaceLinks(
  text: string,
  change: (address: string, before: string) => string | undefined,
): string {
  return replaceProse(text, (prose) =>
    prose.replace(ADDRESS, (match: string, index: number) => {
      const address = trimEnd(match, prose[index - 1]);
      return (
        (change(address, prose.slice(Math.max(0, index - 4), index)) ?? address) + match.slice(address.length)
      );
    }),
  );
}

/** The same addresses, without query and fragment. */
export function linksIn(text: string): string[] {
  const links: string[] = [];
  replaceLinks(text, (address) => void links.push(bareLink(address)));
  return links;
}
