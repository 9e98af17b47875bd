// Edited and deleted texts are in no cache. A search that asks for them indexes them in memory.
import { readdirSync } from "node:fs";
import { join } from "node:path";
import { EARLIER_DIRECTORY, unlessMissing, type EarlierText } from "@x/mirror/read";
import type { Cache } from "../cache/cache.js";
import { earlierTextsOf } from "../source/earlier.js";
import { kindOf, type Mirror } from "../source/mirror.js";
import { addCount, countTerms, type Counts } from "./count.js";
import type { Term } from "./query.js";
import { FIELDS, indexBuilder, type Field, type Texts } from "./word-index.js";

/** By the position of their item. */
export type EarlierTexts = Map<number, EarlierText[]>;

export function fieldOf({ type }: EarlierText): Field {
  return type === "title" || type === "body" ? type : "comments";
}

export function readEarlierTexts(mirror: Mirror, { size, summary }: Cache<unknown>): EarlierTexts {
  const having = new Set(
    mirror.normaliser.layout.kinds.flatMap(({ name, directory }) => {
      const files = unlessMissing(() => readdirSync(join(mirror.dir, EARLIER_DIRECTORY, directory))) ?? [];
      return files.map((file) => `${name} ${parseInt(file)}`);
    }),
  );
  const texts: EarlierTexts = new Map();
  for (let position = 0; position < size && texts.size < having.size; position++) {
    const { kind: name, number } = summary(position).facts;
    const kind = having.has(`${name} ${number}`) && kindOf(mirror, name);
    if (kind) texts.set(position, earlierTextsOf(mirror, { kind, number }) ?? []);
  }
  return texts;
}

/** Adds to each term's counts what the earlier texts have of it. */
export function countEarlierTexts(
  counts: readonly Counts[],
  earlier: EarlierTexts,
  terms: readonly Term[],
  fields: readonly Field[],
): void {
  const builder = indexBuilder();
  const parts = Array.from(earlier.values(), (own) => {
    const texts: Texts = { title: [], body: [], comments: [], commits: [] };
    for (const text of own) texts[fieldOf(text)].push(text.text);
    return builder.fromTexts(texts);
  });
  const positions = [...earlier.keys()];
  for (const [term, more] of countTerms(builder.finish(parts), terms, fields).entries()) {
    const total = counts[term];
    if (!total) continue;
    for (const at of more.holders) {
      for (const field of FIELDS.keys()) {
        addCount(
          total,
          positions[at] ?? 0,
          field,
          more.perField[at * FIELDS.length + field] ?? 0,
          more.exact[at] === 1,
        );
      }
    }
    total.holders = [...new Set(total.holders)];
  }
}
