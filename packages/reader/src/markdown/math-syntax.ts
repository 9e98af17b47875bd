// Finds the formulas in Markdown. Each becomes a token of the type "math", whose `content` is TeX and whose
// `markup` is what was typed. Plugins exist for this, but they take prices and shell variables for formulas.
import type { MarkdownIt, StateBlock, StateInline } from "markdown-it";

// Each pattern stops at the next opening mark, which keeps the search through a text linear.
const BACKTICKS = /\$`([^`]+)`\$/y;
/**
 * A price or a variable goes on after its "$", as in "$5-$10", "$A/${B}" and "$(CC)$(FLAGS)". "$n$th" is a formula.
 * It stays on one line, since a pasted log has dollars on many.
 */
const DOLLARS = /(?<![\w$])\$(?!\s)((?:[^$`\\\n]|\\.)+)(?<![\s"])\$(?=th\b|[^\w${(@#]|$)/y;
const DOUBLE_DOLLARS = /(?<![\w$])\$\$((?:[^$`\\]|\\[^])+)\$\$(?![\w${(])/y;
const PARENTHESES = /\\\(((?:[^\\\n]|\\[^()\n])+)\\\)/y;

const knowsBrackets = ({ env }: StateBlock | StateInline): boolean => env.hasMathBrackets === true;

/** In a sentence, "$$" may as well be the shell's process id or slang for money. */
const isProse = (tex: string): boolean => /^\s|\s$/.test(tex) && !/[\\^_=+]/.test(tex);

/** What stands between the dollars of "$10 or 5$". */
const TWO_PRICES = /^\d[^\\^_=+*/<>-]*\s[\d.,]+$/;

function inlineMath(state: StateInline, silent: boolean): boolean {
  const { src, pos, posMax } = state;
  const isBracket = src[pos] === "\\" && knowsBrackets(state);
  if (src[pos] !== "$" && !isBracket) return false;
  for (const pattern of isBracket ? [PARENTHESES] : [BACKTICKS, DOUBLE_DOLLARS, DOLLARS]) {
    pattern.lastIndex = pos;
    const [typed, tex = ""] = pattern.exec(src) ?? [];
    if (typed === undefined || pos + typed.length > posMax) continue;
    if (pattern === DOUBLE_DOLLARS && isProse(tex)) continue;
    if (pattern === DOLLARS && TWO_PRICES.test(tex)) continue;
    if (!silent) Object.assign(state.push("math", "", 0), { content: tex, markup: typed });
    state.pos += typed.length;
    return true;
  }
  return false;
}

/** A formula on lines of its own. It is found before the paragraphs are, since its lines may look like a list. */
function blockMath(state: StateBlock, first: number, end: number, silent: boolean): boolean {
  const startOf = (line: number): number => (state.bMarks[line] ?? 0) + (state.tShift[line] ?? 0);
  const indentOf = (line: number): number => (state.sCount[line] ?? 0) - state.blkIndent;
  const open = state.src.slice(startOf(first), startOf(first) + 2);
  const close = open === "$$" ? open : open === "\\[" && knowsBrackets(state) && "\\]";
  if (!close || indentOf(first) >= 4) return false;
  const lines: string[] = [];
  for (let line = first; line < end; line++) {
    const text = state.src.slice(startOf(line) + (line === first ? 2 : 0), state.eMarks[line]).trimEnd();
    // Only a mark that stands alone on its line opens a formula that may have empty lines.
    if (line > first && (text === "" ? lines[0] !== "" : indentOf(line) < 0)) return false;
    lines.push(text);
    const at = text.indexOf(close);
    if (at < 0 && !text.includes(open)) continue;
    const tex = lines.join("\n").slice(0, -2);
    if (at < 0 || at !== text.length - 2 || tex.trim() === "") return false;
    if (silent) return true;
    state.line = line + 1;
    const token = state.push("math", "", 0);
    Object.assign(token, { content: tex, markup: open + tex + close, map: [first, state.line] });
    return true;
  }
  return false;
}

export function mathSyntax(parser: MarkdownIt): void {
  parser.inline.ruler.before("escape", "math", inlineMath);
  parser.block.ruler.before("table", "math", blockMath, { alt: ["paragraph", "blockquote", "list"] });
}
