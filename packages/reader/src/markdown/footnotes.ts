// The HTML for the tokens of markdown-it-footnote, which counts footnotes and the marks of each from 0.
import type { Token } from "markdown-it";
import type { Anchors } from "./anchors.js";

function numbersOf({ meta }: Token): { note: number; mark: number } {
  const { id, subId = 0 } = meta as { id: number; subId?: number };
  return { note: id + 1, mark: subId + 1 };
}

/** The small number in the text. A link cannot stand inside another. */
export function footnoteMark(token: Token, anchors: Anchors, isInLink: boolean): string {
  const { note, mark } = numbersOf(token);
  const link = `<a href="#${anchors.footnote(note)}" aria-label="Footnote ${note}">[${note}]</a>`;
  return `<sup id="${anchors.footnote(note, mark)}">${isInLink ? `[${note}]` : link}</sup>`;
}

export function footnoteStart(token: Token, anchors: Anchors): string {
  return `<li id="${anchors.footnote(numbersOf(token).note)}">`;
}

/** The arrow at a footnote's end, which leads back to one of its marks. */
export function wayBack(token: Token, anchors: Anchors): string {
  const { note, mark } = numbersOf(token);
  return ` <a href="#${anchors.footnote(note, mark)}" aria-label="Back to the text">&#8617;&#65038;</a>`;
}
