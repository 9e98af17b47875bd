// Makes a text's links lead into the restored project, so that they work with the old forge gone.
import { replaceLinks, replaceProse, type PageView } from "@x/format";
import { slotName, type Numbers, type Slot } from "./numbers.js";
import { ownPage, type OwnPages } from "./own-pages.js";
import type { Source } from "./source.js";

const ITEM_ADDRESS =
  /^https?:\/\/([^/]+)\/(.+?)(?:\/-)?\/(issues|work_items|discussions|pulls?|merge_requests)\/(\d{1,9})(?=$|[/?#])(.*)/i;
/** An address in angle brackets, which make it a link. */
const AUTOLINK = /(?<!\]\(\s?|\]:\s)<(https?:\/\/[^\s<>]{1,2000})>/g;
/** GitLab's way to name a merge request, and any forge's to name an item together with its project. */
const REFERENCE = /(?<![\w./!#&=?-])([\w.-]+(?:\/[\w.-]+)+)?([!#])(\d{1,9})\b/g;
/** What stands before the target of a link, a definition or an HTML attribute. */
const BEFORE_TARGET = /(\]\(\s?<?|\]:\s+<?|=["']?)$/;

export interface LinkTargets {
  source: Source;
  numbers: Numbers;
  itemPath(slot: Slot): string;
  pages: OwnPages;
  pagePath(view: PageView, rest: string): string;
  /** The new address of an uploaded file. Undefined if the mirror has none for this one. */
  filePath(address: string): string | undefined;
}

/** Text that Markdown shows as it is. */
export function escaped(text: string): string {
  return text.replace(/[\\`*_[\]<>&~|#!@$]/g, "\\$&").replace(/\s+/g, " ");
}

/** `label` is what a bare address becomes, since a path alone is no link. */
function placed(path: string, label: string, before: string): string {
  if (BEFORE_TARGET.test(before)) return path;
  // Within brackets, an address is the text of another link.
  return before.endsWith("[") ? label : `[${label}](${path})`;
}

function newAddress(targets: LinkTargets, address: string, before: string): string | undefined {
  const file = targets.filePath(address);
  if (file !== undefined) return placed(file, escaped(file.replace(/.*\/(\w+-)?/, "")), before);
  const page = ownPage(targets.source, targets.pages, address);
  if (page)
    return placed(
      targets.pagePath(page.view, page.rest),
      escaped(page.rest.replace(/\b([\da-f]{10})[\da-f]{30}\b/g, "$1")),
      before,
    );
  const [, host, name = "", family = "", digits, rest = ""] = ITEM_ADDRESS.exec(address) ?? [];
  const slot =
    host && targets.source.isOwn(name, host)
      ? targets.numbers.referredTo(family === "merge_requests", Number(digits))
      : undefined;
  // A comment gets a new anchor, which cannot be known beforehand.
  return slot
    ? placed(targets.itemPath(slot), `${slotName(slot)}${rest.includes("#") ? " (comment)" : ""}`, before)
    : undefined;
}

export function withNewReferences({ source, numbers }: LinkTargets, prose: string): string {
  return prose.replace(REFERENCE, (reference, name: string | undefined, sigil: string, digits: string) => {
    const isOurs =
      (name === undefined || source.isOwn(name)) && (sigil === "#" || source.normaliser.reviewSigil === "!");
    const slot = isOurs ? numbers.referredTo(sigil === "!", Number(digits)) : undefined;
    return slot ? slotName(slot) : reference;
  });
}

export function withNewLinks(targets: LinkTargets, text: string): string {
  const withoutBrackets = (link: string, address: string): string => newAddress(targets, address, "") ?? link;
  const referred = /[!#]\d|<http/.test(text)
    ? replaceProse(text, (prose) => withNewReferences(targets, prose).replace(AUTOLINK, withoutBrackets))
    : text;
  return referred.includes("/")
    ? replaceLinks(referred, (address, before) => newAddress(targets, address, before))
    : referred;
}
