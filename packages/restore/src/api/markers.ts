// Each restored text has a hidden marker in its first line, by which it is found after a lost answer or a lost ledger.
import { sha256Of, type Manifest } from "@x/format";

const MARKER = /^> [^\n]{0,1000}?<!-- forge-sync (\w{12}) (\d{1,9})(c?e?) (\S{1,100})(?: (\d{1,10}))? -->/;

/** What the first run chose, and every later one must keep to. */
export interface Choices {
  hasCode: boolean;
  everything: boolean;
}

export interface Marker {
  id: string;
  choices: Choices;
  reviewOffset: number;
  /** Of an item: the number that it was meant to get. */
  number: number | undefined;
}

export function shortHash(text: string): string {
  return sha256Of(text).slice(0, 12);
}

/** The markers of one mirror. A text may hold those of an earlier restore too, further down. */
export class Markers {
  readonly #mirror: string;

  /** Every copy of a mirror has the same markers, and so has a new mirror of the same project. */
  constructor({ project, identity }: Manifest) {
    this.#mirror = shortHash(
      project ? `${project.id} ${Date.parse(project.created_at)}` : identity.toLowerCase(),
    );
  }

  write({ id, choices, reviewOffset, number }: Marker): string {
    const letters = `${choices.hasCode ? "c" : ""}${choices.everything ? "e" : ""}`;
    return `<!-- forge-sync ${this.#mirror} ${reviewOffset}${letters} ${id}${number === undefined ? "" : ` ${number}`} -->`;
  }

  /** Undefined if the text is not from this mirror. */
  read(text: string): Marker | undefined {
    const [, mirror, offset, letters = "", id = "", number] = MARKER.exec(text) ?? [];
    if (mirror !== this.#mirror) return undefined;
    const choices = { hasCode: letters.includes("c"), everything: letters.includes("e") };
    return {
      id,
      choices,
      reviewOffset: Number(offset),
      number: number === undefined ? undefined : Number(number),
    };
  }
}
