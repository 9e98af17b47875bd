import type { Activity } from "../activity/activity.js";
import { DAY_MS } from "../words.js";
import type { Charts } from "./types.js";

const AGES = [
  { label: "under a week", days: 7 },
  { label: "under a month", days: 30 },
  { label: "under 3 months", days: 91 },
  { label: "under a year", days: 365 },
  { label: "older", days: Infinity },
];
const DAYS = 14;

/** Gives empty charts, and the function that counts an item in them. Days are those of UTC. */
export function startCharts(nowMs: number): { charts: Charts; count: (activity: Activity) => void } {
  const dayOf = (ms: number): string => new Date(ms).toISOString().slice(0, 10);
  const activity = Array.from({ length: DAYS }, (_, at) => ({
    day: dayOf(nowMs - (DAYS - 1 - at) * DAY_MS),
    opened: 0,
    closed: 0,
  }));
  const firstDay = Math.floor(nowMs / DAY_MS) - (DAYS - 1);
  const rowOf = (ms: number): Charts["activity"][number] | undefined =>
    ms < firstDay * DAY_MS ? undefined : activity[Math.floor(ms / DAY_MS) - firstDay];
  const ages = AGES.map(({ label }) => ({ label, count: 0 }));
  const count = ({ state, createdMs, closedMs = 0 }: Activity): void => {
    const opened = rowOf(createdMs);
    if (opened) opened.opened++;
    if (state === "open") {
      const ageMs = nowMs - createdMs;
      const bucket = ages[AGES.findIndex((each) => ageMs < each.days * DAY_MS)];
      if (bucket) bucket.count++;
    } else {
      const closed = rowOf(closedMs);
      if (closed) closed.closed++;
    }
  };
  return { charts: { open_by_age: ages, activity }, count };
}
