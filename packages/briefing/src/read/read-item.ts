// One item for somebody who reads it: with its news marked, and ready to be marked as read.
import { findItem } from "../reference.js";
import { newComments } from "../show/overview.js";
import { conversationOf, localReach, type Conversation, type ShowOptions } from "../show/show.js";
import { countShown, type Step } from "../show/steps.js";
import type { Mirror } from "../source/mirror.js";
import { unreadBaseline } from "./acknowledgement.js";
import { newSince } from "./new-steps.js";
import { offerOf, type Offer } from "./sighting.js";
import { sightingOfItem } from "./snooze.js";
import type { StateOptions } from "./state-paths.js";

export interface ReadOptions extends ShowOptions, StateOptions {
  /** Only what is new. A new reply comes with its whole thread. */
  onlyNew?: boolean;
}

export interface ReadItem {
  /** The steps that others have added since it was read have `new`. */
  item: Conversation;
  /** How many new comments are missing or cut short in `shown`, which is `item` or a part of it. */
  unshown: (shown?: Conversation) => number;
  /** For `markRead` and `snooze`. Mark it as read only if `unshown` gives 0. */
  offer: () => Offer;
}

function onlyNew(item: Conversation): Conversation {
  const threads = new Set(item.conversation.flatMap((step) => (step.new && step.thread?.id) || []));
  const conversation = item.conversation.filter((step) => step.new ?? threads.has(step.thread?.id ?? ""));
  const omitted = item.omitted + countShown(item.conversation) - countShown(conversation);
  return { ...item, conversation, omitted };
}

/** Like `show`, but it also knows what has been read. */
export function readItem(mirror: Mirror, reference: string, options: ReadOptions = {}): ReadItem {
  const { nowMs = Date.now(), since, unresolved, earlier } = options;
  const stored = findItem(mirror, reference);
  const selected = conversationOf(mirror, stored, options, localReach(mirror));
  const whole = since === undefined && !unresolved ? selected : conversationOf(mirror, stored, { earlier });
  const isNew = newSince(mirror, whole, options);
  const marked = (steps: Step[]): Step[] =>
    steps.map((step) => (isNew(step) ? { ...step, new: true } : step));
  const withMarks = { ...selected, conversation: marked(selected.conversation) };
  const item = options.onlyNew ? onlyNew(withMarks) : withMarks;
  return {
    item,
    unshown(shown = item) {
      const bodies = new Map(shown.conversation.map(({ id, body }) => [id, body]));
      return newComments(marked(whole.conversation)).filter(({ id, body }) => bodies.get(id) !== body).length;
    },
    offer() {
      const { sinceMs } = unreadBaseline(mirror, { ...options, nowMs });
      return offerOf(mirror, {
        atMs: nowMs,
        sinceMs,
        isBriefing: false,
        items: [sightingOfItem(mirror, stored)],
      });
    },
  };
}
