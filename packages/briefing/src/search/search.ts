import { readdirSync } from "node:fs";
import { join } from "node:path";
import { EARLIER_DIRECTORY, unlessMissing, type EarlierText } from "@x/mirror/read";
import { readCache, type Cache } from "../cache/cache.js";
import { choose } from "../filter.js";
import { findPage, type FindOptions, type Found } from "../results.js";
import { earlierTextsOf } from "../source/earlier.js";
import { loadItem } from "../source/item.js";
import { listingOf, type Listing } from "../source/listing.js";
import { kindOf, type Mirror } from "../source/mirror.js";
import { Rows } from "../source/rows.js";
import { newestFirst, type Summary } from "../source/summary.js";
import { qualifierTests, unsupportedQualifiers } from "./qualifiers.js";
import { parseQuery, type Query, type Term } from "./query.js";
import { countTerms, rank, type Counts, type Match } from "./rank.js";
import { fieldOf, snippetOf, type Snippet } from "./snippet.js";
import { FIELDS, indexBuilder, WORD_INDEX, type Field, type Texts, type WordIndex } from "./word-index.js";

export interface Hit extends Listing, Snippet {
  /** Higher is better. It means nothing outside its own search. */
  score: number;
}

export interface SearchOptions extends FindOptions {
  /** Also search the texts that were edited or deleted. They may have been withdrawn for a reason. */
  earlier?: boolean;
}

/** What is read of one mirror for one search. */
interface Source {
  mirror: Mirror;
  rows: Rows;
  summary: (position: number) => Summary;
  /** By the item's position. */
  earlier: Map<number, EarlierText[]>;
}

interface Candidate extends Match {
  source: Source;
}

function fieldsOf({ qualifiers }: Query): readonly Field[] {
  const choices = Object.fromEntries(FIELDS.map((field) => [field, field]));
  const chosen = qualifiers
    .filter(({ name }) => name === "in")
    .flatMap(({ values, negated }) => {
      const named = values.map((word) => choose("value of in:", word, choices));
      return FIELDS.filter((field) => named.includes(field) !== negated);
    });
  return chosen.length > 0 ? chosen : FIELDS;
}

function earlierTexts(mirror: Mirror, { size, summary }: Cache<WordIndex>): Source["earlier"] {
  const files = mirror.normaliser.layout.kinds.flatMap(({ name, directory }) => {
    const own = unlessMissing(() => readdirSync(join(mirror.dir, EARLIER_DIRECTORY, directory))) ?? [];
    return own.map((file) => `${name} ${parseInt(file)}`);
  });
  const [having, texts] = [new Set(files), new Map<number, EarlierText[]>()];
  for (let position = 0; position < size && texts.size < having.size; position++) {
    const { kind: name, number } = summary(position).facts;
    const kind = having.has(`${name} ${number}`) && kindOf(mirror, name);
    if (kind) texts.set(position, earlierTextsOf(mirror, { kind, number }) ?? []);
  }
  return texts;
}

/** Indexes the earlier texts in memory, and counts them with the current ones. */
function addEarlier(
  counts: Counts[],
  { earlier }: Source,
  terms: readonly Term[],
  fields: readonly Field[],
): void {
  const builder = indexBuilder();
  const parts = Array.from(earlier.values(), (own) => {
    const texts: Texts = { title: [], body: [], comments: [], commits: [] };
    for (const text of own) texts[fieldOf(text)].push(text.text);
    return builder.fromTexts(texts);
  });
  const more = countTerms(builder.finish(parts), terms, fields);
  for (const [term, { perField, exact }] of counts.entries()) {
    for (const [at, position] of [...earlier.keys()].entries()) {
      exact[position] ||= more[term]?.exact[at] ?? 0;
      for (const field of FIELDS.keys()) {
        (perField[position * FIELDS.length + field] as number) +=
          more[term]?.perField[at * FIELDS.length + field] ?? 0;
      }
    }
  }
}

/** The index holds no whole text, so snippets come from the mirror, for the hits that are shown. */
function hitOf(
  { source, position, score, exact }: Candidate,
  terms: readonly Term[],
  fields: readonly Field[],
): Hit {
  const { mirror, rows, summary, earlier } = source;
  const { facts } = summary(position);
  const kind = kindOf(mirror, facts.kind);
  const item = kind && loadItem(mirror, { kind, number: facts.number }, rows);
  const snippet = item
    ? snippetOf(item, { terms, fields, exact, earlier: earlier.get(position) ?? [] })
    : { snippet: "", highlights: [], entry_id: null, entry_url: null, snippet_author: null, earlier: false };
  return { ...listingOf(mirror, facts), score, ...snippet };
}

/** The items that hold every term of `query`, best first. `state` defaults to "all". */
export function search(mirrors: readonly Mirror[], query: string, options: SearchOptions = {}): Found<Hit> {
  const parsed = parseQuery(query);
  const [{ terms, qualifiers }, fields] = [parsed, fieldsOf(parsed)];
  const summaryOf = ({ source, position }: Candidate): Summary => source.summary(position);
  const found = findPage<Candidate, Hit>(mirrors, options, {
    candidates(mirror, passes) {
      const tests = [passes, ...qualifierTests(qualifiers, mirror)];
      const cache = readCache(mirror, WORD_INDEX, options);
      const earlier = options.earlier ? earlierTexts(mirror, cache) : new Map<number, EarlierText[]>();
      const source = { mirror, rows: new Rows(mirror), summary: cache.summary, earlier };
      const counts = countTerms(cache.contents, terms, fields);
      if (earlier.size > 0) addEarlier(counts, source, terms, fields);
      return {
        status: cache.status,
        all: rank(cache.contents, counts).map(({ position, exact, score }) => ({
          position,
          exact,
          score,
          source,
        })),
        isWanted: (candidate) => tests.every((test) => test(summaryOf(candidate))),
      };
    },
    compare: (a, b) => b.score - a.score || newestFirst(summaryOf(a).facts, summaryOf(b).facts),
    result: (candidate) => hitOf(candidate, terms, fields),
  });
  found.notes.push(...unsupportedQualifiers(query));
  return found;
}
