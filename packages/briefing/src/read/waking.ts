// When a snooze ends.
import { isSpeech, type Entry, type Todo } from "@x/format";
import { reasonsOf } from "../activity/activity.js";
import { isPush } from "../activity/reviews.js";
import { isByBot, loginOf, msOf } from "../entries.js";
import type { MirroredItem } from "../source/item.js";
import { loginKey, type Mirror } from "../source/mirror.js";
import { callKey, callsOf, type Call } from "./sighting.js";
import type { Snooze } from "./snooze-files.js";

/** The mirror does not tell since when these hold, so only their appearing is news. */
const UNDATED = new Set(["conflicts", "waiting_on_author", "changes_requested"]);

function isNewCall(call: Call, { standing, awaited, seen_ms, snoozed_at }: Snooze): boolean {
  if (call.code === "review_requested") return !awaited.includes(call.to ?? "");
  if (!standing) return call.at > (call.code === "todo" ? msOf(snoozed_at) : seen_ms);
  const before = standing[callKey(call)];
  return before === undefined || (call.at > before && !UNDATED.has(call.code));
}

/** Whether it has become the user's turn since the snooze, even if they have taken that turn by now. */
function wasCalled(mirror: Mirror, item: MirroredItem, todos: readonly Todo[], snooze: Snooze): boolean {
  const isMe = (login: string): boolean => mirror.me.includes(loginKey(login));
  const isMine = isMe(loginOf(item));
  const later = item.entries.filter(({ at }) => msOf(at) > snooze.seen_ms);
  const callsMe = ({ action, targets, verdict }: Entry): boolean =>
    (isMine && verdict === "changes_requested") ||
    ((action === "assigned" || action === "review_requested") && !!targets?.some(isMe));
  if (later.some((entry) => !isByBot(entry) && !isMe(loginOf(entry)) && callsMe(entry))) return true;
  // The author's push mends a conflict or a check without a trace, and shows that they are back at work.
  if (isMine && later.some((entry) => isPush(entry) && !isByBot(entry))) return true;
  // The user's answer ends a request, but must not bring the snooze back. So look before each answer too.
  const answers = later.filter((entry) => isSpeech(entry) && isMe(loginOf(entry)));
  return [Infinity, ...answers.map((entry) => item.entries.indexOf(entry))].some((end) => {
    const reasons = reasonsOf({ ...item, entries: item.entries.slice(0, end) }, mirror.conventions);
    return callsOf(item.author?.login ?? null, reasons, todos).some(
      (call) => (call.to === undefined || isMe(call.to)) && !isMe(call.by ?? "") && isNewCall(call, snooze),
    );
  });
}

/** Whether it was merged, closed or reopened since the snooze. That is news, which a snooze would hide for good. */
function hasChangedState({ state, closed_at, entries }: MirroredItem, snooze: Snooze): boolean {
  const isLater = (at: string | null): boolean => msOf(at) > snooze.seen_ms;
  return (
    (snooze.state ? state !== snooze.state : state !== "open" && isLater(closed_at)) ||
    entries.some(({ action, at }) => action === "reopened" && isLater(at))
  );
}

export function isOver(
  mirror: Mirror,
  item: MirroredItem,
  todos: readonly Todo[],
  snooze: Snooze,
  nowMs: number,
): boolean {
  if (hasChangedState(item, snooze)) return true;
  return snooze.until === null ? wasCalled(mirror, item, todos, snooze) : msOf(snooze.until) <= nowMs;
}
