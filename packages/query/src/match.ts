// Decides which of a corpus's items meet a clause. Where the corpus lacks a value, the answer may be neither yes nor no.
import type { Corpus } from "./corpus.js";
import type { Values } from "./fields/item.js";
import { fields, type Field } from "./fields/table.js";
import type { Clause, FieldClause, TextPart, WordsClause } from "./query.js";
import { findTerms, type Occurrences } from "./text/occurrences.js";
import { termOf } from "./text/terms.js";

/** With these numbers, "and" is the least of its operands, "or" is the most, and "not" mirrors them. */
export const [NO, UNKNOWN, YES] = [0, 1, 2];

/** One of the three answers for each item. */
export type Answers = Uint8Array;

export function keyOf({ text, joined }: WordsClause): string {
  return `${text.toLowerCase()} ${joined ?? ""}`;
}

/** Checks the clause's value, and gives the test for one stored value. */
export function testOf(
  { name, value }: FieldClause,
  { me }: Corpus,
  nowMs: number,
): (stored: string) => boolean {
  return value === null
    ? () => true
    : (fields.get(name) as Field).takes.test(value, { field: name, nowMs, me });
}

export class Matcher {
  readonly corpus: Corpus;
  /** The answers of each field's clauses, so that it can be told which field left an item undecided. */
  readonly byField: [name: string, answers: Answers][] = [];
  readonly #nowMs: number;
  readonly #occurrences = new Map<string, Occurrences>();

  /** `words` are all that will be asked about. They are looked up together, and each once. */
  constructor(corpus: Corpus, words: readonly WordsClause[], parts: readonly TextPart[], nowMs: number) {
    this.corpus = corpus;
    this.#nowMs = nowMs;
    const distinct = [...new Map(words.map((clause) => [keyOf(clause), clause])).values()];
    if (distinct.length === 0 || !corpus.texts) return;
    const found = findTerms(corpus.texts, distinct.map(termOf), parts);
    distinct.forEach((clause, at) => this.#occurrences.set(keyOf(clause), found[at] as Occurrences));
  }

  occurrencesOf(clause: WordsClause): Occurrences {
    return this.#occurrences.get(keyOf(clause)) ?? { texts: [], counts: [], exact: [] };
  }

  /** Joins the answers of clauses. */
  join(type: "and" | "or", operands: readonly Answers[]): Answers {
    const joined = new Uint8Array(this.corpus.size).fill(type === "and" ? YES : NO);
    const pick = type === "and" ? Math.min : Math.max;
    for (const operand of operands)
      for (let at = 0; at < joined.length; at++) joined[at] = pick(joined[at] ?? NO, operand[at] ?? NO);
    return joined;
  }

  answers(clause: Clause): Answers {
    if (clause.type === "field") return this.#field(clause);
    if (clause.type === "words") return this.#words(clause);
    if (clause.type === "not") return this.answers(clause.clause).map((answer) => YES - answer);
    return this.join(
      clause.type,
      clause.clauses.map((each) => this.answers(each)),
    );
  }

  #words(clause: WordsClause): Answers {
    const answers = new Uint8Array(this.corpus.size);
    const items = this.corpus.texts?.items ?? [];
    for (const text of this.occurrencesOf(clause).texts) answers[items[text] ?? 0] = YES;
    return answers;
  }

  #field(clause: FieldClause): Answers {
    const fits = testOf(clause, this.corpus, this.#nowMs);
    // Paths and logins recur in many items, and a glob is slow to test.
    const tested = new Map<string, boolean>();
    const fitsOnce = (value: string): boolean =>
      tested.get(value) ?? !!tested.set(value, fits(value)).get(value);
    const judge = (values: Values): number =>
      values.some((value) => value !== null && fitsOnce(value)) ? YES : values.includes(null) ? UNKNOWN : NO;
    const { distinct, rows } = this.corpus.column(clause.name);
    const judged = distinct.map(judge);
    const answers = new Uint8Array(rows.length);
    for (let at = 0; at < rows.length; at++) answers[at] = judged[rows[at] ?? 0] ?? NO;
    this.byField.push([clause.name, answers]);
    return answers;
  }
}
