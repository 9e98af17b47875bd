// Cuts a query into its pieces. Code is often pasted into one, so a parenthesis within a word is text.

export type Token =
  | { type: "(" | ")" | "-" }
  | { type: "text"; text: string }
  | { type: "qualifier"; text: string; name: string; values: string[] };

const QUOTED = `["“”„][^"“”„]*["“”]?`;
const PLAIN = `[^\\s"“”„]`;
const OPENING = /\s*(?:(\()|(-)(?=[^\s)-]))?/y;
// Two colons are part of a name in code, as in "state::Open", and two slashes are part of an address.
const PIECE = new RegExp(`([a-z][a-z-]*):(?!:|//)((?:${QUOTED}|${PLAIN})*)|${QUOTED}\\*?|${PLAIN}+`, "iy");
const VALUE = new RegExp(`${QUOTED}|[^,]+`, "g");

/** How many of the parentheses at the end of a piece were not opened within it. */
function closingCount(piece: string): number {
  const bare = piece.replace(new RegExp(QUOTED, "g"), "x");
  let atEnd = 0;
  while (bare.at(-1 - atEnd) === ")") atEnd++;
  return Math.max(0, Math.min(atEnd, bare.split(")").length - bare.split("(").length));
}

export function tokensOf(query: string): Token[] {
  const tokens: Token[] = [];
  let depth = 0;
  for (let at = 0; at < query.length;) {
    OPENING.lastIndex = at;
    const [passed = "", parenthesis, minus] = OPENING.exec(query) ?? [];
    // A minus right after a quote or a parenthesis is a hyphen, as in "thread"-safe.
    const isHyphen = passed === "-" && /[^(]/.test(query.charAt(at - 1));
    at += passed.length;
    if (parenthesis) depth++;
    if (parenthesis ?? minus) {
      if (!isHyphen) tokens.push({ type: parenthesis ? "(" : "-" });
      continue;
    }
    PIECE.lastIndex = at;
    const [piece = "", name] = PIECE.exec(query) ?? [];
    at += piece.length;
    const closing = Math.min(depth, closingCount(piece));
    const text = piece.slice(0, piece.length - closing);
    if (name !== undefined) {
      const values = (text.slice(name.length + 1).match(VALUE) ?? []).map((each) =>
        each.replace(/["“”„]/g, ""),
      );
      tokens.push({ type: "qualifier", text, name: name.toLowerCase(), values });
    } else if (text) tokens.push({ type: "text", text });
    for (let count = 0; count < closing; count++, depth--) tokens.push({ type: ")" });
  }
  return tokens;
}
