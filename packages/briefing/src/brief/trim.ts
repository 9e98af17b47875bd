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
function limitSections(briefing: Briefing, limit: (section: Section) => number): Briefing {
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

/** The largest number up to `most` that fits, or 0 if none does. */
function largest(most: number, fits: (count: number) => boolean): number {
  let [low, high] = [0, most];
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
  const count = largest(total, fits);
  const shown = mostUrgent(briefing, count);
  const text = render(shown, !fits(count));
  if (text.length <= maxChars) return { shown, text };
  throw new BriefingError(
    "ERR_BAD_ARGUMENT",
    `Even without its items, this briefing does not fit into ${maxChars} characters.`,
    `Allow at least ${text.length}.`,
  );
}

/** However many lines the sources and headings take, the items get this many. */
const LEAST_ITEM_ROWS = 9;

/** Deals `rows` lines out to the sections, most urgent first. `your_turn` gets a triple share. */
export function fitScreen(briefing: Briefing, render: Render, rows: number): Rendered {
  const cut = (limits: Record<Section, number>): Briefing =>
    limitSections(briefing, (section) => limits[section]);
  const height = (limits: Record<Section, number>): number => render(cut(limits)).split("\n").length;
  const limits = bySection((): number => 0);
  const room = Math.max(rows, height(limits) + LEAST_ITEM_ROWS);
  for (let isGrowing = true; isGrowing;) {
    isGrowing = false;
    for (const section of ["your_turn", "your_turn", ...SECTIONS] as const) {
      const hasMore = limits[section] < briefing.sections[section].length;
      if (!hasMore || height({ ...limits, [section]: limits[section] + 1 }) > room) continue;
      limits[section]++;
      isGrowing = true;
    }
  }
  const shown = cut(limits);
  return { shown, text: render(shown) };
}
