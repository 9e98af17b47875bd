// Whom a comment speaks to, as far as its own text tells.
import type { Entry } from "@x/format";
import { loginOf } from "../entries.js";
import { mentionsInLine, ownLines, withoutCode } from "./prose.js";

/** A shorter quotation, such as "Thanks", could be from anybody. */
const LEAST_QUOTED_CHARS = 12;
/** Enough of a quotation to find its source, even if the rest was shortened. */
const COMPARED_CHARS = 60;
/** These bound the work on a long conversation. People quote what they have just read. */
const MOST_QUOTATIONS = 10;
const MOST_SOURCES = 100;
const SEARCHED_CHARS = 10_000;
/** A shorter login, such as "al", is too often a plain word. */
const LEAST_NAME_CHARS = 4;

/** A quotation is copied from the page, so it has lost the marks of its source. */
function bareWords(text: string): string {
  return text
    .replace(/\]\([^\s)]*\)/g, "")
    .replace(/[^\p{L}\p{N}]+/gu, "")
    .toLowerCase();
}

export interface Addressees {
  /** Those whose words it quotes, and those whom it names without an "@". */
  named: Set<string>;
  /** Whether it opens by turning to somebody, with a mention or a quotation of their words. */
  isDirected: boolean;
}

/** Gives the function that reads a comment of this conversation. `speech` begins with the description. */
export function addresseesIn(speech: readonly Pick<Entry, "author" | "body">[]): (at: number) => Addressees {
  const logins = new Set(speech.map(loginOf).filter(({ length }) => length >= LEAST_NAME_CHARS));
  const words: (string | undefined)[] = [];
  const textAt = (at: number): string => speech[at]?.body.slice(0, SEARCHED_CHARS) ?? "";
  const wordsAt = (at: number): string => (words[at] ??= bareWords(textAt(at).replace(/^[ \t]*>.*/gm, "")));
  const sourceOf = (quotation: string, before: number): string | undefined => {
    const sought = bareWords(quotation).slice(0, COMPARED_CHARS);
    if (sought.length < LEAST_QUOTED_CHARS) return undefined;
    for (let at = before - 1; at >= Math.max(0, before - MOST_SOURCES); at--) {
      const source = speech[at];
      if (source && wordsAt(at).includes(sought)) return loginOf(source);
    }
    return undefined;
  };
  return (at) => {
    const text = textAt(at);
    // A quotation within a quotation is only context.
    const quotations = (text.match(/^[ \t]*>(?![ \t]*>).*/gm) ?? []).slice(0, MOST_QUOTATIONS);
    const quoted = quotations.flatMap((quotation) => sourceOf(quotation, at) ?? []);
    const lines = ownLines(text).filter(Boolean);
    const prose = withoutCode(lines.join("\n")).toLowerCase();
    const names = (prose.match(/(?<![\w@/.-])[\w-]+(?![\w/-]|\.\w)/g) ?? []).filter((word) =>
      logins.has(word),
    );
    const opening = /^(?:(?:hi|hey|hello|thanks|thank you)\W+)?@\S+/i.exec(lines[0] ?? "")?.[0] ?? "";
    return {
      named: new Set([...quoted, ...names, ...mentionsInLine(opening)]),
      isDirected: opening !== "" || (quoted.length > 0 && text.trimStart().startsWith(">")),
    };
  };
}
