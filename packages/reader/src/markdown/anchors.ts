// The ids of headings, footnotes and named places in strangers' texts. One page shows many texts.
import type { Token } from "markdown-it";
import { attributeOf, splitTags, type Tag } from "./raw-html.js";

/** None of the page's own ids begins so. */
const PREFIX = "user-content-";

/** The forges differ in what they make of a heading's spaces and punctuation, so only letters and digits count. */
function keyOf(name: string): string {
  return name.toLowerCase().replace(/[^\p{L}\p{N}]+/gu, "");
}

function keyOfFragment(fragment: string): string {
  // Unlike decodeURIComponent, this takes a stray "%" as it is.
  const name = new URLSearchParams(`name=${fragment}`).get("name") ?? "";
  return keyOf(name.replace(/^user-content-/, ""));
}

/** The id of the first heading on a page that a forge's address, after its "#", can mean. */
export function headingId(fragment: string): string {
  return PREFIX + keyOfFragment(fragment);
}

/** Counts a name's uses, and numbers all but the first as the forges do: "plan", "plan-1", "plan-2". */
function numbered(uses: Map<string, number>, name: string, separator: string): string {
  const count = uses.get(name) ?? 0;
  uses.set(name, count + 1);
  return count === 0 ? name : `${name}${separator}${count}`;
}

/** Gives out each id of a page once. */
export class PageIds {
  readonly #uses = new Map<string, number>();

  claim(key: string): string {
    return PREFIX + numbered(this.#uses, key, "-");
  }
}

/** The name that an author gave to a place in HTML, or the words of a heading that is written so. */
function nameIn(parts: readonly (Tag | string)[], at: number): string | undefined {
  const [tag, next] = [parts[at], parts[at + 1]];
  if (typeof tag !== "object" || tag.isEnd || !/^(?:a|h[1-6])$/.test(tag.name)) return undefined;
  const words = tag.name !== "a" && typeof next === "string" ? next : undefined;
  return attributeOf(tag, "id") ?? attributeOf(tag, "name") ?? words;
}

/** The places in one text. They are found before it is rendered, since a link may come before its heading. */
export class Anchors {
  readonly #page: PageIds;
  readonly #uses = new Map<string, number>();
  readonly #byKey = new Map<string, string>();
  readonly #byToken = new Map<Token, (string | undefined)[]>();
  #footnotes: string | undefined;

  constructor(tokens: readonly Token[], page: PageIds) {
    this.#page = page;
    this.#find(tokens);
  }

  /** The id of a heading, or of one of the parts that `splitTags` makes of a piece of HTML. */
  idOf(token: Token, part = 0): string | undefined {
    return this.#byToken.get(token)?.[part];
  }

  /** The id that a link to "#fragment" means, if that place is in this text. */
  target(fragment: string): string | undefined {
    return this.#byKey.get(keyOfFragment(fragment));
  }

  /** The id of a footnote, or of one of the marks that lead to it. No heading's id has a dot. */
  footnote(number: number, mark?: number): string {
    this.#footnotes ??= this.#page.claim("fn.");
    return `${this.#footnotes}.${number}${mark === undefined ? "" : `.${mark}`}`;
  }

  #find(tokens: readonly Token[]): void {
    for (const [at, token] of tokens.entries()) {
      if (token.type === "inline") this.#find(token.children ?? []);
      else if (token.type === "heading_open") {
        const words = tokens[at + 1]?.children?.filter(
          ({ type }) => type !== "html_inline" && type !== "image",
        );
        this.#byToken.set(token, [this.#claim(words?.map(({ content }) => content).join(""))]);
      } else if (token.type.startsWith("html_")) {
        const parts = [...splitTags(token.content)];
        this.#byToken.set(
          token,
          parts.map((_, part) => this.#claim(nameIn(parts, part))),
        );
      }
    }
  }

  #claim(name = ""): string | undefined {
    const key = keyOf(name);
    if (key === "") return undefined;
    const [id, ownKey] = [this.#page.claim(key), numbered(this.#uses, key, "")];
    if (!this.#byKey.has(ownKey)) this.#byKey.set(ownKey, id);
    return id;
  }
}
