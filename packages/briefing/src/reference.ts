// How people name an item: "12", "#12", "!12", "widgets#12", or its address on the forge.
import type { ItemKey } from "@x/mirror/read";
import { BriefingError } from "./errors.js";
import { loadItem, type MirroredItem } from "./source/item.js";
import { referenceOf, type Mirror } from "./source/mirror.js";

interface Reference {
  /** The end of the project's name, in lower case. It is empty if none was given. */
  project: string;
  /** Given only by an address. */
  host?: string;
  isReview: boolean;
  number: number;
}

const NAME = /^(?:(.*)(?=[#!]))?([#!]?)([1-9]\d{0,14})$/;
const PAGE =
  /^\/(.+?)(?:\/-)?\/(issues|work_items|discussions|pulls?|merge_requests)\/([1-9]\d{0,14})(?:[/.]|$)/;

function parse(text: string): Reference | undefined {
  if (/^https?:\/\//i.test(text) && URL.canParse(text)) {
    const { hostname, pathname } = new URL(text);
    const [, project, page = "", number] = PAGE.exec(pathname.toLowerCase()) ?? [];
    if (project === undefined) return undefined;
    const host = hostname.replace(/^www\./, "");
    return { project, host, isReview: /pull|merge/.test(page), number: Number(number) };
  }
  const [, project = "", sigil, number] = NAME.exec(text.trim()) ?? [];
  if (number === undefined) return undefined;
  return { project: project.toLowerCase(), isReview: sigil === "!", number: Number(number) };
}

function parseOrThrow(text: string): Reference {
  const reference = parse(text);
  if (reference) return reference;
  throw new BriefingError(
    "ERR_BAD_ARGUMENT",
    `"${text}" is not an item's number or address.`,
    "Give it as 12, as '!12' for a merge request, as PROJECT#12, or as its URL. A shell drops #12 as a comment.",
  );
}

function isOfProject({ manifest }: Mirror, { project, host }: Reference): boolean {
  const identity = manifest.identity.toLowerCase();
  // Some forges' identities begin with the host and its port, and others are the path alone.
  if (host !== undefined) return [project, `${host}/${project}`].includes(identity.replace(/:\d+\//, "/"));
  return project === "" || `/${identity}`.endsWith(`/${project}`);
}

function keysOf({ normaliser }: Mirror, { isReview, number }: Omit<Reference, "project">): ItemKey[] {
  return normaliser.layout.kinds
    .filter((kind) => (isReview ? kind.isReview : !kind.isReview || normaliser.reviewSigil === "#"))
    .map((kind) => ({ kind, number }));
}

/**
 * The bundles that a reference may mean, without reading the mirror. None if it is to another project.
 * `ownUrl`, the address of any of its items, tells what the forge calls itself if we reach it by another name.
 */
export function keysFor(mirror: Mirror, text: string, ownUrl = ""): ItemKey[] {
  const [reference, own] = [parse(text), parse(ownUrl)];
  if (!reference) return [];
  const isBesideOwn = own !== undefined && own.host === reference.host && own.project === reference.project;
  return isBesideOwn || isOfProject(mirror, reference) ? keysOf(mirror, reference) : [];
}

function firstItem(mirror: Mirror, reference: Reference): MirroredItem | undefined {
  for (const key of keysOf(mirror, reference)) {
    const item = loadItem(mirror, key);
    if (item) return item;
  }
  return undefined;
}

function isMeant(mirror: Mirror, reference: Reference): boolean {
  const { project, host } = reference;
  if (host === undefined) return isOfProject(mirror, reference);
  if (!mirror.manifest.identity.toLowerCase().endsWith(project.slice(project.lastIndexOf("/")))) return false;
  // Two servers can have projects of one name, and only an item's own address tells them apart.
  const own = parse(firstItem(mirror, reference)?.url ?? "");
  return own ? own.host === host && own.project === project : isOfProject(mirror, reference);
}

/** Picks the mirror that a reference is to, and gives the reference as "#12" or "!12". */
export function locate(mirrors: readonly Mirror[], text: string): { mirror: Mirror; reference: string } {
  const reference = parseOrThrow(text);
  const meant = mirrors.filter((mirror) => isMeant(mirror, reference));
  const exact = meant.find(({ manifest }) => manifest.identity.toLowerCase() === reference.project);
  const mirror = meant.length === 1 ? meant[0] : exact;
  if (mirror) return { mirror, reference: `${reference.isReview ? "!" : "#"}${reference.number}` };
  const names = (meant.length > 0 ? meant : mirrors).map(({ manifest }) => manifest.identity).join(", ");
  const project = [reference.host, reference.project].filter(Boolean).join("/");
  throw new BriefingError(
    "ERR_BAD_ARGUMENT",
    meant.length > 0 ? "More than one mirror could be meant." : `No mirror is called "${project}".`,
    `Give the item as PROJECT#${reference.number}, where PROJECT is one of: ${names}.`,
  );
}

/** Reads the item that a reference names. It needs no cache, and reads no other bundle. */
export function findItem(mirror: Mirror, text: string): MirroredItem {
  const reference = parseOrThrow(locate([mirror], text).reference);
  const item = firstItem(mirror, reference);
  if (item) return item;
  const { isReview, number } = reference;
  const other = firstItem(mirror, { ...reference, isReview: !isReview })?.key.kind;
  throw new BriefingError(
    "ERR_NO_SUCH_ITEM",
    `${mirror.manifest.identity}${isReview ? "!" : "#"}${number} is not in the mirror in ${mirror.dir}.`,
    other
      ? `For the ${other.noun} of that number, use '${referenceOf(mirror, { kind: other.name, number })}'.`
      : "It may be newer than the last sync, or have been closed before the first.",
  );
}
