// The way into a long conversation: which threads are open, and what is new.
import { isSpeech } from "@x/format";
import { sentencesOf } from "../activity/prose.js";
import { commentGistOf } from "../activity/gist.js";
import { quotable } from "../activity/quotes.js";
import { plural } from "../words.js";
import { groupSteps, isEmptyReview, type Step, type StepGroup } from "./steps.js";

/** Where the forge does not tell, a thread on code that has changed since is "outdated", and any other "unknown". */
export type ThreadState = "unresolved" | "unknown" | "outdated" | "resolved";

export const RESOLUTION_UNKNOWN =
  "Which threads are resolved is unknown: the forge tells that only to a sync with a token.";

const SEARCHED_CHARS = 4096;

/** Undefined for a step that is in no thread, or in one that cannot be resolved. */
export function threadState({ thread }: Pick<Step, "thread">): ThreadState | undefined {
  if (!thread || thread.deleted) return undefined;
  if (thread.resolved !== null) return thread.resolved ? "resolved" : "unresolved";
  if (thread.path === null) return undefined;
  return thread.outdated ? "outdated" : "unknown";
}

/** A review that only wraps comments on code is shown by those comments. */
export function newComments(steps: readonly Step[]): Step[] {
  return steps.filter((step) => step.new && isSpeech(step) && !isEmptyReview(step));
}

/** The sentence of a comment that says the most. It is empty for one that the forge folds. */
export function gistOfStep({ body, hidden, deleted }: Step): string {
  const text = hidden || deleted ? "" : body.slice(0, SEARCHED_CHARS);
  return quotable(commentGistOf(sentencesOf(text), () => text));
}

export interface Overview {
  threads: Record<ThreadState, StepGroup[]>;
  /** Those that are unresolved, or may be and are on current code. */
  open: StepGroup[];
  /** The threads with new comments, and the new comments outside threads, oldest first. */
  news: StepGroup[];
  /** Such as "3 unresolved, 40 resolved". It is empty if there are no threads. */
  threadCounts: string;
  /** Such as "4 comments, 2 events". It is empty if nothing is new. */
  newCounts: string;
}

const STATE_WORDS: Record<ThreadState, string> = {
  unresolved: "unresolved",
  unknown: "on current code",
  outdated: "outdated",
  resolved: "resolved",
};

export function overviewOf(steps: readonly Step[]): Overview {
  const groups = groupSteps(steps);
  const having = (...states: ThreadState[]): StepGroup[] =>
    groups.filter(([first]) => states.some((state) => threadState(first) === state));
  const threads = {
    unresolved: having("unresolved"),
    unknown: having("unknown"),
    outdated: having("outdated"),
    resolved: having("resolved"),
  };
  const comments = newComments(steps).length;
  const others = steps.filter((step) => step.new && !isSpeech(step)).length;
  return {
    threads,
    open: having("unresolved", "unknown"),
    news: groups.filter((group) => newComments(group).length > 0),
    threadCounts: Object.entries(threads)
      .flatMap(([state, { length }]) => (length > 0 ? `${length} ${STATE_WORDS[state as ThreadState]}` : []))
      .join(", "),
    newCounts: [comments > 0 && plural(comments, "comment"), others > 0 && plural(others, "event")]
      .filter(Boolean)
      .join(", "),
  };
}
