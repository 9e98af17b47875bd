// What a browser does not show of the HTML in a text.
import type { Span } from "./spans.js";

// A comment or a tag that never ends takes the rest, as in a browser. That also keeps the search linear.
const COMMENT = String.raw`<!--(?:-?>|[^]*?(?:--!?>|$))`;
/** A browser takes a declaration, a processing instruction and CDATA for a comment that ends at the first ">". */
const BOGUS_COMMENT = String.raw`<(?:[!?]|/(?![a-z]))[^>]*>?`;
const TAG_START = String.raw`</?[a-z][^\s/>]*`;
/** Layout, and where a link or a picture leads. A value with a space in it would be words. */
const HARMLESS =
  /^(?:open|(?:href|src)=(["']?)\S*\1|(?:width|height|colspan|rowspan|start|align)=(["']?)(?:\d+(?:px|%)?|left|right|center)\2|alt="(?:image)?")$/i;

/** `html` is a block of HTML, or one tag. */
export function hiddenInHtml(html: string): Span[] {
  const markup = new RegExp(`${COMMENT}|${BOGUS_COMMENT}|(${TAG_START})`, "gi");
  const attribute = /[\s/]*([^\s/>][^\s/>=]*(?:\s*=\s*(?:"[^"]*"?|'[^']*'?|[^\s>]*))?)/y;
  const spans: Span[] = [];
  for (let found; (found = markup.exec(html));) {
    if (found[1] === undefined) {
      spans.push([found.index, markup.lastIndex]);
      continue;
    }
    attribute.lastIndex = markup.lastIndex;
    let previous: Span | undefined;
    for (let text; (text = attribute.exec(html)?.[1]) !== undefined;) {
      const end = (markup.lastIndex = attribute.lastIndex);
      if (HARMLESS.test(text)) previous = undefined;
      else if (previous) previous[1] = end;
      else spans.push((previous = [end - text.length, end]));
    }
  }
  return spans;
}

/** Whether a text has an element whose content is code. GitHub shows a script or a style as it was typed. */
export function hasCodeElement(html: string): boolean {
  return /<(?:pre|code|tt|samp|kbd|script|style)[\s>]/i.test(html);
}
