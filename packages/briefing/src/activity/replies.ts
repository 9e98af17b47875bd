// Finds the comments that answer a person, and that the person has not answered in turn.
import { isSpeech, type Entry } from "@x/format";
import { isByBot, loginOf, msOf } from "../entries.js";
import type { MirroredItem } from "../source/item.js";
import { addresseesIn } from "./addressees.js";
import { asksSomething, isOnlyCommands, isOnlyManners } from "./gist.js";
import { lastPushMs } from "./reviews.js";
import type { WrittenVerdicts } from "./written-verdicts.js";

/** Some forges store the words of a review as a comment, a moment apart from its verdict. */
const SAME_REVIEW_MS = 5000;

/** An approval with more words than these also makes a remark or asks something. */
const BARE_APPROVAL_WORDS = 6;

/** An item's verdicts, and what they have settled. */
export class Settled {
  readonly #written: WrittenVerdicts;
  readonly #lastVerdicts: Map<string, Entry>;
  readonly #pushedMs: number;

  constructor(item: MirroredItem, written: WrittenVerdicts) {
    this.#written = written;
    const verdicts = item.entries.filter(
      (entry) => this.isApproval(entry) || entry.verdict === "changes_requested",
    );
    this.#lastVerdicts = new Map(verdicts.map((entry) => [loginOf(entry), entry]));
    this.#pushedMs = lastPushMs(item);
  }

  isApproval(entry: Entry): boolean {
    return (
      entry.verdict === "approved" || (this.#written.get(entry) ?? []).some(({ type }) => type === "approval")
    );
  }

  /** The verdict that an entry is, or that it gives the words of. Only each person's last is known. */
  verdictOf(entry: Entry): Entry | undefined {
    const verdict = this.#lastVerdicts.get(loginOf(entry));
    return Math.abs(msOf(entry.at) - msOf(verdict?.at)) <= SAME_REVIEW_MS ? verdict : undefined;
  }

  /**
   * Whether a comment may want an answer. A verdict does not, since it makes the item ready or blocked,
   * and it settles what its author had said outside threads.
   */
  isOpenRemark(entry: Entry): boolean {
    if (entry.body.trim() === "" || isOnlyCommands(entry.body) || isOnlyManners(entry.body)) return false;
    if (entry.thread) return entry.thread.resolved !== true;
    const verdict = this.verdictOf(entry);
    if (!verdict) return msOf(entry.at) > msOf(this.#lastVerdicts.get(loginOf(entry))?.at);
    const words = entry.body.trim().split(/\s+/, BARE_APPROVAL_WORDS + 1);
    return verdict.verdict !== "changes_requested" && words.length > BARE_APPROVAL_WORDS;
  }

  /** Reviewers often leave their threads open. A later verdict on the current head shows that they are done with them. */
  isDoneWith(login: string, { at }: Entry): boolean {
    return msOf(this.#lastVerdicts.get(login)?.at) > Math.max(msOf(at), this.#pushedMs);
  }
}

/** For each comment, the last one before it that somebody else wrote in the same place. */
function precedingOf(speech: readonly Entry[], placeOf: (entry: Entry) => unknown): Map<Entry, Entry> {
  const preceding = new Map<Entry, Entry>();
  const lastIn = new Map<unknown, Entry>();
  for (const entry of speech) {
    const last = lastIn.get(placeOf(entry));
    const other = last && loginOf(last) === loginOf(entry) ? preceding.get(last) : last;
    if (other) preceding.set(entry, other);
    lastIn.set(placeOf(entry), entry);
  }
  return preceding;
}

/** Gives the function that tells whose words a comment follows, and may be taken to answer. */
function followedIn(
  item: MirroredItem,
  speech: Entry[],
  settled: Settled,
): (entry: Entry) => Entry | undefined {
  const inSamePlace = precedingOf(speech, ({ thread }) => thread?.id);
  const anywhere = precedingOf(speech, () => "item");
  return (entry) => {
    if (entry.thread) return inSamePlace.get(entry);
    // The author may answer a review's threads all at once.
    const before = (loginOf(entry) === loginOf(item) ? anywhere : inSamePlace).get(entry);
    // Who has approved has left the conversation, unless they are asked something.
    const verdict = before && settled.verdictOf(before);
    return verdict && settled.isApproval(verdict) && !asksSomething(entry.body) ? undefined : before;
  };
}

/**
 * For each person, the latest comment that waits for their answer: one that follows their words, quotes them or
 * names them, or any on their own item. In a thread they must answer there, and otherwise anywhere.
 */
export function repliesOf(item: MirroredItem, settled: Settled): Map<string, Entry> {
  // A review without words or verdict only wraps comments on code.
  const speech = item.entries.filter(
    (entry) => isSpeech(entry) && !isByBot(entry) && (entry.body !== "" || entry.verdict !== "commented"),
  );
  // A "Same here" between a question and its answer does not part them.
  const followed = followedIn(
    item,
    speech.filter(({ body, verdict }) => verdict ?? !isOnlyManners(body)),
    settled,
  );
  const addressees = addresseesIn([item, ...speech]);
  const lastWords = new Map<string, number>();
  speech.forEach((entry, at) => {
    lastWords.set(loginOf(entry), at).set(`${loginOf(entry)} ${entry.thread?.id ?? ""}`, at);
  });

  const replies = new Map<string, Entry>();
  speech.forEach((entry, at) => {
    if (!settled.isOpenRemark(entry)) return;
    const { named, isDirected } = addressees(at + 1);
    const before = isDirected ? undefined : followed(entry);
    for (const to of [
      ...named,
      ...(before ? [loginOf(before)] : []),
      ...(isByBot(item) ? [] : [loginOf(item)]),
    ]) {
      const isAnswered = entry.thread?.path
        ? (lastWords.get(`${to} ${entry.thread.id}`) ?? -1) >= at || settled.isDoneWith(to, entry)
        : (lastWords.get(to) ?? -1) >= at;
      if (!isAnswered) replies.set(to, entry);
    }
    // What the author says next is more likely the answer than a bystander's remark that came between.
    if (loginOf(entry) !== loginOf(item) || entry.thread || isDirected) return;
    for (const [to, reply] of replies) if (reply === before && to !== loginOf(item)) replies.set(to, entry);
  });
  return replies;
}
