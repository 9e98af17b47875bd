import type { MirroredItem } from "../source/item.js";

/** What the mirror lacks of an item, in whole sentences. */
export function gapsOf({ details, conversation_known, incomplete }: MirroredItem): string[] {
  return [
    conversation_known ? "" : "The conversation is unknown: it is not mirrored in full yet.",
    conversation_known && details !== "current"
      ? "The latest activity is unknown: it is not mirrored yet."
      : "",
    ...Object.entries(incomplete).map(([file, why]) => `${file} is ${why} on the forge's side.`),
  ].filter(Boolean);
}
