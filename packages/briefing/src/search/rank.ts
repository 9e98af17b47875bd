// Scores the items that have every term of a query.
import type { Counts } from "./count.js";
import { FIELDS, type Field, type WordIndex } from "./word-index.js";

/**
 * The most that a term can earn in each field. Repeats earn ever less, as in BM25, and each field has its own
 * ceiling. So no number of comments is worth as much as a title that names the term.
 */
const WEIGHTS: Record<Field, number> = { title: 10, body: 3.5, comments: 1, commits: 100 };
/** BM25's usual constants: how soon repeats stop counting, and how much a long text is discounted. */
const [SATURATION, LENGTH_DISCOUNT] = [1.2, 0.75];
/** The discount ends here, so that one mention in a long description still outweighs any number of comments. */
const MOST_DISCOUNT = 2;

export interface Ranking {
  /** The items that have every term: exact matches first, then by score, then the newest. */
  positions: number[];
  /** By position. It is above 1 for an item that has every term as it was typed, and below 1 for any other. */
  scores: Float64Array;
}

/** Gives what a term earns in the item at a position, before its rarity counts. */
function earner({ ends, averageLengths }: WordIndex, { perField }: Counts): (position: number) => number {
  const weights = FIELDS.map((field) => WEIGHTS[field]);
  return (position) => {
    let earned = 0;
    for (let field = 0, at = position * FIELDS.length; field < FIELDS.length; field++, at++) {
      const count = perField[at] ?? 0;
      if (count === 0) continue;
      const length = ((ends[at] ?? 0) - (at === 0 ? 0 : (ends[at - 1] ?? 0))) / (averageLengths[field] || 1);
      const discount = Math.min(1 - LENGTH_DISCOUNT + LENGTH_DISCOUNT * length, MOST_DISCOUNT);
      earned += ((weights[field] ?? 0) * count) / (count + SATURATION * discount);
    }
    return earned;
  };
}

export function rank(index: WordIndex, counts: readonly Counts[]): Ranking {
  const size = index.ends.length / FIELDS.length;
  const scores = new Float64Array(size);
  const isLoose = new Uint8Array(size);
  let positions = counts.length > 0 ? undefined : [...scores.keys()];
  for (const term of counts) {
    const { holders, exact } = term;
    const earned = earner(index, term);
    const rarity = Math.log(1 + (size - holders.length + 0.5) / (holders.length + 0.5));
    positions = (positions ?? holders).filter((position) => {
      const own = earned(position);
      scores[position] = (scores[position] ?? 0) + rarity * own;
      isLoose[position] ||= 1 - (exact[position] ?? 0);
      return own > 0;
    });
  }
  for (const position of (positions ??= [])) {
    const sum = scores[position] ?? 0;
    scores[position] = 1 - (isLoose[position] ?? 0) + sum / (1 + sum);
  }
  return { positions: positions.sort((a, b) => (scores[b] ?? 0) - (scores[a] ?? 0) || a - b), scores };
}
