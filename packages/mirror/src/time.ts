export const HOUR_MS = 3_600_000;
export const DAY_MS = 24 * HOUR_MS;
export const WEEK_MS = 7 * DAY_MS;
/** A little less than a day, so that a sync which runs once a day is never just too early. */
export const DAILY_MS = 22 * HOUR_MS;

export function isoTime(epochMs: number): string {
  return new Date(epochMs).toISOString().replace(".000Z", "Z");
}
