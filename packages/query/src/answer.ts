// Answers a query. Every view calls this one function, so a query means the same in all of them.
import type { Corpus } from "./corpus.js";
import { clausesOf, type Filter } from "./fields/flags.js";
import { loosened } from "./loosen.js";
import { keyOf, Matcher, NO, testOf, YES, type Answers } from "./match.js";
import { namesIn, noteOnUndecided, notesOnNames } from "./notes.js";
import { orderOf, type Match } from "./order.js";
import { fieldsIn, leavesOf, wordsIn, type Clause, type Query, type WordsClause } from "./query.js";
import { rank, type Ranking } from "./text/rank.js";
import { termOf, type Term } from "./text/terms.js";

export interface AnswerOptions extends Filter {
  /** If no item has all the words, give those that have the most of them. */
  partial?: boolean;
  /** What "@today" counts from. Default: the present. */
  nowMs?: number;
}

export interface Answer {
  /** All of them, in order. */
  matches: Match[];
  /** Whether no item has all the words, so that these have only some. */
  partial: boolean;
  /** The words of the query that a partial match lacks, as they were typed. */
  missingFrom: (match: Match) => string[];
  /** The terms to show in a snippet. */
  terms: Term[];
  /** What was not understood or could not be judged, in whole sentences. */
  notes: string[];
}

/** It is above every tier of a ranking. */
const REFERRED_SCORE = 4;
/** A partial match must have this much of what the best one has. */
const LEAST_COVERAGE = 0.5;

/** Whether no open item can meet the clause. */
function asksForClosed(clause: Clause): boolean {
  if (clause.type === "field")
    return clause.name === "state" && /^(closed|merged)$/i.test(clause.value ?? "");
  if (clause.type === "not")
    return (
      clause.clause.type === "field" &&
      `${clause.clause.name}:${clause.clause.value}`.toLowerCase() === "state:open"
    );
  if (clause.type === "and") return clause.clauses.some(asksForClosed);
  return clause.type === "or" && clause.clauses.every(asksForClosed);
}

function sinceClauses({ sinceMs }: Corpus, clauses: readonly Clause[]): Clause[] {
  if (sinceMs === undefined) return [];
  const name = clauses.some(asksForClosed) ? "closed" : "updated";
  return [{ type: "field", name, value: `>=${new Date(sinceMs).toISOString()}` }];
}

/** The distinct clauses that ask for words, each with those words. */
function wantsOf(clauses: readonly Clause[]): WordsClause[][] {
  const wants = clauses.map((clause) => wordsIn([clause], true)).filter(({ length }) => length > 0);
  return [...new Map(wants.map((words) => [words.map(keyOf).join("\n"), words])).values()];
}

/** Whether a clause asks for words and nothing else, so that a partial match may lack it. */
function isOptional(clause: Clause): boolean {
  return wordsIn([clause], true).length === leavesOf([clause]).length;
}

interface Judged {
  matcher: Matcher;
  ranking: Ranking | undefined;
  /** To the whole query, and to all of it but the words that it wants. */
  strict: Answers;
  lenient: Answers;
}

function judge(corpus: Corpus, query: Query, filters: readonly Clause[], nowMs: number): Judged {
  const matcher = new Matcher(corpus, wordsIn(query.clauses), query.parts, nowMs);
  const meet = (clauses: Clause[]): Answers => matcher.answers({ type: "and", clauses });
  const lenient = meet([
    ...query.clauses.filter((clause) => !isOptional(clause)),
    ...filters,
    ...sinceClauses(corpus, [...query.clauses, ...filters]),
  ]);
  const words = meet(query.clauses.filter(isOptional));
  for (const position of corpus.referred ?? []) words[position] = YES;
  const wants = wantsOf(query.clauses).map((own) => own.map((clause) => matcher.occurrencesOf(clause)));
  const ranking = wants.length > 0 && corpus.texts ? rank(corpus.texts, corpus.size, wants) : undefined;
  return { matcher, ranking, strict: matcher.join("and", [lenient, words]), lenient };
}

