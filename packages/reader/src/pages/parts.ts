// The small things that many pages show.
import type { ListItem } from "@x/briefing";
import { line, markup, type Content, type Html } from "@x/briefing/html";
import { printable, type Kind } from "@x/format";
import { facetUrl, type Project, type Site } from "../site.js";

export type Tone = "blue" | "green" | "red" | "purple" | "amber" | "teal" | "grey";

const COLOURS: Tone[] = ["blue", "green", "red", "purple", "amber", "teal"];
const STATE_TONES: Record<ListItem["state"], Tone> = {
  open: "green",
  merged: "purple",
  closed: "red",
  deleted: "amber",
  transferred: "amber",
  lost: "amber",
};
export const SENSE_TONES = { good: "green", bad: "red", pending: "amber" } satisfies Record<string, Tone>;
const MONTHS = "Jan Feb Mar Apr May Jun Jul Aug Sep Oct Nov Dec".split(" ");
/** What the forges call an account that was deleted. */
export const NOBODY = "ghost";

export function titleOf({ title }: Pick<ListItem, "title">): string {
  return printable(title, 1000) || "(no title)";
}

export function kindHeading({ noun }: Kind): string {
  return `${noun.charAt(0).toUpperCase()}${noun.slice(1)}s`;
}

export function dayOf(at: string): string {
  return `${Number(at.slice(8, 10))} ${MONTHS[Number(at.slice(5, 7)) - 1] ?? ""} ${at.slice(0, 4)}`;
}

/** Never an age, which would make an exported page wrong by tomorrow. The script makes the time local. */
export function time(at: string | null, precision: "day" | "minute" = "minute"): Content {
  if (at === null || Number.isNaN(Date.parse(at))) return "at an unknown time";
  const clock = precision === "minute" && `, ${at.slice(11, 16)} UTC`;
  return markup`<time datetime="${at.slice(0, 16)}Z">${dayOf(at)}${clock}</time>`;
}

/** The same name always gets the same colour. */
export function colourOf(name: string): Tone {
  let sum = 0;
  for (let at = 0; at < name.length; at++) sum = (sum * 31 + name.charCodeAt(at)) % 1009;
  return COLOURS[sum % COLOURS.length] ?? "grey";
}

export function pill(tone: Tone, text: Content): Html {
  return markup`<span class="pill ${tone}">${text}</span>`;
}

export function stateOf({ state, draft }: Pick<ListItem, "state" | "draft">): { state: string; tone: Tone } {
  return state === "open" && draft ? { state: "draft", tone: "grey" } : { state, tone: STATE_TONES[state] };
}

export function statePill(item: Pick<ListItem, "state" | "draft">): Html {
  const { state, tone } = stateOf(item);
  return markup`<span class="pill state ${tone}">${state}</span>`;
}

export function labelLinks(site: Site, project: Project, labels: readonly string[]): Content {
  return labels.map(
    (label) =>
      markup` <a class="label ${colourOf(label)}" href="${facetUrl(site, project, "label", label)}">${line(label) || "(blank)"}</a>`,
  );
}

export function notices(sentences: readonly string[]): Content {
  return sentences.map((sentence) => markup`<p class="notice">${line(sentence)}</p>`);
}

export function empty(heading: string, advice: Content): Html {
  return markup`<div class="empty"><h2>${heading}</h2><p>${advice}</p></div>`;
}

export interface Choice {
  text: Content;
  /** Absent where there is nothing to go to. */
  href?: string;
  isCurrent?: boolean;
}

export function choiceLinks(choices: readonly Choice[]): Content {
  return choices.map(({ text, href, isCurrent }) =>
    href === undefined
      ? markup`<span>${text}</span>`
      : markup`<a href="${href}"${isCurrent && markup` aria-current="page"`}>${text}</a>`,
  );
}

export function tabs(name: string, choices: readonly Choice[]): Html {
  return markup`<nav class="tabs" aria-label="${name}">${choiceLinks(choices)}</nav>`;
}
