// Snoozes. Each is a file of its own, so that two programs that snooze at once lose nothing.
import { readdirSync, rmSync } from "node:fs";
import { join } from "node:path";
import { isRecord, isSpeech, readIntactJson, unlessMissing } from "@x/format";
import { itemKey } from "../activity/seen.js";
import { reasonsOf } from "../activity/activity.js";
import { replaceFile } from "../cache/replace.js";
import { isByBot, loginOf, msOf } from "../entries.js";
import { findItem, keysFor } from "../reference.js";
import { loadItem, type MirroredItem } from "../source/item.js";
import { factsOf, listItemOf, type ListItem } from "../facts/facts.js";
import { loginKey, type Mirror } from "../source/mirror.js";
import { ignoringSpam } from "../source/withheld.js";
import { statePaths } from "./acknowledgement.js";
import { readTodos } from "./unmirrored.js";

export interface SnoozeOptions {
  /** Default: `forge-sync` in the XDG state directory. */
  stateDir?: string;
  nowMs?: number;
}

export interface Snoozed extends ListItem {
  snoozed_at: string;
  /** Null if it lasts until somebody addresses the user. */
  until: string | null;
}

/** What is stored of a snooze. */
interface Snooze extends Pick<Snoozed, "snoozed_at" | "until"> {
  version: 1;
  /** The latest activity that was mirrored. What came after it is new, even if it came before the snooze. */
  seen_ms: number;
  /** Whose review was already awaited, in lower case. */
  awaited: string[];
}

const FILE_NAME = /^([a-z-]+)\.(\d+)\.json$/;

function isSnooze(value: unknown): value is Snooze {
  return (
    isRecord(value) &&
    value.version === 1 &&
    typeof value.snoozed_at === "string" &&
    (value.until === null || typeof value.until === "string") &&
    typeof value.seen_ms === "number" &&
    Array.isArray(value.awaited)
  );
}

function snoozeFiles(mirror: Mirror, key: MirroredItem["key"], stateDir: string | undefined): string[] {
  return statePaths(mirror, "snoozed", stateDir).map((dir) =>
    join(dir, `${key.kind.name}.${key.number}.json`),
  );
}

function awaitedOf({ proposal }: MirroredItem): string[] {
  return proposal?.awaited.map(loginKey) ?? [];
}

/** Whether a person has mentioned, assigned, asked or answered the user since the snooze. */
function wasAddressed(mirror: Mirror, item: MirroredItem, { seen_ms, awaited }: Snooze): boolean {
  const isMe = (login: string): boolean => mirror.me.includes(loginKey(login));
  if (awaitedOf(item).some((login) => isMe(login) && !awaited.includes(login))) return true;
  const later = item.entries.filter(({ at }) => msOf(at) > seen_ms);
  const asksMe = later
    .filter((entry) => !isByBot(entry) && !isMe(loginOf(entry)))
    .some(
      ({ action, targets }) =>
        (action === "assigned" || action === "review_requested") && targets?.some(isMe),
    );
  if (asksMe) return true;
  // The user's answer ends a request, but must not bring the snooze back. So look before each answer too.
  const answers = later.filter((entry) => isSpeech(entry) && isMe(loginOf(entry)));
  return [...answers.map((entry) => item.entries.indexOf(entry)), Infinity].some((end) => {
    const { requests = [] } = reasonsOf({ ...item, entries: item.entries.slice(0, end) }, mirror.conventions);
    return requests.some(
      ({ code, to, by, bot, at }) =>
        code !== "review_requested" &&
        code !== "pushed_since_review" &&
        at > seen_ms &&
        isMe(to) &&
        !isMe(by) &&
        !bot,
    );
  });
}

function snoozedOf(mirror: Mirror, item: MirroredItem, { snoozed_at, until }: Snooze): Snoozed {
  return { ...listItemOf(mirror, factsOf(mirror, item)), snoozed_at, until };
}

/** Hides an item from briefings until `untilMs`, or without it until somebody next addresses the user on it. */
export function snooze(
  mirror: Mirror,
  reference: string,
  options: SnoozeOptions & { untilMs?: number } = {},
): Snoozed {
  const { untilMs, stateDir, nowMs = Date.now() } = options;
  const item = findItem(mirror, reference);
  const stored: Snooze = {
    version: 1,
    snoozed_at: new Date(nowMs).toISOString(),
    until: untilMs === undefined ? null : new Date(untilMs).toISOString(),
    seen_ms: Math.max(msOf(item.updated_at), msOf(item.entries.findLast(isSpeech)?.at)),
    awaited: awaitedOf(item),
  };
  const [path = "", ...former] = snoozeFiles(mirror, item.key, stateDir);
  replaceFile(path, JSON.stringify(stored));
  for (const each of former) rmSync(each, { force: true });
  return snoozedOf(mirror, item, stored);
}

/** Gives false if the item was not snoozed. */
export function unsnooze(mirror: Mirror, reference: string, options: SnoozeOptions = {}): boolean {
  const paths = keysFor(mirror, reference).flatMap((key) => snoozeFiles(mirror, key, options.stateDir));
  const removed = paths.filter((path) => unlessMissing(() => (rmSync(path), true)));
  // A reference to no item at all is a mistake, and this names it.
  if (removed.length === 0) findItem(mirror, reference);
  return removed.length > 0;
}

function snoozedIn(mirror: Mirror, { stateDir, nowMs = Date.now() }: SnoozeOptions): Snoozed[] {
  const files = statePaths(mirror, "snoozed", stateDir).flatMap((dir) =>
    (unlessMissing(() => readdirSync(dir)) ?? []).map((name) => ({ dir, name })),
  );
  const todos = files.length > 0 ? (readTodos(mirror) ?? []).filter((todo) => !isByBot(todo)) : [];
  return files.flatMap(({ dir, name }) => {
    const [, kindName, number] = FILE_NAME.exec(name) ?? [];
    const kind = mirror.normaliser.layout.kinds.find((each) => each.name === kindName);
    // A damaged snooze hides nothing, which is the safe side.
    const stored = kind && readIntactJson(join(dir, name));
    if (!kind || !isSnooze(stored) || (stored.until !== null && msOf(stored.until) <= nowMs)) return [];
    const item = loadItem(mirror, { kind, number: Number(number) });
    if (!item) return [];
    const snoozed = snoozedOf(mirror, item, stored);
    const hasNewTodo = todos.some(
      (todo) =>
        todo.item && itemKey(todo.item) === itemKey(snoozed) && msOf(todo.at) > msOf(stored.snoozed_at),
    );
    return stored.until === null && (hasNewTodo || wasAddressed(mirror, ignoringSpam(item), stored))
      ? []
      : snoozed;
  });
}

/** The items that are snoozed now, the latest snooze first. */
export function listSnoozed(mirrors: readonly Mirror[], options: SnoozeOptions = {}): Snoozed[] {
  return mirrors
    .flatMap((mirror) => snoozedIn(mirror, options))
    .sort((a, b) => msOf(b.snoozed_at) - msOf(a.snoozed_at) || a.number - b.number);
}
