import type { PendingRequest } from "../activity/requests.js";
import { isByBot, nameOf } from "../entries.js";
import type { Reason } from "../activity/reason.js";
import type { Activity } from "../activity/activity.js";
import { DAY_MS } from "../render/words.js";
import { newsOf, type News } from "./changes.js";
import type { Classification, MirrorInput, PlacedItem } from "./classification.js";
import { itemKey } from "./acknowledgement.js";
import type { Section } from "./types.js";
import { groupTodos, todoReasons, unmirroredTodos, vanished } from "./unmirrored.js";

const STALE_AFTER_MS = 7 * DAY_MS;
export const STALE_SHOWN = 5;
const NONE: readonly never[] = [];

function isFor(me: readonly string[], activity: Activity, request: PendingRequest): boolean {
  if (!me.includes(request.to) || (request.by !== undefined && me.includes(request.by))) return false;
  if (request.code !== "mentioned" && request.code !== "assigned") return true;
  // The user may have answered under another login, or for their team.
  return !activity.participants.some(
    (participant) => participant[3] > request.at && me.includes(participant[0].toLowerCase()),
  );
}

function unanswered(activity: Activity, maintainers: Set<string>): readonly Reason[] {
  const { author, role, participants, conversationUnknown } = activity;
  if (conversationUnknown || role !== undefined || maintainers.has(author?.toLowerCase() ?? "")) return NONE;
  const isAnswered = participants.some(
    (participant) =>
      participant[1] === "maintainer" ||
      (participant[1] !== "bot" && maintainers.has(participant[0].toLowerCase())),
  );
  if (isAnswered) return NONE;
  return [{ code: "unanswered", text: `no reply to ${author ?? nameOf(null)}`, at: activity.createdMs }];
}

/** Tells whether an item has waited long enough, and longer than the few longest so far. */
function staleFilter(nowMs: number): (activity: Activity) => boolean {
  const longest: number[] = [];
  return ({ state, role, activeMs }) => {
    if (state !== "open" || role === "bot") return false;
    if (activeMs > (longest[STALE_SHOWN - 1] ?? nowMs - STALE_AFTER_MS)) return false;
    longest.push(activeMs);
    longest.sort((a, b) => a - b).splice(STALE_SHOWN);
    return true;
  };
}

/** What happens to a bot's own item is no news unless people talk about it. */
function foldBots(activity: Activity, news: News): News {
  const isBotsAlone =
    activity.role === "bot" &&
    news.reasons.length > 0 &&
    news.reasons.every(({ code }) => code !== "discussed");
  return isBotsAlone ? { reasons: [], bots: [activity.author ?? "", ...news.bots] } : news;
}

function hasAny(reasons: readonly Reason[]): reasons is PlacedItem["reasons"] {
  return reasons.length > 0;
}

/** Gives each item of a mirror its first section, if it has one. `visit` shares its pass over the items. */
export function classify(
  input: MirrorInput,
  nowMs: number,
  visit: (activity: Activity) => void,
): Classification {
  const { mirror, activities, baseline } = input;
  const { me } = mirror;
  const maintainers = new Set([...me, ...mirror.maintainers, ...input.mergers]);
  const lookedMs = baseline.acknowledgement
    ? Date.parse(baseline.acknowledgement.acknowledged_at)
    : baseline.sinceMs;
  const todos = groupTodos(input.todos);
  const isStale = staleFilter(nowMs);
  const classification: Classification = { placedItems: [], folded: [] };

  const classifyItem = (activity: Activity, at: number): void => {
    const { reasons: changes, bots } = foldBots(activity, newsOf(mirror, activity, baseline));
    const isOpen = activity.state === "open";
    const mine = (todos.size > 0 && todos.get(itemKey(activity))) || NONE;
    if (mine.length > 0) todos.delete(itemKey(activity));
    // A mention on a closed item is raised while it is news, not for ever.
    const isLive = isOpen || changes.some(({ code }) => code === "discussed");
    const requests = (isLive && activity.requests?.filter((request) => isFor(me, activity, request))) || NONE;
    const isAsked = requests.length + mine.length > 0;

    let placed: PlacedItem | undefined;
    const place = (section: Section, reasons: readonly Reason[] = NONE): void => {
      if (!hasAny(reasons)) return;
      if (placed) placed.others = placed.others.concat(reasons);
      else {
        // A closure would keep the whole activity alive.
        const facts = input.facts.bind(undefined, at);
        const fresh = changes.length > 0 || reasons.some((reason) => reason.at >= lookedMs);
        placed = {
          mirror,
          item: { kind: activity.kind, number: activity.number },
          facts,
          section,
          reasons,
          others: NONE,
          changes,
          fresh,
        };
        classification.placedItems.push(placed);
      }
    };
    if (isAsked) place("your_turn", [...requests.filter(({ bot }) => !bot), ...todoReasons(mirror, mine)]);
    if (activity.blockers && me.includes(activity.author?.toLowerCase() ?? ""))
      place("blocked", activity.blockers);
    if (activity.ready) place("ready", [activity.ready]);
    if (isOpen) place("unanswered", unanswered(activity, maintainers));
    place("changed", changes);
    if (placed) return;
    if (isStale(activity)) place("stale", [{ code: "stale", text: "no activity", at: activity.activeMs }]);
    if (!isAsked && bots.length === 0) return;
    const askers = [
      ...requests.flatMap(({ by }) => by ?? []),
      ...mine.filter(isByBot).map(({ author }) => nameOf(author)),
    ];
    classification.folded.push([...bots, ...askers]);
  };
  let count = 0;
  for (const activity of activities) {
    classifyItem(activity, count++);
    visit(activity);
  }

  const loose = unmirroredTodos(mirror, todos);
  return {
    placedItems: [...classification.placedItems, ...loose.placedItems, ...vanished(input, todos)],
    folded: [...classification.folded, ...loose.folded],
  };
}
