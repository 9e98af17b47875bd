// Changes one `[[mirror]]` in the text of a file, and leaves every other character where it is.
import { parseTOML, type AST } from "toml-eslint-parser";

type Value = string | number | boolean | readonly string[] | Keys;

/** Keys as they are written in the file. Undefined takes a key out. */
export interface Keys {
  [key: string]: Value | undefined;
}

/** `index` counts the file's mirrors from 0. */
export type Edit =
  | { action: "add"; keys: Keys }
  | { action: "change"; index: number; keys: Keys }
  | { action: "remove"; index: number };

interface Splice {
  start: number;
  end: number;
  text: string;
}

/** JSON's strings are TOML's too, but for the one control character that JSON leaves as it is. */
function valueText(value: Value): string {
  if (Array.isArray(value)) return `[${value.map(valueText).join(", ")}]`;
  if (typeof value === "object") return `{ ${keyLines(value as Keys).join(", ")} }`;
  return JSON.stringify(value).replaceAll("\x7f", "\\u007f");
}

function keyLines(keys: Keys): string[] {
  return Object.entries(keys).flatMap(([key, value]) =>
    value === undefined ? [] : `${key} = ${valueText(value)}`,
  );
}

function nameOf({ key }: AST.TOMLKeyValue): string {
  return key.keys.map((part) => (part.type === "TOMLBare" ? part.name : part.value)).join(".");
}

class Document {
  readonly #text: string;
  /** The text with each lone CR as LF, which the parser insists on. No position differs. */
  readonly #lines: string;
  readonly #newline: string;
  readonly #body: AST.TOMLTopLevelTable["body"];

  constructor(text: string) {
    this.#text = text;
    this.#lines = text.replace(/\r(?!\n)/g, "\n");
    this.#newline = /\r\n?|\n/.exec(text)?.[0] ?? "\n";
    this.#body = parseTOML(this.#lines, { tomlVersion: "1.1" }).body[0].body;
  }

  get hasInlineMirrors(): boolean {
    return this.#body.some((node) => node.type === "TOMLKeyValue" && nameOf(node) === "mirror");
  }

  add(keys: Keys): string {
    const endsInBlankLine = this.#lines === "" || /(^|\n)\s*\n$/.test(this.#lines.slice(-100));
    const lines = [...(endsInBlankLine ? [] : [""]), "[[mirror]]", ...keyLines(keys)];
    return this.#apply([this.#insertion(this.#text.length, lines)]);
  }

  change(index: number, keys: Keys): string {
    const pairs = this.#tablesOf(index)[0]?.body ?? [];
    const splices = pairs.flatMap((pair) => {
      if (!Object.hasOwn(keys, nameOf(pair))) return [];
      const value = keys[nameOf(pair)];
      const [start, end] = pair.value.range;
      return value === undefined ? this.#removal(pair.range) : { start, end, text: valueText(value) };
    });
    const present = new Set(pairs.map(nameOf));
    const added = keyLines(Object.fromEntries(Object.entries(keys).filter(([key]) => !present.has(key))));
    const last = pairs.at(-1);
    if (last && added.length > 0) {
      const indent = this.#text.slice(this.#lineStart(last.range[0]), last.range[0]);
      const lines = added.map((line) => indent + line);
      splices.push(this.#insertion(this.#lineEnd(last.range[1]), lines));
    }
    return this.#apply(splices);
  }

  /** Comments on lines of their own stay, since they may be about a neighbour, or be an entry that is turned off. */
  remove(index: number): string {
    const splices = this.#tablesOf(index).flatMap((table) => {
      const header = this.#removal(table.key.range);
      const pairs = table.body.map(({ range }) => this.#removal(range));
      // The blank line that set the table apart goes with it, unless the next lines still need it.
      const before = this.#lineStart(Math.max(0, header.start - 1));
      const after = (pairs.at(-1) ?? header).end;
      if (this.#isBlank(before, header.start) && this.#isBlank(after, this.#lineEnd(after)))
        header.start = before;
      return [header, ...pairs];
    });
    return this.#apply(splices);
  }

  /** The entry's own table, and then any below it, such as `[mirror.publish]`. */
  #tablesOf(index: number): AST.TOMLTable[] {
    return this.#body.filter(
      (node): node is AST.TOMLTable =>
        node.type === "TOMLTable" && node.resolvedKey[0] === "mirror" && node.resolvedKey[1] === index,
    );
  }

  #lineStart(position: number): number {
    return position === 0 ? 0 : this.#lines.lastIndexOf("\n", position - 1) + 1;
  }

  /** The position after the line's ending. */
  #lineEnd(position: number): number {
    return this.#lines.indexOf("\n", position) + 1 || this.#lines.length;
  }

  #isBlank(start: number, end: number): boolean {
    return this.#lines.slice(start, end).trim() === "";
  }

  #removal([start, end]: AST.Range): Splice {
    return { start: this.#lineStart(start), end: this.#lineEnd(end), text: "" };
  }

  #insertion(position: number, lines: string[]): Splice {
    const isInLine = position > 0 && this.#lines[position - 1] !== "\n";
    const text = [...(isInLine ? [""] : []), ...lines, ""].join(this.#newline);
    return { start: position, end: position, text };
  }

  /** From the end, so that the positions of the earlier ones stay true. */
  #apply(splices: Splice[]): string {
    return splices
      .toSorted((a, b) => b.start - a.start)
      .reduce((text, each) => text.slice(0, each.start) + each.text + text.slice(each.end), this.#text);
  }
}

/** Gives undefined if the mirrors are written as one inline list, which has no lines to add or take out. */
export function applyEdit(text: string, edit: Edit): string | undefined {
  const document = new Document(text);
  if (document.hasInlineMirrors) return undefined;
  if (edit.action === "add") return document.add(edit.keys);
  return edit.action === "change" ? document.change(edit.index, edit.keys) : document.remove(edit.index);
}
