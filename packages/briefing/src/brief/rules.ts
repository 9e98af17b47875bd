import type { Todo } from "@x/mirror/read";
import type { Catalog } from "../cache/catalog.js";
import type { Call } from "../digest/calls.js";
import { isByBot, nameOf, type Cause } from "../digest/cause.js";
import type { Digest } from "../digest/digest.js";
import { DAY_MS } from "../render/words.js";
import type { Facts } from "../source/listing.js";
import type { Mirror } from "../source/mirror.js";
import { newsOf, type Baseline, type ChangeCause, type News } from "./changes.js";
import { itemKey } from "./marker.js";
import type { Section } from "./types.js";
import { groupTodos, todoCauses, unmirroredTodos, vanished } from "./unmirrored.js";

const STALE_AFTER_MS = 7 * DAY_MS;
export const STALE_SHOWN = 5;
const NONE: readonly never[] = [];

/** All that the rules know of one mirror. */
export interface Evidence extends Pick<Catalog, "digests" | "facts" | "mergers"> {
  mirror: Mirror;
  listed: boolean;
  todos: readonly Todo[];
  baseline: Baseline;
}

export interface Placement {
  mirror: Mirror;
  /** Its `number` is 0 if it has none. */
  item: { kind: string; number: number };
  facts: () => Facts;
  section: Section;
  /** Those of its section. */
  causes: readonly [Cause, ...Cause[]];
  /** Those that would have put it into a later one. */
  others: readonly Cause[];
  changes: readonly ChangeCause[];
  /** Whether it changed, or its reason arose, since the user last looked. */
  fresh: boolean;
}

export interface Ruling {
  placements: Placement[];
  /** For each item that is folded away, the bots behind it. */
  folded: string[][];
}

function isFor(me: readonly string[], digest: Digest, call: Call): boolean {
  if (!me.includes(call.to) || (call.by !== undefined && me.includes(call.by))) return false;
  if (call.code !== "mentioned" && call.code !== "assigned") return true;
  // The user may have answered under another login, or for their team.
  return !digest.voices.some((voice) => voice[3] > call.at && me.includes(voice[0].toLowerCase()));
}

function unanswered(digest: Digest, maintainers: Set<string>): readonly Cause[] {
  const { author, role, voices, unheard } = digest;
  if (unheard || role !== undefined || maintainers.has(author?.toLowerCase() ?? "")) return NONE;
  const isAnswered = voices.some(
    (voice) => voice[1] === "maintainer" || (voice[1] !== "bot" && maintainers.has(voice[0].toLowerCase())),
  );
  if (isAnswered) return NONE;
  return [{ code: "unanswered", text: `no reply to ${author ?? nameOf(null)}`, at: digest.createdMs }];
}

/** Tells whether an item has waited long enough, and longer than the few longest so far. */
function staleFilter(nowMs: number): (digest: Digest) => boolean {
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
function foldBots(digest: Digest, news: News): News {
  const isBotsAlone =
    digest.role === "bot" && news.causes.length > 0 && news.causes.every(({ code }) => code !== "discussed");
  return isBotsAlone ? { causes: [], bots: [digest.author ?? "", ...news.bots] } : news;
}

function hasAny(causes: readonly Cause[]): causes is Placement["causes"] {
  return causes.length > 0;
}

/** Gives each item of a mirror its first section, if it has one. `visit` shares its pass over the items. */
export function applyRules(evidence: Evidence, nowMs: number, visit: (digest: Digest) => void): Ruling {
  const { mirror, digests, baseline } = evidence;
  const { me } = mirror;
  const maintainers = new Set([...me, ...mirror.maintainers, ...evidence.mergers]);
  const lookedMs = baseline.marker ? Date.parse(baseline.marker.acknowledged_at) : baseline.sinceMs;
  const todos = groupTodos(evidence.todos);
  const isStale = staleFilter(nowMs);
  const ruling: Ruling = { placements: [], folded: [] };

  const judge = (digest: Digest, at: number): void => {
    const { causes: changes, bots } = foldBots(digest, newsOf(mirror, digest, baseline));
    const isOpen = digest.state === "open";
    const mine = (todos.size > 0 && todos.get(itemKey(digest))) || NONE;
    if (mine.length > 0) todos.delete(itemKey(digest));
    // A mention on a closed item is raised while it is news, not for ever.
    const isLive = isOpen || changes.some(({ code }) => code === "discussed");
    const calls = (isLive && digest.calls?.filter((call) => isFor(me, digest, call))) || NONE;
    const isAsked = calls.length + mine.length > 0;

    let placed: Placement | undefined;
    const place = (section: Section, causes: readonly Cause[] = NONE): void => {
      if (!hasAny(causes)) return;
      if (placed) placed.others = placed.others.concat(causes);
      else {
        // A closure would keep the whole digest alive.
        const facts = evidence.facts.bind(undefined, at);
        const fresh = changes.length > 0 || causes.some((cause) => cause.at >= lookedMs);
        placed = {
          mirror,
          item: { kind: digest.kind, number: digest.number },
          facts,
          section,
          causes,
          others: NONE,
          changes,
          fresh,
        };
        ruling.placements.push(placed);
      }
    };
    if (isAsked) place("your_turn", [...calls.filter(({ bot }) => !bot), ...todoCauses(mirror, mine)]);
    if (digest.blockers && me.includes(digest.author?.toLowerCase() ?? "")) place("blocked", digest.blockers);
    if (digest.ready) place("ready", [digest.ready]);
    if (isOpen) place("unanswered", unanswered(digest, maintainers));
    place("changed", changes);
    if (placed) return;
    if (isStale(digest)) place("stale", [{ code: "stale", text: "no activity", at: digest.activeMs }]);
    if (!isAsked && bots.length === 0) return;
    const askers = [
      ...calls.flatMap(({ by }) => by ?? []),
      ...mine.filter(isByBot).map(({ author }) => nameOf(author)),
    ];
    ruling.folded.push([...bots, ...askers]);
  };
  let count = 0;
  for (const digest of digests) {
    judge(digest, count++);
    visit(digest);
  }

  const loose = unmirroredTodos(mirror, todos);
  return {
    placements: [...ruling.placements, ...loose.placements, ...vanished(evidence, todos)],
    folded: [...ruling.folded, ...loose.folded],
  };
}
