import { INDEX_FILE, type Todo } from "@x/mirror/read";
import type { Call } from "../digest/calls.js";
import { isByBot, msOf, nameOf, type Cause } from "../digest/cause.js";
import type { Digest } from "../digest/digest.js";
import { DAY_MS } from "../render/words.js";
import type { Facts } from "../source/listing.js";
import { loginKey, type Mirror } from "../source/mirror.js";
import { newsOf, type Baseline, type ChangeCause, type News } from "./changes.js";
import { itemKey } from "./marker.js";
import { SECTIONS, type Section } from "./types.js";

const STALE_AFTER_MS = 7 * DAY_MS;

/** All that the rules know of one mirror. */
export interface Evidence {
  mirror: Mirror;
  digests: readonly Digest[];
  listed: boolean;
  todos: readonly Todo[];
  baseline: Baseline;
}

export interface Placement {
  mirror: Mirror;
  /** Its `number` is 0 if it has none. */
  facts: Facts;
  section: Section;
  /** Those of its section. */
  causes: [Cause, ...Cause[]];
  /** Those that would have put it into a later one. */
  others: Cause[];
  changes: ChangeCause[];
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
  return !digest.voices.some(([login, , , lastMs]) => lastMs > call.at && me.includes(loginKey(login)));
}

function todoCause(todo: Todo, file: string): Cause {
  return { code: "todo", text: `to-do: ${todo.action}`, at: msOf(todo.at), file };
}

function isUnanswered({ facts, role, voices, unheard }: Digest, maintainers: Set<string>): boolean {
  const isMaintainer = (login: string | null): boolean => maintainers.has(loginKey(login ?? ""));
  if (unheard || role !== undefined || isMaintainer(facts.author)) return false;
  return !voices.some(([login, voice]) => voice === "maintainer" || (voice !== "bot" && isMaintainer(login)));
}

/** The reasons that an open item has for the sections that only hold open ones. */
function whileOpen(
  digest: Digest,
  me: readonly string[],
  maintainers: Set<string>,
  nowMs: number,
): Partial<Record<Section, Cause[]>> {
  const { facts, activeMs } = digest;
  const cause = (code: string, text: string, at: number): Cause[] => [{ code, text, at, file: facts.file }];
  const isStale = digest.role !== "bot" && nowMs - activeMs >= STALE_AFTER_MS;
  return {
    blocked: me.includes(loginKey(facts.author ?? "")) ? digest.blockers : undefined,
    ready: digest.ready && [digest.ready],
    unanswered: isUnanswered(digest, maintainers)
      ? cause("unanswered", `no reply to ${facts.author ?? nameOf(null)}`, msOf(facts.created_at))
      : undefined,
    stale: isStale ? cause("stale", "no activity", activeMs) : undefined,
  };
}

/** What is known of an item that has neither a bundle nor a row. */
function outline(kind: string, number: number, known: Partial<Facts>): Facts {
  const nothing = { author: null, created_at: null, updated_at: null, closed_at: null, url: null };
  const title = "(not mirrored)";
  return {
    kind,
    number,
    title,
    state: "open",
    draft: false,
    labels: [],
    assignees: [],
    ...nothing,
    details: "missing",
    file: INDEX_FILE,
    ...known,
  };
}

/** Items that were read as mere rows, and left the index before they ever had a bundle. */
function vanished({ mirror, listed, baseline: { marker } }: Evidence, present: Set<string>): Placement[] {
  const at = msOf(mirror.manifest.started_at);
  if (!marker || !listed || at < marker.synced_ms) return [];
  return Object.keys(marker.items).flatMap((key): Placement[] => {
    if (present.has(key) || marker.items[key]?.[0] !== "open") return [];
    const [kind = "", number] = key.split("/");
    const cause: ChangeCause = { code: "closed", text: "no longer open", at, file: INDEX_FILE };
    const facts = outline(kind, Number(number), { state: "closed" });
    return [{ mirror, facts, section: "changed", causes: [cause], others: [], changes: [cause] }];
  });
}

/** What bots did to an item; and what happens to a bot's own item is no news unless people talk about it. */
function splitNews(digest: Digest, news: News): { changes: ChangeCause[]; bots: string[] } {
  const isBotsAlone =
    digest.role === "bot" && news.causes.length > 0 && news.causes.every(({ code }) => code !== "discussed");
  if (!isBotsAlone) return { changes: news.causes, bots: news.bots };
  return { changes: [], bots: [digest.facts.author ?? "", ...news.bots] };
}

/** Gives each item of a mirror its first section, if it has one. */
export function applyRules(evidence: Evidence, nowMs: number): Ruling {
  const { mirror, digests, baseline } = evidence;
  const { me } = mirror;
  const mergers = digests.flatMap(({ merger }) => (merger === undefined ? [] : loginKey(merger)));
  const maintainers = new Set([...me, ...mirror.maintainers, ...mergers]);
  const todoFile = mirror.normaliser.todos?.file ?? "";
  const todos = new Map<string, [Todo, ...Todo[]]>();
  const ruling: Ruling = { placements: [], folded: [] };
  for (const [at, todo] of evidence.todos.entries()) {
    const key = todo.item ? itemKey(todo.item) : (todo.url ?? String(at));
    todos.set(key, [todo, ...(todos.get(key) ?? [])]);
  }
  const present = new Set<string>();

  for (const digest of digests) {
    const { facts } = digest;
    const key = itemKey(facts);
    present.add(key);
    const { changes, bots } = splitNews(digest, newsOf(mirror, digest, baseline));
    const isOpen = facts.state === "open";
    const mine = todos.get(key) ?? [];
    if (!isOpen && changes.length + bots.length + mine.length === 0) continue;
    // A mention on a closed item is raised while it is news, not for ever.
    const isLive = isOpen || changes.some(({ code }) => code === "discussed");
    const calls = (isLive && digest.calls?.filter((call) => isFor(me, digest, call))) || [];
    const causes = {
      ...(isOpen && whileOpen(digest, me, maintainers, nowMs)),
      your_turn: [
        ...calls.filter(({ bot }) => !bot),
        ...mine.filter((todo) => !isByBot(todo)).map((todo) => todoCause(todo, todoFile)),
      ],
      changed: changes,
    };
    const [section, ...later] = SECTIONS.filter((each) => causes[each]?.length);
    const asking = [
      ...calls.flatMap(({ bot, by }) => (bot && by) || []),
      ...mine.filter(isByBot).map(({ author }) => nameOf(author)),
    ];
    if ((section ?? "stale") === "stale" && bots.length + asking.length > 0)
      ruling.folded.push([...bots, ...asking]);
    if (!section) continue;
    const others = later.flatMap((each) => (each === "stale" ? [] : (causes[each] ?? [])));
    ruling.placements.push({
      mirror,
      facts,
      section,
      causes: causes[section] as Placement["causes"],
      others,
      changes,
    });
  }

  for (const [key, all] of todos) {
    if (present.has(key)) continue;
    const [first, ...rest] = all.filter((todo) => !isByBot(todo)).map((todo) => todoCause(todo, todoFile));
    const [{ item, title, url, author }] = all;
    const facts = outline(item?.kind ?? "todo", item?.number ?? 0, { title, url });
    if (first)
      ruling.placements.push({
        mirror,
        facts,
        section: "your_turn",
        causes: [first, ...rest],
        others: [],
        changes: [],
      });
    else ruling.folded.push([nameOf(author)]);
    present.add(key);
  }
  return { ...ruling, placements: [...ruling.placements, ...vanished(evidence, present)] };
}
