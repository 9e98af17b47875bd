import { readCache } from "../cache/cache.js";
import { choose } from "../filter.js";
import { findPage, type FindOptions, type Found } from "../results.js";
import { listingOf, type Listing } from "../source/listing.js";
import type { Mirror } from "../source/mirror.js";
import { Rows } from "../source/rows.js";
import { newestFirst, type Summary } from "../source/summary.js";
import { countTerms } from "./count.js";
import { countEarlierTexts, readEarlierTexts, type EarlierTexts } from "./earlier.js";
import { passagesOf } from "./passages.js";
import { qualifierTests, unsupportedQualifiers } from "./qualifiers.js";
import { parseQuery, type Query } from "./query.js";
import { rank } from "./rank.js";
import { snippetOf, type Snippet } from "./snippet.js";
import { FIELDS, WORD_INDEX, type Field } from "./word-index.js";

export interface Hit extends Listing, Snippet {
  /** Higher is better. It means nothing outside its own search. */
  score: number;
}

export interface SearchOptions extends FindOptions {
  /** Also search the texts that were edited or deleted. They may have been withdrawn for a reason. */
  earlier?: boolean;
}

interface Candidate {
  score: number;
  summary: Summary;
  /** The index holds no whole text, so this reads the mirror. It is called for the hits that are shown. */
  toHit: () => Hit;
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

/** The items that hold every term of `query`, best first. `state` defaults to "all". */
export function search(mirrors: readonly Mirror[], query: string, options: SearchOptions = {}): Found<Hit> {
  const parsed = parseQuery(query);
  const [{ terms, qualifiers }, fields] = [parsed, fieldsOf(parsed)];
  const found = findPage<Candidate, Hit>(mirrors, options, {
    candidates(mirror, passes) {
      const tests = [passes, ...qualifierTests(qualifiers, mirror)];
      const cache = readCache(mirror, WORD_INDEX, options);
      const counts = countTerms(cache.contents, terms, fields);
      const earlier: EarlierTexts | undefined = options.earlier ? readEarlierTexts(mirror, cache) : undefined;
      if (earlier) countEarlierTexts(counts, earlier, terms, fields);
      const { positions, scores } = rank(cache.contents, counts);
      const rows = new Rows(mirror);

      function candidateAt(position: number): Candidate {
        const [summary, score = 0] = [cache.summary(position), scores[position]];
        const toHit = (): Hit => {
          const isIn = (_: Field, at: number): boolean =>
            counts.some(({ perField }) => perField[position * FIELDS.length + at]);
          const passages = passagesOf(mirror, summary.facts, {
            rows,
            fields: FIELDS.filter(isIn),
            earlier: earlier?.get(position) ?? [],
          });
          return { ...listingOf(mirror, summary.facts), score, ...snippetOf(passages, terms, score >= 1) };
        };
        return { score, summary, toHit };
      }
      return {
        status: cache.status,
        all: {
          *[Symbol.iterator]() {
            for (const position of positions) yield candidateAt(position);
          },
        },
        isWanted: ({ summary }) => tests.every((test) => test(summary)),
      };
    },
    compare: (a, b) => b.score - a.score || newestFirst(a.summary.facts, b.summary.facts),
    result: ({ toHit }) => toHit(),
  });
  found.notes.push(...unsupportedQualifiers(query));
  return found;
}
