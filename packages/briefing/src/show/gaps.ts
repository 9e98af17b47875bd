import { bundlePath } from "@x/format";
import type { MirroredItem, State } from "../source/item.js";
import { referenceOf, type Mirror } from "../source/mirror.js";
import { setAsideUnder } from "../source/set-aside.js";
import { isTurnedOff } from "../source/turned-off.js";

const GONE: Partial<Record<State, string>> = {
  deleted: "The forge no longer shows it",
  transferred: "It was moved to another project",
  lost: "The forge lost it when its server was rolled back",
};

function partGap(
  { normaliser }: Mirror,
  { key, incomplete, gap_reasons }: MirroredItem,
  file: string,
): string {
  const name =
    file === key.kind.files[0] ? "description and details" : (normaliser.partNames?.[file] ?? "other data");
  if (incomplete[file] === "truncated")
    return `Some of its ${name} are missing: the forge gives no more of them.`;
  const reason = gap_reasons[file]?.replace(/\.$/, "");
  return `Its ${name} are unavailable${reason ? ` (${reason})` : ""}, so they may be missing or out of date here.`;
}

function formerHolders(mirror: Mirror, { key }: MirroredItem): string[] {
  const { layout, reviewSigil } = mirror.normaliser;
  const keys = mirror.manifest.rollback
    ? setAsideUnder(mirror, reviewSigil === "#" ? layout.kinds : [key.kind], key.number)
    : [];
  return keys.map(
    ({ kind, number }) =>
      `What the forge had under this number before a rollback is kept as ${referenceOf(mirror, { kind: kind.name, number })}.`,
  );
}

/** What the mirror lacks of an item, in whole sentences. The files that are `mended` count as whole. */
export function gapsOf(mirror: Mirror, item: MirroredItem, mended: readonly string[] = []): string[] {
  const { state, details, conversation_known, incomplete, unfinished } = item;
  if (item.withheld) return ["It is gone: the forge has deleted it. Nothing else of it is given out."];
  return [
    GONE[state] ? `${GONE[state]}. This is the last copy that was mirrored.` : "",
    item.former_number
      ? `Its number was ${item.former_number}, under which the forge now has something else.`
      : "",
    ...formerHolders(mirror, item),
    mirror.manifest.withheld?.includes(bundlePath(item.key))
      ? "Its private parts are not in this published copy. A sync with a token fetches them."
      : "",
    isTurnedOff(mirror, item.key.kind)
      ? `The project has turned off its ${item.key.kind.noun}s. This is the last copy that was mirrored.`
      : "",
    unfinished
      ? "It is incomplete: only a part of it is mirrored so far. A later sync fetches the rest."
      : "",
    !unfinished && !conversation_known ? "The conversation is unknown: it is not mirrored in full yet." : "",
    !unfinished && conversation_known && details !== "current"
      ? "The latest activity is unknown: it is not mirrored yet."
      : "",
    ...Object.keys(incomplete)
      .filter((file) => !mended.includes(file))
      .map((file) => partGap(mirror, item, file)),
  ].filter(Boolean);
}
