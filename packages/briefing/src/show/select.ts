// Which steps of a conversation `since` and `unresolved` keep.
import { msOf } from "../entries.js";
import { loginsOf, type Mirror } from "../source/mirror.js";
import { parseWhen } from "../releases.js";
import type { Step } from "./steps.js";

export interface Selection {
  /** A span such as "3d", a date, "release", a release's tag, or "mine" for all after my last word. */
  since?: string;
  /** Only the threads that are not known to be resolved. */
  unresolved?: boolean;
  /** What a span counts back from. Default: the present. */
  nowMs?: number;
}

/** Without a login, a forge may not tell whether a thread on code is resolved. Such a thread is kept. */
function mayBeUnresolved({ thread }: Step): boolean {
  return thread !== null && !(thread.resolved ?? thread.path === null);
}

function stepsSince(mirror: Mirror, steps: Step[], since: string, nowMs: number | undefined): Step[] {
  if (since.toLowerCase() !== "mine") {
    const sinceMs = parseWhen(mirror, since, nowMs);
    return steps.filter(({ at }) => at === null || msOf(at) >= sinceMs);
  }
  const me = loginsOf(mirror, "@me");
  const isMyWord = ({ type, author, at }: Step): boolean =>
    (type === "comment" || type === "review") && at !== null && me.includes(author?.toLowerCase() ?? "");
  return steps.slice(steps.findLastIndex(isMyWord) + 1);
}

export function selectSteps(mirror: Mirror, steps: Step[], { since, unresolved, nowMs }: Selection): Step[] {
  const recent = since === undefined ? steps : stepsSince(mirror, steps, since, nowMs);
  return unresolved ? recent.filter(mayBeUnresolved) : recent;
}
