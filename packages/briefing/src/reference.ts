// Finds the mirror and the item that a number or an address names.
import { bundlePath, printable, type ItemKey } from "@x/format";
import { isOfProject, parseReference as parse, type Place, type Reference } from "@x/query";
import { configuredPlaces, indexedPlaces, placesIn, renamedPlaces } from "./address.js";
import { BriefingError } from "./errors.js";
import { loadItem, type MirroredItem } from "./source/item.js";
import { referenceOf, type Mirror } from "./source/mirror.js";
import { setAsideUnder } from "./source/set-aside.js";

function parseOrThrow(text: string): Reference {
  const reference = parse(text);
  if (reference) return reference;
  throw new BriefingError(
    "ERR_BAD_ARGUMENT",
    `"${text}" is not an item's number or address.`,
    "Give it as 12, as '!12' for a merge request, as PROJECT#12, or as its URL. A shell drops #12 as a comment.",
  );
}

/** `seen` are the places that the mirror's own addresses name. They differ from the configured ones after a rename. */
function isOfMirror(mirror: Mirror, reference: Reference, seen: readonly Place[]): boolean {
  const places = reference.host === undefined ? seen : [...configuredPlaces(mirror), ...seen];
  return isOfProject(reference, mirror.manifest.identity, places);
}

function keysOf({ normaliser }: Mirror, { isReview, number }: Omit<Reference, "project">): ItemKey[] {
  return normaliser.layout.kinds
    .filter((kind) => (isReview ? kind.isReview : !kind.isReview || normaliser.reviewSigil === "#"))
    .map((kind) => ({ kind, number }));
}

/**
 * The bundles that a reference may mean, without reading the mirror. None if it is to another project.
 * `ownUrl`, the address of any of its items, tells what the forge calls itself and the project, if we know them by other names.
 */
export function keysFor(mirror: Mirror, text: string, ownUrl = ""): ItemKey[] {
  const reference = parse(text);
  const seen = [...placesIn([ownUrl]), ...renamedPlaces(mirror)];
  return reference && isOfMirror(mirror, reference, seen) ? keysOf(mirror, reference) : [];
}

function firstItem(mirror: Mirror, reference: Reference): MirroredItem | undefined {
  for (const key of keysOf(mirror, reference)) {
    const item = loadItem(mirror, key);
    if (item) return item;
  }
  return undefined;
}

function placesOfItem(mirror: Mirror, reference: Reference): Place[] {
  const item = firstItem(mirror, reference);
  return item ? placesIn([item, ...item.entries].map(({ url }) => url)) : [];
}

/** As on the forge, a project that has a name now wins over one that had it before. */
function mirrorsMeant(mirrors: readonly Mirror[], reference: Reference): Mirror[] {
  const isMeant = (mirror: Mirror): boolean =>
    isOfMirror(mirror, reference, [...renamedPlaces(mirror), ...placesOfItem(mirror, reference)]) ||
    isOfMirror(mirror, reference, [...renamedPlaces(mirror), ...indexedPlaces(mirror)]);
  // Two servers can have projects of one name, and only their items' own addresses tell them apart.
  const named = mirrors.filter((mirror) =>
    reference.host === undefined
      ? isOfMirror(mirror, reference, [])
      : configuredPlaces(mirror).some(({ project }) => project === reference.project) && isMeant(mirror),
  );
  return named.length > 0 ? named : mirrors.filter(isMeant);
}

/** An address from before a rollback can name an item, or a comment, that the mirror now keeps under another number. */
function numberMeant(mirror: Mirror, reference: Reference): number {
  const kinds = keysOf(mirror, reference).map(({ kind }) => kind);
  const former =
    mirror.manifest.rollback && reference.host !== undefined
      ? setAsideUnder(mirror, kinds, reference.number)
      : [];
  if (former.length === 0) return reference.number;
  const items = [firstItem(mirror, reference), ...former.map((key) => loadItem(mirror, key))];
  const meant =
    items.find((item) => item?.entries.some(({ id }) => id !== undefined && id === reference.anchor)) ??
    items.find(Boolean);
  return meant?.key.number ?? reference.number;
}

/** Picks the mirror that a reference is to, and gives the reference as "#12" or "!12". */
export function locate(mirrors: readonly Mirror[], text: string): { mirror: Mirror; reference: string } {
  const reference = parseOrThrow(text);
  const meant = mirrorsMeant(mirrors, reference);
  const exact = meant.find(({ manifest }) => manifest.identity.toLowerCase() === reference.project);
  const having = meant.length > 1 && !exact ? meant.filter((each) => firstItem(each, reference)) : [];
  const mirror = meant.length === 1 ? meant[0] : (exact ?? (having.length === 1 ? having[0] : undefined));
  if (mirror)
    return { mirror, reference: `${reference.isReview ? "!" : "#"}${numberMeant(mirror, reference)}` };
  if (having.length > 1) {
    const offer = (each: Mirror): string =>
      `${each.manifest.identity}${reference.isReview ? "!" : "#"}${reference.number} (${printable(firstItem(each, reference)?.title ?? "", 50)})`;
    throw new BriefingError(
      "ERR_BAD_ARGUMENT",
      "More than one mirror could be meant.",
      `Give one of: ${having.map(offer).join(", ")}.`,
    );
  }
  const names = (meant.length > 0 ? meant : mirrors).map(({ manifest }) => manifest.identity).join(", ");
  const project = [reference.host, reference.project].filter(Boolean).join("/");
  throw new BriefingError(
    "ERR_BAD_ARGUMENT",
    meant.length > 0 ? "More than one mirror could be meant." : `No mirror is called "${project}".`,
    `Give the item as PROJECT#${reference.number}, where PROJECT is one of: ${names}.`,
  );
}

/** Every item that a reference can mean. On GitLab a bare number is that of an issue and of a merge request. */
export function itemsMeant(mirrors: readonly Mirror[], reference: Reference): Map<Mirror, MirroredItem[]> {
  return new Map(
    mirrorsMeant(mirrors, reference).map((mirror) => {
      const number = numberMeant(mirror, reference);
      const keys = reference.isBare
        ? mirror.normaliser.layout.kinds.map((kind) => ({ kind, number }))
        : keysOf(mirror, { ...reference, number });
      return [mirror, keys.flatMap((key) => loadItem(mirror, key) ?? [])];
    }),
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
    `${mirror.manifest.identity}${isReview ? mirror.normaliser.reviewSigil : "#"}${number} is not in the mirror in ${mirror.dir}.`,
    other
      ? `For the ${other.noun} of that number, use '${referenceOf(mirror, { kind: other.name, number })}'.`
      : keysOf(mirror, reference).some((key) => mirror.manifest.withheld?.includes(bundlePath(key)))
        ? "It is not public, so this published copy lacks it. A sync with a token fetches it."
        : "It may be newer than the last sync, or have been closed before the first.",
  );
}
