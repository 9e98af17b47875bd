// Who has written on an item since it was read, and what. Every row of every view tells it from this.
import { itemKey } from "../item-key.js";
import type { ItemQuotes, Participant } from "../activity/activity.js";
import type { Quote } from "../activity/quotes.js";
import { readCatalog } from "../cache/catalog.js";
import type { CacheOptions } from "../cache/directory.js";
import { msOf } from "../entries.js";
import type { ListItem } from "../facts/facts.js";
import type { Mirror } from "../source/mirror.js";
import { unreadBaseline } from "./acknowledgement.js";
import { newsOf, type Speaker } from "./changes.js";
import type { StateOptions } from "./state-paths.js";

/** What one person or bot has added to an item. */
export interface NewWords extends Pick<Participant, "verdict"> {
  author: string;
  bot?: true;
  /** When they last wrote. */
  at: string;
  /** How many comments they wrote, quoted or not. Those of a bot are not counted. */
  count: number;
  /** Newest first. Only the item's last few comments are quoted, and none of a bot. */
  quotes: Quote[];
}

/** Somebody who is among `speakers` twice is told of once, as the first time. */
export function newWordsOf(speakers: readonly Speaker[], { latest = [], times }: ItemQuotes): NewWords[] {
  const timesByLogin = new Map(times);
  const byLogin = new Map(speakers.toReversed().map((each) => [each.login, each]));
  return [...byLogin.values()]
    .sort((a, b) => b.lastMs - a.lastMs)
    .map(({ login, role, verdict, lastMs, heardMs }) => ({
      author: login,
      ...(role === "bot" && { bot: true }),
      ...(verdict && { verdict }),
      at: new Date(lastMs).toISOString(),
      count: timesByLogin.get(login)?.filter((ms) => ms > heardMs).length ?? 0,
      quotes: latest.filter(({ author, at }) => author === login && msOf(at) > heardMs),
    }));
}

/** Gives each of these items, such as a page of a list, what has been written on it since it was read. */
export function withNews<T extends ListItem>(
  mirrors: readonly Mirror[],
  items: readonly T[],
  options: CacheOptions & StateOptions = {},
): (T & { news: NewWords[] })[] {
  const found = new Map<T, NewWords[]>();
  for (const mirror of mirrors) {
    const wanted = new Map(
      items.filter(({ dir }) => dir === mirror.dir).map((item) => [itemKey(item), item]),
    );
    if (wanted.size === 0) continue;
    const numbers = new Set(Array.from(wanted.values(), ({ number }) => number));
    const [catalog, baseline] = [readCatalog(mirror, options), unreadBaseline(mirror, options)];
    for (let position = 0; position < catalog.size; position++) {
      const activity = catalog.activity(position);
      const item = numbers.has(activity.number) && wanted.get(itemKey(activity));
      if (item)
        found.set(item, newWordsOf(newsOf(mirror, activity, baseline).speakers, catalog.quotes(position)));
    }
  }
  return items.map((item) => ({ ...item, news: found.get(item) ?? [] }));
}
