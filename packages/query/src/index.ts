export { answer, type Answer, type AnswerOptions } from "./answer.js";
export { corpusOf, unknownMe, type Corpus } from "./corpus.js";
export { QueryError } from "./errors.js";
export { ColumnsBuilder, valuesAt, valuesOf, type Column } from "./fields/columns.js";
export { filterFrom, FLAGS, type Filter, type Flag } from "./fields/flags.js";
export type { Searchable, SearchableReview, Values } from "./fields/item.js";
export { fields, SORTS, type Field } from "./fields/table.js";
export { didYouMean, nearest } from "./nearest.js";
export { namesIn } from "./notes.js";
export type { Match } from "./order.js";
export { parseQuery } from "./parse.js";
export { QUALIFIERS, QUALIFIERS_WITHOUT_FLAG } from "./qualifiers.js";
export { fieldsIn, wordsIn, type Clause, type Query, type TextPart } from "./query.js";
export {
  hostOf,
  isOfProject,
  parseAddress,
  parseReference,
  type Place,
  type Reference,
} from "./reference.js";
export { joinIndexes, patternsOf, type TextIndex } from "./text/occurrences.js";
export { excerptOf, type Excerpt } from "./text/snippet.js";
export { termOf, type Term, type WordPattern } from "./text/terms.js";
export {
  layoutOf,
  textIndexOf,
  WordIndexBuilder,
  type ItemWords,
  type Text,
  type WordIndex,
} from "./text/word-index.js";
export { wordsOf } from "./text/words.js";
