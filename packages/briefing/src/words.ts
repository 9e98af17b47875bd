export const DAY_MS = 86_400_000;

export function plural(count: number, noun: string): string {
  return `${count} ${noun}${count === 1 ? "" : "s"}`;
}

/** "a, b, c and 2 more", with each name once. */
export function names(all: readonly string[], most = 3): string {
  const distinct = [...new Set(all)];
  const more = distinct.length > most ? ` and ${distinct.length - most} more` : "";
  return `${distinct.slice(0, most).join(", ")}${more}`;
}

export function when(at: string | null): string {
  return at === null ? "at an unknown time" : `${at.slice(0, 16).replace("T", " ")}Z`;
}

const UNITS = [
  { unit: "y", ms: 365 * DAY_MS, from: 2 },
  { unit: "mo", ms: 30 * DAY_MS, from: 2 },
  { unit: "d", ms: DAY_MS, from: 1 },
  { unit: "h", ms: 3_600_000, from: 1 },
];

/** The time from `at` to `now`, such as "5m" or "3d". */
export function age(at: string | null, now: string): string {
  if (at === null) return "?";
  const elapsed = Math.max(0, Date.parse(now) - Date.parse(at));
  const { unit = "m", ms = 60_000 } = UNITS.find((each) => elapsed >= each.ms * each.from) ?? {};
  return `${Math.floor(elapsed / ms)}${unit}`;
}
