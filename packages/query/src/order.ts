import type { Corpus } from "./corpus.js";
import { valuesAt } from "./fields/columns.js";
import { fields, SORTS } from "./fields/table.js";
import { COUNT } from "./fields/values.js";
import { choose } from "./nearest.js";

export interface Match {
  /** The position of its corpus among those that were asked. */
  corpus: number;
  position: number;
  /** Higher is better. It means nothing outside its own answer. */
  score: number;
  /** Which of the corpus's texts shows the words best, or -1 if none has any. */
  text: number;
}

type Compare = (a: Match, b: Match) => number;

/** The most or the newest first. An item whose value is not known is last in either direction. */
function byField(corpora: readonly Corpus[], name: string, direction = 1): Compare {
  const isCount = fields.get(name)?.takes === COUNT;
  const columns = corpora.map(({ column }) => column(name));
  function valueOf({ corpus, position }: Match): string | number | null {
    const [value = null] = columns[corpus] ? valuesAt(columns[corpus], position) : [];
    return isCount && value !== null ? Number(value) : value;
  }
  return (a, b) => {
    const [first, second] = [valueOf(a), valueOf(b)];
    if (first === second) return 0;
    return first === null ? 1 : second === null ? -1 : first < second ? direction : -direction;
  };
}

/** Without `sort`, the best is first. Among equals, the newest is. */
export function orderOf(corpora: readonly Corpus[], sort = "relevance"): Compare {
  const [, word = "", ending] = /^(.*?)(?:-(asc|desc))?$/is.exec(sort) ?? [];
  const name = choose("sort", word, [...SORTS, "relevance"], { "best-match": "relevance" });
  const direction = ending?.toLowerCase() === "asc" ? -1 : 1;
  // Each corpus has its newest item first, so one alone needs no dates.
  const byDate = corpora.length > 1 ? byField(corpora, "created") : () => 0;
  const newest: Compare = (a, b) => byDate(a, b) || a.corpus - b.corpus || a.position - b.position;
  if (name === "created") return (a, b) => direction * newest(a, b);
  const first: Compare =
    name === "relevance" ? (a, b) => b.score - a.score : byField(corpora, name, direction);
  return (a, b) => first(a, b) || newest(a, b);
}
