// How a run says what it left out.
import { UNSUBMITTED_REVIEW } from "./places.js";
import type { ScreenedItem } from "./rule.js";

/** How many there are of each thing, by its noun in the singular. */
export type LeftOut = Record<string, number>;

export function countLeftOut({ withheld, leftOut }: Pick<ScreenedItem, "withheld" | "leftOut">): LeftOut {
  if (withheld && withheld !== "restricted") return { [`${withheld} item`]: 1 };
  return sumLeftOut(leftOut.map(({ noun }): LeftOut => (noun ? { [noun]: 1 } : {})));
}

export function sumLeftOut(parts: Iterable<LeftOut>): LeftOut {
  const sum: LeftOut = {};
  for (const part of parts)
    for (const [noun, count] of Object.entries(part)) sum[noun] = (sum[noun] ?? 0) + count;
  return sum;
}

/** One or two sentences, or undefined if nothing was left out. */
export function describeLeftOut(leftOut: LeftOut): string | undefined {
  const nouns = Object.keys(leftOut).sort();
  if (nouns.length === 0) return undefined;
  const counts = nouns.map((noun) => {
    const ending = leftOut[noun] === 1 ? "" : noun.endsWith("s") ? "es" : "s";
    return `${String(leftOut[noun])} ${noun}${ending}`;
  });
  const said = `Left out: ${counts.join(", ")}.`;
  if (!nouns.includes(UNSUBMITTED_REVIEW))
    return `${said} For a private destination, --everything includes all that.`;
  return nouns.length === 1
    ? `${said} Not even --everything gives those out.`
    : `${said} For a private destination, --everything includes all but unsubmitted reviews.`;
}
