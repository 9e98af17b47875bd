// Picks the sentence of a text that says the most.
import { ownLines, sentencesOf, withoutCode } from "./prose.js";

const COMMAND = /^(?:\/[a-z][\w-]*(?: |$)|r\?(?: |$)|@?[\w-]{0,40}(?:bors|bot|timer)(?:\[bot\])?:? )/i;
const HASH = /\b(?=[a-f]*\d)[\da-f]{7,64}\b/g;
/** Images, badges, addresses, tags, hashes, mentions and the numbers of items. */
const NOT_WORDS = new RegExp(
  `!\\[[^\\][]*\\]|https?://\\S+|<[^<>]*>|${HASH.source}|@[\\w./-]+|[#!]\\d+|(?<!\\w):[\\w+-]+:`,
  "g",
);
/** What templates, tools and manners put around the point. */
const FORMULA =
  /^\W*(?:(?:no response|n\/a|none|cc|fyi|ping|hi|hello|hey)(?: all| there| everyone| folks| team)?|(?:fix(?:es|ed)?|close[sd]?|resolve[sd]?|refs?|see|related(?: to)?|part of|follow[- ]?up (?:to|of)|in(?: commit)?)(?: issue)?)\W*$|^\W*(?:signed-off-by|co-authored-by|change-id|release notes?):/i;
const COURTESY =
  /^\W*(?:(?:hi|hello|hey|many)\W+)?(?:thanks|thank you|thx)\b(?![^]*(?:\b(?:but|however)\b|[?？]$))/i;
const MANNERS =
  /\b(?:thank you|(?:many )?thanks|thx|ty)\b(?: (?:a lot|again|all|everyone|so much|very much))?(?: for (?:the|your) \w+)?|\b(?:same here|me too|great|cool|nice|cheers)\b|:?\+1\b|\p{Extended_Pictographic}/giu;
const MANNERS_CHARS = 100;

export function isOnlyThanks(sentence: string): boolean {
  return COURTESY.test(sentence);
}

/** Its writer calls it a trifle. */
export function isNit(text: string): boolean {
  return /^\W{0,4}(?:(?:micro|tiny|small|style)[- ]?)?(?:nit(?:pick)?|typo|minor)s?\b/i.test(text);
}

/** It only has the checks run again, which answers nobody. */
export function isOnlyRerun(text: string): boolean {
  return /^(?:\/(?:retest|rerun|test|ok-to-test)|@?bors:? (?:try|retry))\b[^\n]*$/i.test(text.trim());
}

/** Whether a comment is no more than thanks, a "+1" or an emoji, so that there is nothing to answer. */
export function isOnlyManners(text: string): boolean {
  if (text.length > MANNERS_CHARS) return false;
  const words = text.replace(/@[\w./-]+/g, "");
  const rest = words.replace(MANNERS, "");
  return rest !== words && !/[\p{L}\p{N}?？]/u.test(rest);
}

export function isQuestion(sentence: string): boolean {
  return /[?？]$/.test(withoutCode(sentence));
}

export function asksSomething(text: string): boolean {
  return sentencesOf(text).some(isQuestion);
}

/** Whether a comment does nothing but give orders to bots. */
export function isOnlyCommands(text: string): boolean {
  if (!COMMAND.test(text.trimStart())) return false;
  return ownLines(text).every((line) => line === "" || COMMAND.test(line));
}

/** It only announces a list, a log or a quotation. */
export function isLeadIn(sentence: string): boolean {
  return /[:：][*_]*$/.test(sentence);
}

function wordsOf(sentence: string): string {
  return sentence.replace(NOT_WORDS, " ").trim();
}

/** Whether it has words of its own, and is no heading, badge, hash or order to a bot. */
function saysSomething(sentence: string): boolean {
  const words = wordsOf(sentence);
  return (
    /\p{L}/u.test(words) &&
    !isLeadIn(sentence) &&
    !FORMULA.test(words.replaceAll("_", " ")) &&
    !COMMAND.test(sentence)
  );
}

/** A bare "Done." or "cc @name" says little without its neighbour. */
export function isTerse(sentence: string): boolean {
  return !/\w\W+\w|\P{ASCII}{4}/u.test(wordsOf(sentence));
}

/** A hash in full takes a third of a line, and tells no more than its start. */
export function withShortHashes(text: string): string {
  return text.replace(/(?<![/\w])[\da-f]{40}(?![/\w])/g, (hash) => hash.slice(0, 7));
}

/**
 * The first sentence that says something, or a later question if `seeksQuestion`. Thanks count only if there is
 * nothing else. It is empty if no sentence says anything.
 */
export function gistOf(sentences: readonly string[], seeksQuestion: boolean): string {
  const meant = sentences.filter(saysSomething);
  const plain = meant.filter((sentence) => !isOnlyThanks(sentence));
  const choice = plain.length > 0 ? plain : meant;
  const at = Math.max(0, seeksQuestion ? choice.findIndex(isQuestion) : 0);
  const own = choice[at] ?? "";
  if (!isTerse(own)) return own;
  return choice.slice(at + 1 < choice.length ? at : Math.max(0, at - 1), at + 2).join(" ");
}

/** For a comment without a sentence of its own: the first line of its code, after any words that lead to it. */
function codeGistOf(sentences: readonly string[], text: string): string {
  const [, language, line = ""] = /^[ \t]*(?:`{3,}|~{3,})(\w*).*\n\s*(.*)/m.exec(text) ?? [];
  const code = line.replaceAll("`", "").trim();
  if (language === "suggestion") return code ? `Suggests \`${code}\`` : "Suggests removing these lines";
  return code && [sentences.find(isLeadIn), `\`${code}\``].filter(Boolean).join(" ");
}

/** A comment that is no more than "+1", "ping" or "/close" means just that. */
function onlyWordsOf([only = "", ...others]: readonly string[]): string {
  return others.length === 0 && !isLeadIn(only) && /[^\s\p{P}]/u.test(wordsOf(only)) ? only : "";
}

/** `textOf` gives the whole comment, which is needed only if none of its sentences says anything. */
export function commentGistOf(sentences: readonly string[], textOf: () => string): string {
  return gistOf(sentences, true) || codeGistOf(sentences, textOf()) || onlyWordsOf(sentences);
}
