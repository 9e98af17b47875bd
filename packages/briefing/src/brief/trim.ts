import { BriefingError } from "../errors.js";
import { bySection, SECTIONS, type Briefing, type Section } from "./types.js";

export interface Rendered {
  /** The part of the briefing that is in the text. */
  shown: Briefing;
  text: string;
}

/** `bare` asks for no more than the headline and the count of what is left out. */
export type Render = (briefing: Briefing, bare?: boolean) => string;

/** Keeps the first items of each section, and counts the others. */
export function limitSections(briefing: Briefing, limit: (section: Section) => number): Briefing {
  const sections = bySection((section) => briefing.sections[section].slice(0, limit(section)));
  const omitted = bySection(
    (section) => briefing.omitted[section] + briefing.sections[section].length - sections[section].length,
  );
  return { ...briefing, sections, omitted };
}

function mostUrgent(briefing: Briefing, count: number): Briefing {
  let left = count;
  const limits = bySection((section) => {
    const taken = Math.min(left, briefing.sections[section].length);
    left -= taken;
    return taken;
  });
  return limitSections(briefing, (section) => limits[section]);
}

/** The largest number up to `most` that fits, or `least` if none does. */
function largest(least: number, most: number, fits: (count: number) => boolean): number {
  let [low, high] = [least, most];
  while (low < high) {
    const middle = Math.ceil((low + high) / 2);
    if (fits(middle)) low = middle;
    else high = middle - 1;
  }
  return low;
}

/** Keeps the most urgent items that fit into `maxChars`. */
export function fitChars(briefing: Briefing, render: Render, maxChars: number): Rendered {
  const total = SECTIONS.reduce((sum, section) => sum + briefing.sections[section].length, 0);
  const fits = (count: number): boolean => render(mostUrgent(briefing, count)).length <= maxChars;
  // No item takes fewer than ten characters.
  const count = largest(0, Math.min(total, Math.floor(maxChars / 10)), fits);
  const shown = mostUrgent(briefing, count);
  const text = render(shown, !fits(count));
  if (text.length <= maxChars) return { shown, text };
  throw new BriefingError(
    "ERR_BAD_ARGUMENT",
    `Even without its items, this briefing does not fit into ${maxChars} characters.`,
    `Allow at least ${text.length}.`,
  );
}

/** Shares `rows` lines among the sections. `your_turn` gets a double share, and each at least one item. */
export function fitScreen(briefing: Briefing, render: Render, rows: number): Rendered {
  const share = (count: number): Briefing =>
    limitSections(briefing, (section) => (section === "your_turn" ? 2 * count + 1 : count));
  const shown = share(largest(1, rows, (count) => render(share(count)).split("\n").length <= rows));
  return { shown, text: render(shown) };
}
