// Cuts a briefing down to a size, giving every section a share.
import { BriefingError } from "../errors.js";
import { bySection, identify, SECTIONS, type Briefing, type BriefItem } from "./types.js";

export interface Rendered {
  /** The part of the briefing that is in the text. */
  shown: Briefing;
  text: string;
}

/** `bare` asks for no more than the headline and the count of what is left out. */
export type Render = (briefing: Briefing, bare?: boolean) => string;

/** Keeps the items with these names, and counts the others. */
export function keepOnly(briefing: Briefing, names: readonly string[]): Briefing {
  const kept = new Set(names);
  const isKept = (item: BriefItem): boolean => kept.has(identify(item));
  const sections = bySection((section) => briefing.sections[section].filter(isKept));
  const omitted = bySection(
    (section) => briefing.omitted[section] + briefing.sections[section].length - sections[section].length,
  );
  return { ...briefing, up_next: briefing.up_next.filter(isKept), sections, omitted };
}

/**
 * The order in which items get room: the first `lead` of Up next, then one of each section that has none
 * yet, then the rest of Up next, and then the sections in turn, with a double share for `your_turn`.
 */
function orderOfRoom({ up_next, sections }: Briefing, lead: number): string[] {
  const upNext = up_next.map(identify);
  const lists = bySection((section) => sections[section].map(identify));
  const order = new Set(upNext.slice(0, lead));
  for (const list of Object.values(lists).filter((names) => !names.some((name) => order.has(name)))) {
    const first = upNext.find((name) => list.includes(name)) ?? list[0];
    if (first !== undefined) order.add(first);
  }
  for (const name of upNext) order.add(name);
  const queues = bySection((section) => lists[section].filter((name) => !order.has(name)).reverse());
  while (SECTIONS.some((section) => queues[section].length > 0)) {
    for (const section of ["your_turn", ...SECTIONS] as const) {
      const name = queues[section].pop();
      if (name !== undefined) order.add(name);
    }
  }
  return [...order];
}

/** The most items from the start of `order` that fit, or none. */
function fit(briefing: Briefing, order: string[], fits: (part: Briefing) => boolean): Briefing {
  let [low, high] = [0, order.length];
  // The whole can be shorter than a part, which has to say what it leaves out.
  if (fits(briefing)) return briefing;
  while (low < high) {
    const middle = Math.ceil((low + high) / 2);
    if (fits(keepOnly(briefing, order.slice(0, middle)))) low = middle;
    else high = middle - 1;
  }
  return keepOnly(briefing, order.slice(0, low));
}

/** Shares `maxChars` among Up next and the sections. Up next goes first with up to half of them. */
export function fitChars(briefing: Briefing, render: Render, maxChars: number): Rendered {
  const upNext = briefing.up_next.map(identify);
  const fitsHalf = (_: string, at: number): boolean =>
    at === 0 || render(keepOnly(briefing, upNext.slice(0, at + 1))).length <= maxChars / 2;
  const fits = (part: Briefing): boolean => render(part).length <= maxChars;
  const shown = fit(briefing, orderOfRoom(briefing, upNext.filter(fitsHalf).length), fits);
  const isBare = !fits(shown);
  const text = render(shown, isBare);
  if (text.length <= maxChars)
    return { shown: isBare ? { ...shown, bots: { items: 0, logins: [] } } : shown, text };
  throw new BriefingError(
    "ERR_BAD_ARGUMENT",
    `Even without its items, this briefing does not fit into ${maxChars} characters.`,
    `Allow at least ${text.length}.`,
  );
}

/** However many lines the sources and headings take, the items get this many. */
const LEAST_ITEM_ROWS = 9;

/** Gives `rows` lines to Up next, and shares what is left among the sections. */
export function fitScreen(briefing: Briefing, render: Render, rows: number): Rendered {
  const height = (part: Briefing): number => render(part).split("\n").length;
  const room = Math.max(rows, height(keepOnly(briefing, [])) + LEAST_ITEM_ROWS);
  const shown = fit(briefing, orderOfRoom(briefing, Infinity), (part) => height(part) <= room);
  return { shown, text: render(shown) };
}
