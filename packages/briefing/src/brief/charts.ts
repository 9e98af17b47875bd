import { msOf } from "../digest/cause.js";
import { DAY_MS } from "../render/words.js";
import type { Facts } from "../source/listing.js";
import type { Charts } from "./types.js";

const AGES = [
  { label: "under a week", days: 7 },
  { label: "under a month", days: 30 },
  { label: "under 3 months", days: 91 },
  { label: "under a year", days: 365 },
  { label: "older", days: Infinity },
];
const DAYS = 14;

/** Days are those of UTC. */
export function chartsOf(items: Iterable<Facts>, nowMs: number): Charts {
  const dayOf = (ms: number): string => new Date(ms).toISOString().slice(0, 10);
  const activity = Array.from({ length: DAYS }, (_, at) => ({
    day: dayOf(nowMs - (DAYS - 1 - at) * DAY_MS),
    opened: 0,
    closed: 0,
  }));
  const days = new Map(activity.map((row) => [row.day, row]));
  const ages = AGES.map(({ label }) => ({ label, count: 0 }));
  for (const { state, created_at, closed_at } of items) {
    const opened = days.get(created_at?.slice(0, 10) ?? "");
    if (opened) opened.opened++;
    if (state === "open") {
      const ageMs = nowMs - msOf(created_at);
      const bucket = ages[AGES.findIndex((each) => ageMs < each.days * DAY_MS)];
      if (bucket) bucket.count++;
    } else {
      const closed = days.get(closed_at?.slice(0, 10) ?? "");
      if (closed) closed.closed++;
    }
  }
  return { open_by_age: ages, activity };
}
