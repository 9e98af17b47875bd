import { itemKey } from "../activity/seen.js";
import { msOf, nameOf } from "../entries.js";
import type { Conversation } from "../show/show.js";
import type { Step } from "../show/steps.js";
import { loginKey, type Mirror } from "../source/mirror.js";
import { acknowledgementOf } from "./acknowledgement.js";

/** Tells which of an item's steps others have added since the last acknowledged briefing. Before the first, none. */
export function newSince(
  mirror: Mirror,
  item: Conversation,
  { stateDir }: { stateDir?: string } = {},
): (step: Step) => boolean {
  const acknowledgement = acknowledgementOf(mirror, stateDir);
  if (!acknowledgement) return () => false;
  const [, readMs, , participants] = acknowledgement.find(itemKey(item)) ?? [];
  const lastSpokeMs = new Map(participants?.map(([login, , lastMs]) => [login, lastMs]));
  return (step) => {
    const { type, author, at, deleted } = step;
    const isComment = type === "comment" || type === "review";
    if (deleted || (author !== null && mirror.me.includes(loginKey(author)))) return false;
    if (!participants) return msOf(at) >= acknowledgement.floor_ms;
    // A comment on code is dated when it is drafted, which can be long before anybody else sees it.
    return msOf(at) > ((isComment ? lastSpokeMs.get(author ?? nameOf(null)) : readMs) ?? 0);
  };
}
