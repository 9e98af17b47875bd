// Reads a query in GitHub's syntax. An operator that joins nothing is a word, and an open parenthesis ends with the query.
import { QueryError } from "./errors.js";
import { choose, didYouMean } from "./nearest.js";
import { clauseMaker, FOREIGN_QUALIFIERS, QUALIFIERS } from "./qualifiers.js";
import { TEXT_PARTS, wordsIn, type Clause, type Query, type TextPart } from "./query.js";
import { parseReference, type Reference } from "./reference.js";
import { wordsOf } from "./text/words.js";
import { tokensOf, type Token } from "./tokens.js";

const MAX_CHARACTERS = 10_000;
const MAX_WORDS = 256;
const MAX_DEPTH = 32;
const OPERATORS = ["AND", "OR", "NOT"];

function group(type: "and" | "or", clauses: Clause[]): Clause[] {
  return clauses.length > 1 ? [{ type, clauses }] : clauses;
}

function wordsClauses(text: string): Clause[] {
  return wordsOf(text).length > 0 ? [{ type: "words", text }] : [];
}

/** "BIP 352" is two terms, and "BIP352" has both. */
function joinNeighbours(clauses: readonly Clause[]): void {
  for (const [at, first] of clauses.entries()) {
    const second = clauses[at + 1];
    if (
      first.type === "words" &&
      second?.type === "words" &&
      /^[a-z]+ \d+$/i.test(`${first.text} ${second.text}`)
    )
      first.joined = second.joined = `${first.text}${second.text}`.toLowerCase();
  }
}

/** Each method gives the clauses that must all hold, which are none for a piece that asks nothing of an item. */
class Parser {
  readonly parts: TextPart[] = [];
  readonly notes = new Set<string>();
  sort: string | undefined;
  /** Whether any piece was understood, even if it gave no clause. */
  hasQualifier = false;
  readonly #tokens: Token[];
  #at = 0;

  constructor(tokens: Token[]) {
    this.#tokens = tokens;
  }

  alternatives(depth: number): Clause[] {
    const each = [this.#sequence(depth)];
    while (this.#take("OR")) each.push(this.#sequence(depth));
    const [only = [], ...others] = each.filter(({ length }) => length > 0);
    return others.length === 0
      ? only
      : group(
          "or",
          [only, ...others].flatMap((all) => group("and", all)),
        );
  }

  #hasOperand(ahead: number): boolean {
    return (this.#tokens[this.#at + ahead]?.type ?? ")") !== ")";
  }

  #sees(operator: string): boolean {
    const token = this.#tokens[this.#at];
    return token?.type === "text" && token.text === operator && this.#hasOperand(1);
  }

  #take(operator: string): boolean {
    return this.#sees(operator) && ++this.#at > 0;
  }

  #sequence(depth: number): Clause[] {
    const clauses: Clause[] = [];
    for (let isFirst = true; this.#hasOperand(0) && (isFirst || !this.#sees("OR")); isFirst = false) {
      if (!isFirst) this.#take("AND");
      clauses.push(...this.#operand(depth, false));
    }
    joinNeighbours(clauses);
    return clauses;
  }

  #operand(depth: number, isNegated: boolean): Clause[] {
    if (depth > MAX_DEPTH)
      throw new QueryError("The query is nested too deeply.", `Use at most ${MAX_DEPTH} levels.`);
    const isNot = this.#sees("NOT");
    const token = this.#tokens[this.#at++];
    if (isNot || token?.type === "-") {
      const next = this.#tokens[this.#at];
      if (!isNot && next?.type === "text" && /^[A-Z]|=/.test(next.text))
        this.notes.add(
          `Items with ${next.text} are left out. To search for it, write "-${next.text}" in quotes.`,
        );
      const inner = this.#hasOperand(0) ? this.#operand(depth + 1, !isNegated) : [];
      return group("and", inner).map((clause) => ({ type: "not", clause }));
    }
    if (token?.type === "qualifier") return this.#qualifier(token, isNegated);
    if (token?.type === "text" && OPERATORS.includes(token.text))
      this.notes.add(`${token.text} has nothing to apply to here, so it was searched for as a word.`);
    if (token?.type === "text") return wordsClauses(token.text);
    const inner = this.alternatives(depth + 1);
    this.#at++;
    return inner;
  }

  #qualifier({ name, values, text }: Token & { type: "qualifier" }, isNegated: boolean): Clause[] {
    const make = clauseMaker(name);
    const isKnown = make !== undefined || name === "in" || name === "sort";
    if (values.length === 0) {
      if (isKnown)
        this.notes.add(`"${name}:" has no value right after it, so it was searched for as a word.`);
      return wordsClauses(text);
    }
    if (!isKnown && !FOREIGN_QUALIFIERS.has(name)) {
      const offer = didYouMean(
        name,
        QUALIFIERS.map((each) => each.name),
        ":",
      );
      this.notes.add(`"${name}:" is not a qualifier, so ${text} was searched for as text.${offer}`);
      return wordsClauses(text);
    }
    this.hasQualifier = true;
    if (make) return group("or", values.map(make));
    if (name === "sort") this.sort = values.join();
    else if (name === "in") {
      const named = values.map((word) => choose('value of "in:" called', word, TEXT_PARTS));
      this.parts.push(...TEXT_PARTS.filter((part) => named.includes(part) !== isNegated));
    } else this.notes.add(`"${name}:" is not supported here, so ${text} was ignored.`);
    return [];
  }
}

/** A number within a sentence names an item only after a word that says so. */
function referencesIn(clauses: readonly Clause[]): Reference[] {
  const texts = wordsIn(clauses, true).map(({ text }) => text);
  return texts.flatMap((text, at) => {
    const bare = text.replace(/^[<([]+|(?<![>)\].,?!:;])[>)\].,?!:;]+$/g, "");
    const reference = parseReference(/^[\w-]+\.[\w.-]+\/.*\/\d/.test(bare) ? `https://${bare}` : bare);
    return reference && (!reference.isBare || /^(issue|pr|mr|request)$/i.test(texts[at - 1] ?? ""))
      ? reference
      : [];
  });
}

function checkSize(count: number, most: number, noun: string): void {
  if (count > most) throw new QueryError(`The query has ${count} ${noun}.`, `Use at most ${most}.`);
}

/** A blank text gives a query that every item meets. The values of fields are checked when it is answered. */
export function parseQuery(text: string): Query {
  checkSize(text.length, MAX_CHARACTERS, "characters");
  const reference = parseReference(text);
  const tokens = tokensOf(text);
  const values = tokens.flatMap((token) => (token.type === "qualifier" ? token.values : []));
  checkSize(values.length, MAX_WORDS, "qualifiers");
  const parser = new Parser(tokens);
  const clauses = parser.alternatives(0);
  checkSize(wordsIn(clauses).flatMap((each) => wordsOf(each.text)).length, MAX_WORDS, "words");
  if (clauses.length === 0 && !parser.hasQualifier && text.trim() !== "")
    throw new QueryError(`There is no word to search for in "${text}".`, "Punctuation is not indexed.");
  const { parts, sort, notes } = parser;
  // In a sentence, "or" is only a word. Between two words or qualifiers alone, it is meant as the operator.
  if (tokens.length === 3 && tokens[1]?.type === "text" && tokens[1].text === "or")
    notes.add('"or" was searched for as a word. For either of the two, write OR in capitals.');
  return {
    clauses,
    parts: parts.length > 0 ? parts : TEXT_PARTS,
    ...(sort !== undefined && { sort }),
    ...(reference && { reference }),
    references: reference ? [reference] : referencesIn(clauses),
    notes: [...notes],
  };
}
