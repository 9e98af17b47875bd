// Edited and deleted texts are in no cache. A search that asks for them indexes them in memory.
import { readdirSync } from "node:fs";
import { join } from "node:path";
import { EARLIER_DIRECTORY, unlessMissing, withKeptNames, type EarlierText } from "@x/format";
import { fields, joinIndexes, textIndexOf, WordIndexBuilder, type Corpus, type Text } from "@x/query";
import type { Cache } from "../cache/cache.js";
import { earlierTextsOf } from "../source/earlier.js";
import { loadItem } from "../source/item.js";
import { factsOf, type Facts } from "../facts/facts.js";
import { kindOf, type Mirror } from "../source/mirror.js";
import type { Rows } from "../source/rows.js";
import { searchableOf } from "../facts/searchable.js";

/** By the position of their item, in rising order. */
export type EarlierTexts = Map<number, EarlierText[]>;

export function readEarlierTexts(mirror: Mirror, { size, facts }: Cache<unknown>): EarlierTexts {
  const having = new Set(
    mirror.normaliser.layout.kinds.flatMap(({ name, directory }) => {
      const files = unlessMissing(() => readdirSync(join(mirror.dir, EARLIER_DIRECTORY, directory))) ?? [];
      return files.map((file) => `${name} ${parseInt(file)}`);
    }),
  );
  const texts: EarlierTexts = new Map();
  for (let position = 0; position < size && texts.size < having.size; position++) {
    const { kind: name, number } = facts(position);
    const kind = having.has(`${name} ${number}`) && kindOf(mirror, name);
    if (kind) texts.set(position, earlierTextsOf(mirror, { kind, number }) ?? []);
  }
  return texts;
}

function textOf({ type, text }: EarlierText): Text {
  return { part: type === "title" || type === "body" ? type : "comments", text };
}

/** Adds the earlier texts after the current ones, and the names of deleted accounts, so that `author:` finds them. */
export function withEarlierTexts(
  corpus: Corpus,
  earlier: EarlierTexts,
  { mirror, rows, cache }: { mirror: Mirror; rows: Rows; cache: Cache<unknown> },
): { corpus: Corpus; cache: Cache<unknown> } {
  const builder = new WordIndexBuilder();
  const words = Array.from({ length: corpus.size }, (_, at) =>
    builder.fromTexts(earlier.get(at)?.map(textOf) ?? []),
  );
  const named = [...earlier].flatMap(([position, texts]) => {
    const facts = cache.facts(position);
    const kind = texts.some(({ type }) => type === "name") && kindOf(mirror, facts.kind);
    const stored = kind && loadItem(mirror, { kind, number: facts.number }, rows);
    const item = stored && withKeptNames(stored, texts);
    if (!item) return [];
    const namedFacts = factsOf(mirror, item);
    return { position, facts: namedFacts, item: searchableOf(mirror, item, namedFacts) };
  });
  const facts = (at: number): Facts =>
    named.find(({ position }) => position === at)?.facts ?? cache.facts(at);
  const wider: Corpus = {
    ...corpus,
    texts: corpus.texts && joinIndexes(corpus.texts, textIndexOf(builder.finish(words))),
    column(name) {
      const column = structuredClone(corpus.column(name));
      for (const { position, item } of named)
        column.rows[position] = column.distinct.push(fields.get(name)?.of(item) ?? []) - 1;
      return column;
    },
  };
  return { corpus: wider, cache: { ...cache, facts } };
}
