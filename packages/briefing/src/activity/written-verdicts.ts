// Reads approvals and objections that people write as words, such as "ACK 1a2b3c4" or "/hold".
// A false "ready" does more harm than a missed one, so an approval must be unmistakable.
import { isSpeech, type Entry } from "@x/format";
import { DEFAULT_CONVENTIONS, type Conventions } from "../conventions.js";
import { isByBot } from "../entries.js";
import type { MirroredItem } from "../source/item.js";
import { sentencesOf, withoutCode } from "./prose.js";

interface WrittenVerdict {
  /** The last two take back their author's earlier approval or objection, as "/hold cancel" does. */
  type: "approval" | "objection" | "approval_withdrawn" | "objection_withdrawn";
  sentence: string;
  /** The commit that an approval names, perhaps shortened. */
  sha?: string;
}

/** By the entry that holds them, oldest first. */
export type WrittenVerdicts = Map<Entry, WrittenVerdict[]>;

const oneOf = (words: string): string => `(?:${words.replaceAll(" ", "|")})`;

const COMMIT_LINK = /https?:\/\/[!-~]{1,300}?\/(?:commits?|changes|files)\/([\da-f]{7,64})\b[!-~]*/g;
const HASH_AFTER = /^[\s:@([]*(?:(?:commit|for|on|at|of) )?([\da-f]{7,64})\b/i;
const CLAUSE_BREAK = /[,;:(&—–]| - /;
/** What may stand before an approval in its clause, as in "Light code review ACK". */
const QUALIFIERS = new Set(
  "re code review tested untested light lightly this it changes all overall still also otherwise and but so now ok okay thanks".split(
    " ",
  ),
);
/** What may follow one, so that "ACK packets get lost" is none. */
const ENDING = new RegExp(
  `^\\s*(?:$|[^\\p{L}\\p{N}\\s?'’-]|- |${oneOf("to from for thanks thank now too again overall with mod modulo but except apart aside other otherwise")}\\b)`,
  "iu",
);
/** These approve of the idea or of something yet to come, but not of the code. */
const NOT_OF_CODE = new RegExp(`\\b${oneOf("concept conceptual approach")}[ -]$`, "i");
const CONDITION = new RegExp(`\\b${oneOf("once if when after until")}\\b`, "i");
/** These speak of a verdict without giving it. */
const INDIRECT = new RegExp(
  `(?:\\b${oneOf("not no never cannot will would before previous earlier your their his her the")}|n['’]t|['’]ll)\\b(?: \\S+){0,2} $`,
  "i",
);
const WITHDRAWN_BEFORE = /\b(?:withdraw|retract|revok|lift|remov)\w*(?: \S+){0,2} $|\/(?:un|remove-)$/i;
const WITHDRAWN_AFTER = /^ (?:cancel|withdrawn|retracted)\b/i;

const patterns = new WeakMap<readonly string[], RegExp>();

/** A command such as "/hold" is also found in "/unhold" and "/remove-hold". */
function patternOf(words: readonly string[]): RegExp {
  const made = patterns.get(words);
  if (made) return made;
  const choices = words
    .filter((word) => word.trim() !== "")
    .toSorted((a, b) => b.length - a.length)
    .map((word) => word.trim().replace(/[\\^$.*+?()[\]{}|]/g, "\\$&"))
    .map((word) => word.replaceAll("'", "['’]"))
    .map((word) =>
      word.startsWith("/")
        ? `${word.slice(1)}(?<=/(?:un|remove-)${word.slice(1)})|${word}(?<!\\S${word})`
        : `${word}(?<![\\w/]${word})`,
    );
  const pattern = new RegExp(`(?:${choices.join("|") || "(?!)"})(?![\\w/])`, "gi");
  patterns.set(words, pattern);
  return pattern;
}

/** Drops code, emphasis and what is struck out, but keeps a commit's hash however it is written. */
function plain(sentence: string): string {
  return withoutCode(sentence.replace(COMMIT_LINK, "$1").replace(/`([\da-f]{7,64})`/g, "$1")).replace(
    /\*+|(?<![a-z\d])_+|_(?![a-z\d])/gi,
    "",
  );
}

/** The words around a match are judged by this many characters on each side. */
const CONTEXT_CHARS = 100;

function* occurrences(text: string, pattern: RegExp): Generator<{ before: string; after: string }> {
  for (const { index, 0: word } of text.matchAll(pattern)) {
    const before = text.slice(Math.max(0, index - CONTEXT_CHARS), index).split(CLAUSE_BREAK);
    const end = index + word.length;
    yield { before: before.at(-1) ?? "", after: text.slice(end, end + CONTEXT_CHARS) };
  }
}

function areQualifiers(text: string): boolean {
  const words = text.replace(/@[\w-]+/g, "").match(/[\p{L}\p{N}]+/gu) ?? [];
  return words.every((word) => QUALIFIERS.has(word.toLowerCase()));
}

function isWithdrawal(before: string, after: string): boolean {
  return WITHDRAWN_BEFORE.test(before) || WITHDRAWN_AFTER.test(after);
}

function approvalIn(sentence: string, pattern: RegExp): WrittenVerdict | undefined {
  const isCertain = !CONDITION.test(sentence) && !sentence.endsWith("?");
  for (const { before, after } of occurrences(plain(sentence), pattern)) {
    if (isWithdrawal(before, after)) return { type: "approval_withdrawn", sentence };
    if (NOT_OF_CODE.test(before) || INDIRECT.test(before)) continue;
    const sha = HASH_AFTER.exec(after)?.[1]?.toLowerCase();
    if (sha !== undefined) return { type: "approval", sentence, sha };
    if (isCertain && areQualifiers(before) && ENDING.test(after)) return { type: "approval", sentence };
  }
  return undefined;
}

function objectionIn(sentence: string, pattern: RegExp): WrittenVerdict | undefined {
  for (const { before, after } of occurrences(plain(sentence), pattern)) {
    if (isWithdrawal(before, after)) return { type: "objection_withdrawn", sentence };
    if (!INDIRECT.test(before) && !sentence.endsWith("?")) return { type: "objection", sentence };
  }
  return undefined;
}

/** Several rules ask this of each item, and an item is only ever read with one set of conventions. */
const known = new WeakMap<MirroredItem, WrittenVerdicts>();

/** Whoever wrote them: who is a maintainer is known only from the whole mirror. */
export function writtenVerdictsOf(item: MirroredItem, conventions: Conventions): WrittenVerdicts {
  const before = known.get(item);
  if (before) return before;
  const approval = patternOf(conventions.approvalWords ?? DEFAULT_CONVENTIONS.approvalWords);
  const objection = patternOf(conventions.objectionWords ?? DEFAULT_CONVENTIONS.objectionWords);
  const verdicts: WrittenVerdicts = new Map();
  for (const entry of item.proposal ? item.entries : []) {
    if (!isSpeech(entry) || isByBot(entry) || entry.verdict === "dismissed") continue;
    const text = entry.body.replaceAll("_", "");
    if (text.search(approval) < 0 && text.search(objection) < 0) continue;
    // In a thread on the code, "LGTM" is about that thread.
    const mayApprove = (entry.thread?.path ?? null) === null;
    const found = sentencesOf(entry.body.replace(/(~~?)[^~\n]+\1/g, " ")).flatMap((sentence) => [
      mayApprove ? approvalIn(sentence, approval) : undefined,
      objectionIn(sentence, objection),
    ]);
    if (found.some(Boolean))
      verdicts.set(
        entry,
        found.filter((each) => each !== undefined),
      );
  }
  known.set(item, verdicts);
  return verdicts;
}
