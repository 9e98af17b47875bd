// Finds what a person said in a Markdown text, as opposed to what they pasted or quoted.
import { loginKey } from "../source/mirror.js";

// Not in an e-mail address or a longer word. A team is "@organisation/team".
const MENTION = /(?<![\w@])@([a-z\d_][\w.-]{0,254}(?:\/[\w.-]{1,255})*)/gi;
const CODE_OR_ADDRESS = /``[^`]+``|`[^`]+`|https?:\/\/[!-~]+/g;
const FENCE = /^\s*(`{3,}(?=[^`]*$)|~{3,})/;

const CODE_OR_COMMENT = /``[^`]+``|`[^`\n]+`|<!--(?:(?!<!--)[^])*?-->/g;

function withoutHtmlComments(text: string): string {
  return text.includes("<!--")
    ? text.replace(CODE_OR_COMMENT, (found) => (found.startsWith("`") ? found : " "))
    : text;
}

/** A text's lines, with those of code blocks and quotations made empty. */
export function ownLines(text: string): string[] {
  let fence: string | undefined;
  return text.split("\n").map((line) => {
    const mark = FENCE.exec(line)?.[1];
    if (fence !== undefined) fence = mark?.startsWith(fence) ? undefined : fence;
    else if (mark !== undefined) fence = mark;
    else if (!/^\s*>/.test(line)) return line.trim();
    return "";
  });
}

export function withoutCode(line: string): string {
  return line.replace(CODE_OR_ADDRESS, " ");
}

/** The logins and teams that a line calls on, in lower case. */
export function mentionsInLine(line: string): string[] {
  if (!line.includes("@")) return [];
  return Array.from(withoutCode(line).matchAll(MENTION), ([mention]) =>
    loginKey(mention.replace(/(?<![.-])[.-]+$/, "")),
  );
}

export function mentionsIn(text: string): string[] {
  return text.includes("@") ? ownLines(withoutHtmlComments(text)).flatMap(mentionsInLine) : [];
}

// Headings, the bold headings and tick boxes of templates, tables, rules, images, HTML, and notes of what was removed.
const LAYOUT = /^(#{1,6} |\*\*[^*]+\*\*:?$|[-*] \[[ x]\]|\||[-=*_]{3,}$|!\[|<\/?[a-z]|⟨[a-z ]+⟩$)/i;
const LIST_MARK = /^([-*+]|\d{1,3}[.)]) /;
// Not after an abbreviation such as "e.g.", or an ellipsis.
const SENTENCE_END = /(?<=[.!?])(?<!\.[a-z]\.|\b(?:vs|cf|etc)\.|\.\.) +|(?<=[。！？])/i;

/** A text's own sentences. A line that starts in lower case continues the one before it. */
export function sentencesOf(text: string, visible = withoutHtmlComments): string[] {
  const paragraphs: string[][] = [];
  let isOpen = false;
  for (const line of ownLines(visible(text))) {
    const isProse = line !== "" && (!LAYOUT.test(line) || line.includes("@"));
    if (isProse && isOpen && /^[a-z]/.test(line)) paragraphs.at(-1)?.push(line);
    else if (isProse) paragraphs.push([line.replace(LIST_MARK, "")]);
    isOpen = isProse;
  }
  return paragraphs.flatMap((lines) => lines.join(" ").replace(/\s+/g, " ").split(SENTENCE_END));
}
