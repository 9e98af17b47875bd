// Whose review a change waits for.
import { isSpeech, type Entry } from "@x/format";
import { labelOf, type Conventions } from "../conventions.js";
import { isByBot, loginOf, msOf } from "../entries.js";
import { fileOf, type MirroredItem } from "../source/item.js";
import { loginKey } from "../source/mirror.js";
import { DAY_MS } from "../words.js";
import { holdOf, isUnfitForReview, lastEventFor } from "./hold.js";
import type { Quoter } from "./quotes.js";
import { madeBy, type PendingRequest } from "./request.js";
import { lastPushMs, lastReviews, pushesSince, standingVerdicts } from "./reviews.js";
import type { WrittenVerdicts } from "./written-verdicts.js";

function reviewRequests(item: MirroredItem, quoter: Quoter): PendingRequest[] {
  const readyMs = msOf(item.entries.findLast(({ action }) => action === "ready_for_review")?.at);
  return (item.proposal?.awaited ?? []).map(loginKey).map((to) => {
    const event = lastEventFor(item, "review_requested", to);
    const team = to.includes("/") ? ` of ${to}` : "";
    return {
      code: "review_requested",
      to,
      text: `review requested${team}${item.draft ? " (draft)" : ""}`,
      at: Math.max(event ? msOf(event.at) : lastPushMs(item), readyMs),
      file: item.file,
      quote: quoter.opening(),
      // Many projects let a bot choose the reviewers, but it is still the author who waits.
      ...madeBy(event && !isByBot(event) ? event : item),
    };
  });
}

const STILL_REVIEWING_MS = 30 * DAY_MS;

/**
 * A reviewer is called back by the first push after their last word, and by any within a month of it. Later pushes
 * renew the call only if their request for changes blocks the merge, or else each rebase would summon all who ever looked.
 */
function pushes(item: MirroredItem, written: WrittenVerdicts, quoter: Quoter): PendingRequest[] {
  const objections = standingVerdicts(item).filter(({ verdict }) => verdict === "changes_requested");
  const spokeMs = new Map(item.entries.filter(isSpeech).map((entry) => [loginOf(entry), msOf(entry.at)]));
  return lastReviews(item, written).flatMap((review): PendingRequest[] => {
    const to = loginOf(review);
    // A push that names nobody is taken for the author's.
    const others = pushesSince(item, review)
      .map((push) => ({ ...push, author: push.author ?? item.author }))
      .filter((push) => loginOf(push) !== to);
    const push = others.findLast((each) => !isByBot(each)) ?? others.at(-1);
    if (!push) return [];
    const timeOf = (each: Entry): number => Math.min(msOf(each.at), lastPushMs(item));
    const [lastMs, mineMs] = [Math.max(timeOf(push), msOf(review.at)), spokeMs.get(to) ?? 0];
    if (mineMs > lastMs) return [];
    const isBlocking = objections.some((each) => loginOf(each) === to);
    const later = others.map(timeOf).filter((ms) => ms > mineMs);
    const firstMs = later.reduce((first, ms) => Math.min(first, ms), lastMs);
    const at = isBlocking || lastMs - mineMs <= STILL_REVIEWING_MS ? lastMs : firstMs;
    const quote = quoter.gist(others.findLast(({ type }) => type === "commit") ?? push);
    const [text, file] = ["pushed since your review", fileOf(item, push.file)];
    return [{ code: "pushed_since_review", to, text, at, file, quote, ...madeBy(push) }];
  });
}

/** Where a label says that the author is awaited, taking it off hands the change back to its assignees and to whoever set it. */
function handedBack(item: MirroredItem, conventions: Conventions, quoter: Quoter): PendingRequest[] {
  const lastOf = (action: Entry["action"]): Entry | undefined =>
    item.entries.findLast(
      (entry) => entry.action === action && labelOf("waitingLabels", entry.targets ?? [], conventions),
    );
  const [set, removal] = [lastOf("labelled"), lastOf("unlabelled")];
  if (!removal || (!isByBot(removal) && loginOf(removal) !== loginOf(item))) return [];
  const awaited = item.proposal?.awaited.map(loginKey) ?? [];
  const spoke = item.entries.slice(item.entries.indexOf(removal)).filter(isSpeech).map(loginOf);
  const reviewers = new Set([
    ...item.assignees.map(loginKey),
    ...(set && !isByBot(set) ? [loginOf(set)] : []),
  ]);
  return [...reviewers]
    .filter((to) => !awaited.includes(to) && !spoke.includes(to))
    .map((to) => ({
      code: "review_requested",
      to,
      text: "back from its author",
      at: msOf(removal.at),
      file: fileOf(item, removal.file),
      quote: quoter.opening(),
      ...madeBy(item),
    }));
}

/** While an item is on hold, no reviewer is awaited, unless they were asked since. */
export function owedReviews(
  item: MirroredItem,
  conventions: Conventions,
  written: WrittenVerdicts,
  quoter: Quoter,
): PendingRequest[] {
  if (!item.proposal) return [];
  const heldMs = holdOf(item, conventions)?.sinceMs ?? -1;
  const asked = reviewRequests(item, quoter).filter(({ at }) => at > heldMs);
  if (isUnfitForReview(item, conventions)) return asked;
  return [...asked, ...handedBack(item, conventions, quoter), ...pushes(item, written, quoter)];
}