function matchesOf(answers: Answers, make: (position: number) => Match): Match[] {
  const matches: Match[] = [];
  for (let at = answers.indexOf(YES); at >= 0; at = answers.indexOf(YES, at + 1)) matches.push(make(at));
  return matches;
}

function wholeMatches({ strict, ranking, matcher }: Judged, corpus: number): Match[] {
  return matchesOf(strict, (position) => {
    const tier = matcher.corpus.referred?.includes(position)
      ? REFERRED_SCORE
      : (ranking?.tiers[position] ?? 0);
    const score = tier + (ranking?.relevance[position] ?? 0);
    return { corpus, position, score, text: ranking?.bestTexts[position] ?? -1 };
  });
}

/** An item must meet at least one of the `optional` clauses. */
function partialMatches(judged: readonly Judged[], optional: Clause[]): Match[] {
  const all = judged.flatMap(({ matcher, lenient, ranking }, corpus) =>
    matchesOf(
      matcher.join("and", [lenient, matcher.answers({ type: "or", clauses: optional })]),
      (position) => {
        const relevance = ranking?.relevance[position] ?? 0;
        // Relevance is undone from its scale of 0 to 1, on which all good matches lie close together.
        const worth = (relevance / (1 - relevance)) * (ranking?.coverage[position] ?? 0);
        return { corpus, position, score: worth / (1 + worth), text: ranking?.bestTexts[position] ?? -1 };
      },
    ),
  );
  const coverageOf = ({ corpus, position }: Match): number =>
    judged[corpus]?.ranking?.coverage[position] ?? 0;
  const best = all.reduce((most, match) => Math.max(most, coverageOf(match)), 0);
  return all.filter((match) => match.score > 0 && coverageOf(match) >= best * LEAST_COVERAGE);
}

export function answer(corpora: readonly Corpus[], query: Query, options: AnswerOptions = {}): Answer {
  const { nowMs = Date.now() } = options;
  const order = orderOf(corpora, query.sort ?? options.sort);
  const filters = clausesOf(options, (value) =>
    corpora.some((corpus) =>
      [...namesIn([corpus], ["label"])].some(testOf({ type: "field", name: "label", value }, corpus, nowMs)),
    ),
  );
  const judged = corpora.map((corpus) => judge(corpus, query, filters, nowMs));
  const whole = judged.flatMap(wholeMatches);
  const loose = { ...query, clauses: query.clauses.flatMap(loosened) };
  const optional = loose.clauses.filter(isOptional);
  const mayBePartial = options.partial === true && whole.length === 0 && optional.length > 0;
  const again = mayBePartial ? corpora.map((corpus) => judge(corpus, loose, filters, nowMs)) : [];
  const matches = mayBePartial ? partialMatches(again, optional) : whole;
  const partial = mayBePartial && matches.length > 0;
  const held = again.map(({ matcher }) => optional.map((clause) => matcher.answers(clause)));
  const isReferred = ({ score }: Match): number => Number(score >= REFERRED_SCORE);
  const shown = wordsIn((partial ? loose : query).clauses, true);
  return {
    matches: matches.sort((a, b) => isReferred(b) - isReferred(a) || order(a, b)),
    partial,
    missingFrom: ({ corpus, position }) =>
      wordsIn(optional.filter((_, at) => held[corpus]?.[at]?.[position] === NO)).map(({ text }) => text),
    terms: [...new Map(shown.map((each) => [keyOf(each), each])).values()].map(termOf),
    notes: [
      ...query.notes,
      ...notesOnNames(corpora, fieldsIn([...query.clauses, ...filters]), nowMs),
      ...judged.flatMap(({ matcher, strict }) => noteOnUndecided(matcher, strict)),
      ...(partial ? ["No item has all the words, so these are the best partial matches."] : []),
    ],
  };
}
