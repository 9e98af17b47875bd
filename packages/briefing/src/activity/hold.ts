// Why an open item wants nothing of a reviewer for now, although it is no draft.
import { isSpeech, type Entry } from "@x/format";
import { labelOf, matchesLabel, objectingLabelOf, type Conventions } from "../conventions.js";
import { isByBot, loginOf, msOf } from "../entries.js";
import type { MirroredItem } from "../source/item.js";
import { loginKey } from "../source/mirror.js";
import { ownLines } from "./prose.js";
import { pushesSince } from "./reviews.js";

export interface Hold {
  /** It waits for its author, is put aside, or is left to a bot to merge. */
  type: "waiting" | "parked" | "merging";
  /** Infinity if the mirror does not tell. */
  sinceMs: number;
}

/** The mark must be set off, so that a title which merely begins with "Draft" or "Blocked" has none. */
const UNFINISHED =
  "wip|draft|dnm|do[ -]?not[ -]?merge|don['’]t merge|no ?merge|work in progress|on hold|parked";
const MARKED_TITLE = new RegExp(
  `[[(](?:${UNFINISHED})[\\])]|^\\W*(?:(?:${UNFINISHED})(?::| [-–—])|wip )`,
  "i",
);

/** A line such as "bors r+", "@merge-bot merge" or "/merge". */
const BOT_COMMAND =
  /^(?:\/|@?[\w-]{0,40}(?:bors|bot|mergify|mergifyio):? +)(?:(r\+|r=\S+|(?:squash and )?merge|queue|land)|r-|merge-|cancel|dequeue|unqueue)(?: +-|$| +(?:p=|rollup))/i;

export function lastEventFor(item: MirroredItem, action: Entry["action"], target: string): Entry | undefined {
  return item.entries.findLast(
    (entry) => entry.action === action && entry.targets?.map(loginKey).includes(loginKey(target)),
  );
}

/** The comment that told a bot to merge the current head. Bots do not obey an outsider on their own change. */
function mergeCommand(item: MirroredItem): Entry | undefined {
  for (const entry of item.entries.toReversed()) {
    const isObeyed = entry.author?.role === "maintainer" || loginOf(entry) !== loginOf(item);
    if (
      !isSpeech(entry) ||
      isByBot(entry) ||
      !isObeyed ||
      !/r[-+=]|merge|queue|land|cancel/i.test(entry.body)
    )
      continue;
    const command = ownLines(entry.body)
      .map((line) => BOT_COMMAND.exec(line))
      .findLast(Boolean);
    if (command) return command[1] && pushesSince(item, entry).length === 0 ? entry : undefined;
  }
  return undefined;
}

function findHold(item: MirroredItem, conventions: Conventions): Hold | undefined {
  const { labels, proposal, title } = item;
  const byLabel = (type: Hold["type"], label: string | undefined): Hold | undefined =>
    label === undefined
      ? undefined
      : { type, sinceMs: msOf(lastEventFor(item, "labelled", label)?.at) || Infinity };
  const labelled =
    byLabel("waiting", labelOf("waitingLabels", labels, conventions)) ??
    byLabel("parked", labelOf("parkedLabels", labels, conventions));
  if (labelled || !proposal) return labelled;
  // The author set the title, so whomever they ask for a review is asked in spite of it.
  if (!item.draft && MARKED_TITLE.test(title)) return { type: "parked", sinceMs: 0 };
  if (proposal.queued ?? labelOf("mergingLabels", labels, conventions) ?? mergeCommand(item))
    return { type: "merging", sinceMs: Infinity };
  return undefined;
}

/** Several rules ask this of each item, and an item is only ever read with one set of conventions. */
const known = new WeakMap<MirroredItem, Hold | undefined>();

export function holdOf(item: MirroredItem, conventions: Conventions): Hold | undefined {
  if (!known.has(item)) known.set(item, findHold(item, conventions));
  return known.get(item);
}

/** Whether a bot merges it as soon as it is approved. Until then it still needs its review. */
export function isMergedByBot({ proposal, labels }: MirroredItem): boolean {
  const has = (pattern: string): boolean => labels.some((label) => matchesLabel(pattern, label));
  // Prow merges what has both of its labels.
  return (
    proposal?.auto_merge === true ||
    has("* automerge") ||
    has("* auto merge") ||
    (has("lgtm") && has("approved"))
  );
}

/** Whether a review of the current head would come too early or too late. */
export function isUnfitForReview(item: MirroredItem, conventions: Conventions): boolean {
  const { draft, proposal, labels } = item;
  return (
    draft ||
    proposal?.merge === "conflicts" ||
    (proposal?.checks ?? []).some(({ state }) => state === "failed") ||
    (holdOf(item, conventions) ?? objectingLabelOf(labels, conventions)) !== undefined
  );
}
