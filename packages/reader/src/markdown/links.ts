import type { Dialect } from "@x/format";
import { escape } from "@x/briefing/html";
import { nameToEmoji } from "gemoji";
import type { PageIds } from "./anchors.js";

export interface Target {
  href: string;
  /** Set for an attachment that the mirror holds. */
  saved?: { as: "image" | "video" | "download"; name: string };
  /** A short name for the address, such as "#12". */
  label?: string;
}

/** Where the links of one item's texts lead. Undefined leaves the words as plain text. */
export interface Links {
  /** That of the forge which the texts come from. */
  dialect?: Dialect | undefined;
  /** Shared by all the texts of a page. */
  ids?: PageIds;
  address(url: string): Target | undefined;
  /** Takes "#12", "!12", "name#12" or "owner/name#12". */
  reference(text: string): string | undefined;
  person(login: string): string;
  /** The HTML for the code of a "suggestion" fence, if the lines that it is about are known. */
  suggestion?(code: string): string | undefined;
}

export function linkStart({ href, saved }: Target): string {
  const download = saved?.as === "download" ? ` download="${escape(saved.name)}"` : "";
  return `<a href="${escape(href)}"${download}>`;
}

/** An image that is not saved becomes a link: to load it would tell its host who reads what, and when. */
export function media(target: Target | undefined, alt: string, isInLink: boolean): string {
  const src = escape(target?.href ?? "");
  if (target?.saved?.as === "image")
    return `<img src="${src}" alt="${escape(alt || "Attached image")}" loading="lazy">`;
  if (target?.saved?.as === "video") return `<video src="${src}" controls preload="metadata"></video>`;
  const name = target?.saved ? `Download ${alt || target.saved.name}` : `Image${alt && `: ${alt}`}`;
  const label = `<span class="unloaded">${escape(name)}</span>`;
  return target && !isInLink ? `${linkStart(target)}${label}</a>` : label;
}

const REFERENCE = String.raw`(?:(?:\w[\w.-]{0,100}(?:/[\w.-]{1,100}){0,20}(?<![.-]))?[#!]|GH-)[1-9]\d{0,14}\b`;
const MENTION = String.raw`@[a-z\d](?:[\w.-]{0,100}[a-z\d])?(?![\w@/])`;
const EMOJI = String.raw`:[\w+-]{1,50}:`;
/** As in "pre-#12", "#12/#13" and "#12-#15". */
const JOINED = String.raw`(?<=\w-|[#!]\d{1,15}/)[#!][1-9]\d{0,14}\b`;
const SHORTHAND = new RegExp(String.raw`(?<![\w&/@.-])(?:${REFERENCE}|${MENTION}|${EMOJI})|${JOINED}`, "gi");

/** Links "#12" and "@name", and draws ":tada:", in text that is escaped already. */
export function expandShorthand(html: string, links: Links): string {
  if (!/[#!]\d|[@:][\w+-]|GH-\d/i.test(html)) return html;
  return html.replace(SHORTHAND, (word) => {
    if (word.startsWith(":")) {
      const name = word.slice(1, -1);
      return Object.hasOwn(nameToEmoji, name) ? (nameToEmoji[name] ?? word) : word;
    }
    // Only within a group is a project known by its name alone.
    if (!links.dialect?.hasSubgroups && /^[^/]+[#!]/.test(word)) return word;
    const reference = links.dialect?.knowsGhPrefix ? word.replace(/^GH-(?=\d+$)/i, "#") : word;
    const href = word.startsWith("@") ? links.person(word.slice(1)) : links.reference(reference);
    return href === undefined ? word : `${linkStart({ href })}${word}</a>`;
  });
}
