// The cache of queries that have words.
import { WordIndexBuilder, type ItemWords, type WordIndex } from "@x/query";
import type { Format } from "../cache/cache.js";
import { textsOf } from "../facts/searchable.js";

export const WORD_CACHE: Format<ItemWords, WordIndex> = {
  name: "words",
  builder() {
    const builder = new WordIndexBuilder();
    return {
      fromItem: (item) => builder.fromTexts(textsOf(item)),
      fromEarlier: (index, position) => builder.fromEarlier(index, position),
      finish: (items) => builder.finish(items),
    };
  },
};
