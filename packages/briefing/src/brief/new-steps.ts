import { isSpamOrAbuse } from "@x/format";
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
  const [, readMs, , participants] = acknowledgement.items[itemKey(item)] ?? [];
  const lastSpokeMs = new Map(participants?.map(([login, , lastMs]) => [login, lastMs]));
  return (step) => {
    const { type, author, at, deleted } = step;
    const isComment = type === "comment" || type === "review";
    if (deleted || isSpamOrAbuse(step) || (author !== null && mirror.me.includes(loginKey(author))))
      return false;
    if (!participants) return msOf(at) >= acknowledgement.floor_ms;
    if (!isComment) return msOf(at) > (readMs ?? 0);
    // A deleted account's comments were read under its own name, or later under the ghost's.
    const logins = [author ?? nameOf(null), ...(step.author_deleted ? [nameOf(null)] : [])];
    // A comment on code is dated when it is drafted, which can be long before anybody else sees it.
    return logins.every((login) => msOf(at) > (lastSpokeMs.get(login) ?? 0));
  };
}
