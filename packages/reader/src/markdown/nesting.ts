// Keeps a text's elements properly nested. A stray closing tag could otherwise end an element of the page
// around the text, and let a stranger's words pass for the page's own or for another person's.

/** Elements that are allowed only directly inside one of these. */
const PARENTS = new Map([
  ["li", ["ul", "ol"]],
  ["dt", ["dl"]],
  ["dd", ["dl"]],
  ["summary", ["details"]],
  ["thead", ["table"]],
  ["tbody", ["table"]],
  ["tr", ["table", "thead", "tbody"]],
  ["th", ["tr"]],
  ["td", ["tr"]],
]);
const TABLE_FRAME = new Set(["table", "thead", "tbody", "tr"]);
const TABLE_PARTS = new Set([...TABLE_FRAME, "th", "td"]);
const MAX_DEPTH = 100;

interface Element {
  name: string;
  end: string;
  /** Whether the author wrote it as a tag. Markdown's own elements always come in pairs. */
  isRaw: boolean;
  /** Its closing tag came too early, inside a paragraph or list that had not ended. */
  isDue?: boolean;
}

/** Each method gives the HTML to write next. */
export class Nesting {
  readonly #open: Element[] = [];

  isInside(name: string): boolean {
    return this.#open.some((element) => element.name === name);
  }

  open(name: string, start: string, end: string): string {
    this.#open.push({ name, end, isRaw: false });
    return start;
  }

  /** Ends the innermost of Markdown's elements, with every tag that was left open in it. */
  close(): string {
    let html = this.#closeFrom(this.#innermostOwn());
    while (this.#open.at(-1)?.isDue) html += this.#closeFrom(this.#open.length - 1);
    return html;
  }

  /** A tag that may not stand here is left out. */
  openRaw(name: string, start: string, end: string): string {
    if (this.#open.length >= MAX_DEPTH) return "";
    const parents = PARENTS.get(name);
    let before = "";
    if (parents) {
      const parent = this.#open.findLastIndex((element) => parents.includes(element.name));
      if (parent <= this.#innermostOwn()) return "";
      before = this.#closeFrom(parent + 1);
    }
    const isTablePart = parents !== undefined && TABLE_PARTS.has(name);
    if (!isTablePart && this.#isBetweenCells()) return before;
    this.#open.push({ name, end, isRaw: true });
    return before + start;
  }

  closeRaw(name: string): string {
    const at = this.#open.findLastIndex((element) => element.isRaw && element.name === name);
    if (at > this.#innermostOwn()) return this.#closeFrom(at);
    const element = this.#open[at];
    if (element) element.isDue = true;
    return "";
  }

  closeAll(): string {
    return this.#closeFrom(0);
  }

  /** A browser moves what stands there out of the table, and closes it at a time of its own choosing. */
  #isBetweenCells(): boolean {
    return TABLE_FRAME.has(this.#open.findLast(({ name }) => TABLE_PARTS.has(name))?.name ?? "");
  }

  #innermostOwn(): number {
    return this.#open.findLastIndex(({ isRaw }) => !isRaw);
  }

  #closeFrom(at: number): string {
    let html = "";
    while (this.#open.length > Math.max(at, 0)) html += this.#open.pop()?.end ?? "";
    return html;
  }
}
