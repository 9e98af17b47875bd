import { loose, withReactions, type Entry } from "@x/format";

const EMOJI = {
  "+1": "👍",
  "-1": "👎",
  laugh: "😄",
  hooray: "🎉",
  confused: "😕",
  heart: "❤️",
  rocket: "🚀",
  eyes: "👀",
};

/** The REST API gives only counts. */
export function reactionsOf(summary: unknown): Pick<Entry, "reactions"> {
  const counts = loose.record(summary);
  return counts.total_count
    ? withReactions(Object.fromEntries(Object.entries(EMOJI).map(([name, emoji]) => [emoji, counts[name]])))
    : {};
}
