// Scores items by the words that a query wants, and picks the text of each that shows them best.
import { TEXT_PARTS, type TextPart } from "../query.js";
import type { Occurrences, TextLayout } from "./occurrences.js";

/**
 * The most that a term can earn in each part. Repeats earn ever less, as in BM25, and each part has its own
 * ceiling. So no number of comments is worth as much as a title that names the term.
 */
const WEIGHTS: Record<TextPart, number> = { title: 10, body: 3.5, comments: 1, commits: 100 };
/** BM25's usual constants: how soon repeats stop counting, and how much a long text is discounted. */
const [SATURATION, LENGTH_DISCOUNT] = [1.2, 0.75];
/** The discount ends here, so that one mention in a long description still outweighs any number of comments. */
const MOST_DISCOUNT = 2;
/** The longer a text is, the less it says that it has all the wants. At this many words, it says half as much. */
const CLOSE_WORDS = 100;
const PARTS = TEXT_PARTS.length;

/** Each has one entry for every item. */
export interface Ranking {
  /** From 0 to 1. */
  relevance: Float64Array;
  /** 2 if it has every want as it was typed, and 1 more if a single text has all that. Or 1 if one text has all in any spelling. */
  tiers: Uint8Array;
  /** The share of the wants that it has, in which a rare one counts for more. */
  coverage: Float64Array;
  /** The text that has the most wants, or -1. Of equals it is the first. */
  bestTexts: Int32Array;
}

/** For each part of each item, how much its length discounts a term. */
function discountsOf({ ends, items, parts }: TextLayout, size: number): Float64Array {
  const lengths = new Float64Array(size * PARTS);
  const totals = new Float64Array(PARTS);
  for (let text = 0, start = 0; text < ends.length; start = ends[text++] ?? 0) {
    const part = parts[text] ?? 0;
    const slot = (items[text] ?? 0) * PARTS + part;
    const length = (ends[text] ?? 0) - start;
    lengths[slot] = (lengths[slot] ?? 0) + length;
    totals[part] = (totals[part] ?? 0) + length;
  }
  return lengths.map((length, slot) => {
    const relative = (length * size) / (totals[slot % PARTS] || 1);
    return Math.min(1 - LENGTH_DISCOUNT + LENGTH_DISCOUNT * relative, MOST_DISCOUNT);
  });
}

/** Counts how many wants each text or item has. A want counts once, however many of its terms are there. */
class Tally {
  readonly counts: Uint16Array;
  readonly #lastWant: Int16Array;

  constructor(size: number) {
    this.counts = new Uint16Array(size);
    this.#lastWant = new Int16Array(size).fill(-1);
  }

  /** Tells whether the want is new there. */
  add(at: number, want: number): boolean {
    if (this.#lastWant[at] === want) return false;
    this.#lastWant[at] = want;
    this.counts[at] = (this.counts[at] ?? 0) + 1;
    return true;
  }
}

/** A want is one thing that the query asks for, such as `cache` or `(slow OR hangs)`, with the terms that give it. */
export function rank(layout: TextLayout, size: number, wants: readonly (readonly Occurrences[])[]): Ranking {
  const { items, parts, ends } = layout;
  const discounts = discountsOf(layout, size);
  const weights = TEXT_PARTS.map((part) => WEIGHTS[part]);
  const [sums, itemWeights] = [new Float64Array(size), new Float64Array(size)];
  const [perPart, textWeights] = [new Uint32Array(size * PARTS), new Float64Array(ends.length)];
  const [inItem, exactInItem] = [new Tally(size), new Tally(size)];
  const [inText, exactInText] = [new Tally(ends.length), new Tally(ends.length)];
  let wholeWeight = 0;

  for (const [want, terms] of wants.entries()) {
    const [holders, texts, slots]: [number[], number[], number[]] = [[], [], []];
    for (const { texts: own, counts, exact } of terms) {
      own.forEach((text, at) => {
        const item = items[text] ?? 0;
        const slot = item * PARTS + (parts[text] ?? 0);
        if (perPart[slot] === 0) slots.push(slot);
        perPart[slot] = (perPart[slot] ?? 0) + (counts[at] ?? 0);
        if (inItem.add(item, want)) holders.push(item);
        if (inText.add(text, want)) texts.push(text);
        if (exact[at]) exactInItem.add(item, want);
        if (exact[at]) exactInText.add(text, want);
      });
    }
    const rarity = Math.log(1 + (size - holders.length + 0.5) / (holders.length + 0.5));
    wholeWeight += rarity;
    for (const item of holders) itemWeights[item] = (itemWeights[item] ?? 0) + rarity;
    for (const text of texts) textWeights[text] = (textWeights[text] ?? 0) + rarity;
    for (const slot of slots) {
      const [item, count] = [Math.floor(slot / PARTS), perPart[slot] ?? 0];
      const earned = ((weights[slot % PARTS] ?? 0) * count) / (count + SATURATION * (discounts[slot] ?? 1));
      sums[item] = (sums[item] ?? 0) + rarity * earned;
      perPart[slot] = 0;
    }
  }

  const bestTexts = new Int32Array(size).fill(-1);
  for (let text = 0; text < ends.length; text++) {
    if (inText.counts[text] === 0) continue;
    const item = items[text] ?? 0;
    const best = bestTexts[item] ?? -1;
    const lead =
      (textWeights[text] ?? 0) - (textWeights[best] ?? 0) ||
      (exactInText.counts[text] ?? 0) - (exactInText.counts[best] ?? 0);
    if (lead > 0) bestTexts[item] = text;
  }
  const hasAll = ({ counts }: Tally, at: number): boolean => counts[at] === wants.length;
  const tiers = Uint8Array.from(bestTexts, (best, item) =>
    hasAll(exactInItem, item) ? 2 + Number(hasAll(exactInText, best)) : Number(hasAll(inText, best)),
  );
  const relevance = sums.map((sum, item) => {
    const best = bestTexts[item] ?? 0;
    const length = wants.length > 1 && hasAll(inText, best) ? (ends[best] ?? 0) - (ends[best - 1] ?? 0) : 0;
    const worth = sum / (1 + length / CLOSE_WORDS);
    return worth / (1 + worth);
  });
  return {
    relevance,
    tiers,
    coverage: itemWeights.map((weight) => weight / wholeWeight),
    bestTexts,
  };
}
