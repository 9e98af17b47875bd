import { isSpeech, type Entry } from "@x/format";
import { isByBot, loginOf, msOf } from "../entries.js";
import type { MirroredItem } from "../source/item.js";
import type { WrittenVerdicts } from "./written-verdicts.js";

/** Some forges store the words of a review as a comment, a moment apart from its verdict. */
const SAME_REVIEW_MS = 5000;

/** An approval with more words than these also makes a remark or asks something. */
const BARE_APPROVAL_WORDS = 6;

/**
 * The comments that may want an answer. A verdict does not, since it makes the item ready or blocked,
 * and it settles what its author had said outside threads.
 */
function openRemarks({ entries }: MirroredItem, written: WrittenVerdicts): Entry[] {
  const isVerdict = (entry: Entry): boolean =>
    entry.verdict === "approved" ||
    entry.verdict === "changes_requested" ||
    (written.get(entry)?.some(({ type }) => type === "approval") ?? false);
  const verdicts = new Map(entries.filter(isVerdict).map((entry) => [loginOf(entry), entry]));
  return entries.filter((entry) => {
    if (!isSpeech(entry) || isByBot(entry) || entry.body.trim() === "") return false;
    if (entry.thread) return entry.thread.resolved !== true;
    const verdict = verdicts.get(loginOf(entry));
    const afterMs = msOf(entry.at) - msOf(verdict?.at);
    if (Math.abs(afterMs) > SAME_REVIEW_MS) return afterMs > 0;
    const words = entry.body.trim().split(/\s+/, BARE_APPROVAL_WORDS + 1);
    return verdict?.verdict !== "changes_requested" && words.length > BARE_APPROVAL_WORDS;
  });
}

/** For each person, the latest comment since their own last word that answers them or is on their item. */
export function repliesOf(item: MirroredItem, written: WrittenVerdicts): Map<string, Entry> {
  const author = loginOf(item);
  const speech = item.entries.filter((entry) => isSpeech(entry) && !isByBot(entry));
  const positions = new Map(speech.map((entry, at) => [entry, at]));
  const positionOf = (entry: Entry | undefined): number => (entry && positions.get(entry)) ?? -1;
  const lastWords = new Map(speech.map((entry) => [loginOf(entry), entry]));
  const remarks = openRemarks(item, written);
  const lastInThreads = new Map(remarks.map((entry) => [entry.thread?.id, entry]));

  const replies = new Map<string, Entry>();
  const offer = (to: string, entry: Entry | undefined): void => {
    const latest = Math.max(positionOf(lastWords.get(to)), positionOf(replies.get(to)));
    if (entry && positionOf(entry) > latest) replies.set(to, entry);
  };
  if (!isByBot(item)) offer(author, remarks.at(-1));
  // The comments outside threads count as one more thread.
  for (const entry of speech) {
    if (entry.thread || entry.body !== "" || entry.verdict !== "commented")
      offer(loginOf(entry), lastInThreads.get(entry.thread?.id));
  }
  return replies;
}
