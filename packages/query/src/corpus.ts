import { ColumnsBuilder, valuesOf, type Column } from "./fields/columns.js";
import type { Searchable } from "./fields/item.js";
import { QueryError } from "./errors.js";
import type { TextIndex } from "./text/occurrences.js";
import { textIndexOf, WordIndexBuilder, type Text } from "./text/word-index.js";

/** The items of one project, wherever they are kept. They are known by their position, and the newest is first. */
export interface Corpus {
  name: string;
  size: number;
  column: (field: string) => Column;
  /** Needed only for a query that has words. */
  texts?: TextIndex;
  /** The logins that "@me" stands for. It throws if they are not known. */
  me: () => readonly string[];
  /** The items that the query's references name. They come first, whatever words they have. */
  referred?: readonly number[];
  /** Keeps the items that changed since then, or that were closed since then if only closed ones are asked for. */
  sinceMs?: number;
}

export function unknownMe(): never {
  throw new QueryError('It is not known who "@me" is.', "Give your login instead.");
}

/** Indexes items in memory. Give the newest first. */
export function corpusOf(name: string, items: readonly (Searchable & { texts: readonly Text[] })[]): Corpus {
  const values = new ColumnsBuilder();
  const columns = values.finish(items.map((item) => values.add(valuesOf(item))));
  const builder = new WordIndexBuilder();
  const texts = textIndexOf(builder.finish(items.map((item) => builder.fromTexts(item.texts))));
  return { name, size: items.length, column: (field) => columns[field] as Column, texts, me: unknownMe };
}
