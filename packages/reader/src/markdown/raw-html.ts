// The HTML that people write in Markdown. No tag is passed on: a known one is written anew without its
// attributes, and any other is shown as the text that it is, like the "<u8>" of "Vec<u8>".

export const words = (text: string): Set<string> => new Set(text.split(" "));

export const PAIRED_TAGS = words(
  "b blockquote code dd del details dl dt em h1 h2 h3 h4 h5 h6 i ins kbd li mark ol p pre q s samp " +
    "strike strong sub summary sup table tbody td th thead tr tt ul var",
);
export const SINGLE_TAGS = words("br hr");
/** These only lay out or wrap their content, which is kept. */
export const IGNORED_TAGS = words("center div font picture small source span tfoot u");

export interface Tag {
  name: string;
  isEnd: boolean;
  source: string;
}

// A comment that never ends takes the rest, as in a browser. That also keeps the search linear.
const COMMENT_OR_TAG = /<!--[^]*?(?:-->|$)|<(\/?)([a-z][a-z\d]*)(?:[\s/][^<>]*)?>/gi;

/** Splits HTML into tags and the text between them. Comments are left out, as on the forge. */
export function* splitTags(html: string): Generator<Tag | string> {
  let from = 0;
  for (const { 0: source, 1: slash, 2: name, index } of html.matchAll(COMMENT_OR_TAG)) {
    yield html.slice(from, index);
    if (name !== undefined) yield { name: name.toLowerCase(), isEnd: slash === "/", source };
    else if (!source.endsWith("-->")) yield source;
    from = index + source.length;
  }
  yield html.slice(from);
}

export function attributeOf({ source }: Tag, name: string): string | undefined {
  const match = new RegExp(String.raw`\s${name}\s*=\s*(?:"([^"]*)"|'([^']*)'|([^\s>]+))`, "i").exec(source);
  return (match?.[1] ?? match?.[2] ?? match?.[3])?.replaceAll("&amp;", "&");
}
