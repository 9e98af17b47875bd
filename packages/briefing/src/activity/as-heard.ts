// An item as its readers met it, which is what decides whose turn it is and what is new.
import { inOrder, type Entry } from "@x/format";
import type { Conventions } from "../conventions.js";
import { loginOf } from "../entries.js";
import type { MirroredItem } from "../source/item.js";
import { loginKey } from "../source/mirror.js";
import { ignoringSpam } from "../source/withheld.js";

/** It has no spam, a drafted comment is dated by when it was sent, and the configured bots are bots. */
export function asHeard(whole: MirroredItem, { bots = [] }: Conventions): MirroredItem {
  const item = ignoringSpam(whole);
  if (bots.length === 0 && !item.entries.some(({ published_at }) => published_at)) return item;
  const logins = bots.map(loginKey);
  const withRole = <T extends Pick<Entry, "author">>(said: T): T =>
    said.author && logins.includes(loginOf(said))
      ? { ...said, author: { ...said.author, role: "bot" } }
      : said;
  const entries = item.entries.map((entry) => withRole({ ...entry, at: entry.published_at ?? entry.at }));
  return withRole({ ...item, entries: inOrder(entries) });
}
