// Makes a text do nothing on its target: it mentions nobody, makes no back-link in another project, and runs no command.
//
// A space of no width breaks each mention, reference and command. Unlike a code span or a backslash, it works within
// HTML and next to any other markup. Code is left as it is, since no forge acts on it.
import { randomUUID } from "node:crypto";
import { tokensOf } from "./markdown.js";

const BREAK = "\u200b";
/** A last backslash belongs to the character that it escapes. */
const IN_ADDRESS = String.raw`[^\s<>"'()[\]|*\x60]+(?<!\\)`;
/** A forge looks for these after it has read escapes and entities. */
const AT = String.raw`(?:@|&#0*64;|&#x0*40;|&commat;)`;
const NUMBER_SIGN = String.raw`(?:[#!]|&#0*3[35];|&#x0*2[13];|&num;|&excl;)`;
const REFERENCE = new RegExp(
  [
    // A mention, and then another project's commit.
    String.raw`(?<![a-z\d])${AT}(?=[\w.&\\-])`,
    String.raw`${AT}(?=[\da-f]{7,64}(?![\w-]|\.\w))|(?<=/[\w.-]{1,100}\\?)${AT}(?=[\da-f]{7})`,
    // Another project's item, and then a group's epic.
    String.raw`(?<=(?:[a-z\d;]|/[\w.-]{0,100}[._-])\\?)${NUMBER_SIGN}(?=\d|&#)`,
    String.raw`&(?:amp;)?(?=\d+\b(?!;))`,
  ].join("|"),
  "gi",
);
const ACTIVE = new RegExp(
  [
    String.raw`(?<address>(?<![a-z\d])(?:https?://|www\.)${IN_ADDRESS}|(?<=\]\(\s?<?|\]:\s{1,20}<?|=["']?)[./]${IN_ADDRESS})`,
    String.raw`(?<command>^/(?=[a-z][\w-]*(?:\s|$)))`,
    REFERENCE.source,
  ].join("|"),
  "gim",
);
/** The part of an address before the number or hash of what could get a back-link. */
const BEFORE_NUMBER =
  /\/(?:issues?|pulls?|merge_requests|work_items|incident|discussions|epics|commits?)\/(?=[\da-f%])/gi;
const NONCE = `q${randomUUID().replaceAll("-", "")}`;
const PROBE = new RegExp(`${NONCE}x(\\d+)x`, "g");

export interface QuietTarget {
  /** The project's own address. Links to its own items may well make back-links. */
  webUrl: string;
  quietHost?: string | undefined;
}

interface Change {
  start: number;
  end: number;
  text: string;
  /** Within a block of HTML an address is no link but words, which may hold a mention. */
  inHtml: string;
  isCommand: boolean;
}

function quietAddress(address: string, { webUrl, quietHost }: QuietTarget): string {
  if (address.toLowerCase().startsWith(`${webUrl.toLowerCase()}/`) && !address.includes("/.."))
    return address;
  const url = URL.parse(address.replace(/^www\./i, "https://$&"), webUrl);
  const hostOf = ({ hostname }: URL): string => hostname.replace(/^www\.|\.$/g, "");
  if (!url || hostOf(url) !== hostOf(new URL(webUrl))) return address;
  // A browser drops this step from the path, but a forge no longer sees an item in it.
  const stepped = address.replace(BEFORE_NUMBER, "$&./");
  if (stepped === address || !quietHost) return stepped;
  return `https://${quietHost}${url.pathname}${url.search}${url.hash}`;
}

function changesIn(text: string, target: QuietTarget): Change[] {
  return [...text.matchAll(ACTIVE)].flatMap(({ 0: found, index, groups = {} }) => {
    const { address, command } = groups;
    const changed = address ? quietAddress(address, target) : command ? BREAK + found : found + BREAK;
    const isWords = address && !/=["']?$/.test(text.slice(Math.max(0, index - 2), index));
    const inHtml = isWords ? changed.replace(REFERENCE, `$&${BREAK}`) : changed;
    return changed === found && inHtml === found
      ? []
      : { start: index, end: index + found.length, text: changed, inHtml, isCommand: Boolean(command) };
  });
}

function applied(text: string, changes: readonly Change[]): string {
  const pieces = changes.map(
    ({ start, text: changed }, at) => text.slice(changes[at - 1]?.end ?? 0, start) + changed,
  );
  return pieces.join("") + text.slice(changes.at(-1)?.end ?? 0);
}

/** Where each line starts that an older GitLab takes for code. It knows only one kind of fence, and runs the commands in any other. */
function plainlyFencedLines(text: string): Set<number> {
  const starts = new Set<number>();
  let open: number[] | undefined;
  for (const { 0: line, index } of text.matchAll(/[^\n]+/g)) {
    if (open && line === "```") {
      for (const start of open) starts.add(start);
      open = undefined;
    } else if (open) open.push(index);
    else if (line.startsWith("```")) open = [];
  }
  return starts;
}

/** The parser gives no positions within a line, so each place gets a mark, which is then sought in the code and HTML that it finds. */
function fittedToMarkup(text: string, changes: readonly Change[]): Change[] {
  const marked = changes.map((change, at) => ({
    ...change,
    text: `${text.slice(change.start, change.end)}${NONCE}x${at}x`,
  }));
  const tokens = tokensOf(applied(text, marked));
  const within = (...types: string[]): Set<Change | undefined> =>
    new Set(
      tokens
        .filter(({ type }) => types.includes(type))
        .flatMap(({ content }) => [...content.matchAll(PROBE)].map(([, at]) => changes[Number(at)])),
    );
  // What continues a footnote is indented like code.
  const inCode = within("code_inline", "fence", ...(text.includes("[^") ? [] : ["code_block"]));
  const inHtml = within("html_block");
  const fenced = plainlyFencedLines(text);
  return changes
    .filter((change) => !inCode.has(change) || (change.isCommand && !fenced.has(change.start)))
    .map((change) => (inHtml.has(change) ? { ...change, text: change.inHtml } : change));
}

/** The text's lines must end in "\n" alone. */
export function quietText(text: string, target: QuietTarget): string {
  const changes = changesIn(text, target);
  const mayHaveMarkup = changes.length > 0 && /[`<\t]|~~~| {4}/.test(text);
  return applied(text, mayHaveMarkup ? fittedToMarkup(text, changes) : changes);
}

/** Not every forge knows code in a title. */
export function quietTitle(title: string, target: QuietTarget): string {
  return applied(
    title,
    changesIn(title, target).filter(({ isCommand }) => !isCommand),
  );
}
