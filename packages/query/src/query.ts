// A query as a plain value, which can be compared, stored or sent as JSON.
import type { Reference } from "./reference.js";

/** The parts of an item that hold words. */
export const TEXT_PARTS = ["title", "body", "comments", "commits"] as const;
export type TextPart = (typeof TEXT_PARTS)[number];

/** A word, or words that must stand together. */
export interface WordsClause {
  type: "words";
  /** As it was typed, with its quotes and its star. */
  text: string;
  /** It and its neighbour written as one word, such as "bip352" for both halves of "BIP 352". */
  joined?: string;
}

export interface FieldClause {
  type: "field";
  name: string;
  /** Null asks only whether the item has any value. */
  value: string | null;
}

export type Clause =
  WordsClause | FieldClause | { type: "not"; clause: Clause } | { type: "and" | "or"; clauses: Clause[] };

export interface Query {
  /** An item must meet all of them. */
  clauses: Clause[];
  /** Where words are looked for. */
  parts: readonly TextPart[];
  sort?: string;
  /** Set if the whole query is an item's number or address. */
  reference?: Reference;
  /** The items that it names anywhere. They come first, whatever words they have. */
  references: Reference[];
  /** What was not understood, in whole sentences. */
  notes: string[];
}

/** The words and fields within these clauses. With `wantedOnly`, those that an item must lack are left out. */
export function leavesOf(
  clauses: readonly Clause[],
  wantedOnly = false,
  isNegated = false,
): (WordsClause | FieldClause)[] {
  return clauses.flatMap((clause) => {
    if (clause.type === "not") return leavesOf([clause.clause], wantedOnly, !isNegated);
    if ("clauses" in clause) return leavesOf(clause.clauses, wantedOnly, isNegated);
    return wantedOnly && isNegated ? [] : clause;
  });
}

export function wordsIn(clauses: readonly Clause[], wantedOnly = false): WordsClause[] {
  return leavesOf(clauses, wantedOnly).filter((leaf) => leaf.type === "words");
}

export function fieldsIn(clauses: readonly Clause[]): FieldClause[] {
  return leavesOf(clauses).filter((leaf) => leaf.type === "field");
}
