import { isClosed, tokensOf } from "./markdown.js";

/** A fence is opened anew in the next part, unless it is absurdly long. */
const LONGEST_FENCE = 40;

/** At a line's end if one is near the middle, or else at a space. */
function middleOf(text: string): number {
  const middle = text.length >> 1;
  const near = ["\n", " "].map((sign) => text.lastIndexOf(sign, middle) + 1).find((at) => at > middle >> 1);
  return near ?? middle + Number(/[\udc00-\udfff]/.test(text.charAt(middle)));
}

/** Halves a text until each part fits. Code that is cut in two stays code. */
export function split(text: string, fits: (part: string) => boolean): string[] {
  if (fits(text)) return [text];
  const at = middleOf(text);
  const [first, second] = [text.slice(0, at), text.slice(at)];
  const last = tokensOf(first).at(-1);
  const isOpen =
    last?.type === "fence" && !isClosed(last) && last.markup.length + last.info.length <= LONGEST_FENCE;
  const halves = isOpen
    ? [`${first.replace(/\n$/, "")}\n${last.markup}`, `${last.markup}${last.info}\n${second}`]
    : [first, second];
  return halves.flatMap((half) => split(half, fits));
}
