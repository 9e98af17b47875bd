// How much each person has worked on an item lately: the days on which they wrote or pushed, where a day
// counts half as much after each HALF_LIFE_DAYS. That count shrinks as time passes, so the cache holds the
// day on which it equals 1, which does not.
import { isSpeech } from "@x/format";
import { isByBot, loginOf, msOf } from "../entries.js";
import { DAY_MS } from "../words.js";
import type { MirroredItem } from "../source/item.js";
import { isPush } from "./reviews.js";

const HALF_LIFE_DAYS = 60;

/** By login in lower case, the day (since 1970) on which the person's count of days equals 1. */
export function involvementOf(item: MirroredItem): Map<string, number> {
  const acts = item.entries
    .filter((entry) => isSpeech(entry) || isPush(entry))
    .map((entry) => (isPush(entry) && entry.author === null ? { ...entry, author: item.author } : entry));
  const lastDay = Math.floor(msOf(item.updated_at) / DAY_MS);
  const days = new Map<string, Set<number>>();
  for (const act of [{ author: item.author, at: item.created_at }, ...acts]) {
    if (isByBot(act)) continue;
    const day = Math.min(lastDay, Math.floor(msOf(act.at) / DAY_MS));
    days.set(loginOf(act), (days.get(loginOf(act)) ?? new Set<number>()).add(day));
  }
  return new Map(
    Array.from(days, ([login, own]) => {
      const count = [...own].reduce((sum, day) => sum + 2 ** ((day - lastDay) / HALF_LIFE_DAYS), 0);
      return [login, Math.round(lastDay + HALF_LIFE_DAYS * Math.log2(count))];
    }),
  );
}

/** The count of days that these logins have by now, or undefined if none of them took part. */
export function activeDaysOf(
  involved: readonly (string | number)[],
  logins: readonly string[],
  nowMs: number,
): number | undefined {
  let days: number | undefined;
  for (const login of logins) {
    const at = involved.indexOf(login);
    if (at >= 0) days = (days ?? 0) + 2 ** ((Number(involved[at + 1]) - nowMs / DAY_MS) / HALF_LIFE_DAYS);
  }
  return days;
}
