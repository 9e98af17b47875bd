import type { MirroredItem } from "../source/item.js";

function partGap({ incomplete, gap_reasons }: MirroredItem, file: string): string {
  if (incomplete[file] === "truncated") return `${file} is cut short: the forge gives no more of it.`;
  const reason = gap_reasons[file]?.replace(/\.$/, "");
  return `${file} is unavailable${reason ? ` (${reason})` : ""}, so what it holds may be missing or out of date.`;
}

/** What the mirror lacks of an item, in whole sentences. */
export function gapsOf(item: MirroredItem): string[] {
  const { state, details, conversation_known, incomplete, unfinished } = item;
  const gone = { deleted: "The forge no longer shows it", transferred: "It was moved to another project" };
  return [
    state === "deleted" || state === "transferred"
      ? `${gone[state]}. This is the last copy that was mirrored.`
      : "",
    unfinished
      ? "It is incomplete: only some of its files are mirrored so far. A later sync fetches the rest."
      : "",
    !unfinished && !conversation_known ? "The conversation is unknown: it is not mirrored in full yet." : "",
    !unfinished && conversation_known && details !== "current"
      ? "The latest activity is unknown: it is not mirrored yet."
      : "",
    ...Object.keys(incomplete).map((file) => partGap(item, file)),
  ].filter(Boolean);
}
