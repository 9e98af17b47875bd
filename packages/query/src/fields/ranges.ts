// Values such as ">=10", "2026-01-01..2026-01-31" and ">@today-1w".
import { QueryError } from "../errors.js";

/** Tells whether a stored value is below a bound (negative), at it (zero) or above it. */
type Bound = (stored: string) => number;

function rangeTest(
  text: string,
  boundOf: (text: string) => Bound | undefined,
): ((stored: string) => boolean) | undefined {
  const [, sign = "", rest = ""] = /^([<>]=?)?(.*)$/s.exec(text) ?? [];
  const ends = rest.split("..");
  if (ends.length === 2 && !sign) {
    const [from, to] = ends.map((end) => (end === "*" ? () => 0 : boundOf(end)));
    return from && to && ((stored) => from(stored) >= 0 && to(stored) <= 0);
  }
  const bound = boundOf(rest);
  return bound && ((stored) => (sign || "=").includes("<=>".charAt(Math.sign(bound(stored)) + 1)));
}

export function countTest(text: string): (stored: string) => boolean {
  const test = rangeTest(text, (end) =>
    /^\d+$/.test(end) ? (stored) => Number(stored) - Number(end) : undefined,
  );
  if (test) return test;
  throw new QueryError(`"${text}" is not a number or a range.`, "Give it as 10, >10, <=10 or 10..20.");
}

const DATE = /^(\d{4}(?:-\d\d){0,2})(?:T(\d\d:\d\d(?::\d\d(?:\.\d{3})?)?)(Z|[+-]\d\d:\d\d)?)?$/i;
const TODAY = /^@today(?:([+-]\d{1,4})([dwmy]?))?$/i;

function isoOf(date: string | Date): string | null {
  return new Date(date).toJSON();
}

/** The start of an ISO time in UTC, which is as long as the time was precise. */
function startOfTime(text: string, nowMs: number): string | undefined {
  const [isToday, amount = "0", unit = ""] = TODAY.exec(text.toLowerCase()) ?? [];
  if (isToday) {
    const [day, count] = [new Date(nowMs), Number(amount)];
    if (unit === "m" || unit === "y") day.setUTCMonth(day.getUTCMonth() + count * (unit === "y" ? 12 : 1));
    else day.setUTCDate(day.getUTCDate() + count * (unit === "w" ? 7 : 1));
    return isoOf(day)?.slice(0, 10);
  }
  const [, day, time, zone = "Z"] = DATE.exec(text) ?? [];
  // Date would take 30 February for 2 March.
  if (day === undefined || !isoOf(day)?.startsWith(day)) return undefined;
  return time === undefined ? day : isoOf(`${day}T${time}${zone.toUpperCase()}`)?.slice(0, 11 + time.length);
}

export function timeTest(text: string, nowMs: number): (stored: string) => boolean {
  const test = rangeTest(text, (end) => {
    const start = startOfTime(end, nowMs);
    return start === undefined
      ? undefined
      : (stored) => (stored.startsWith(start) ? 0 : stored < start ? -1 : 1);
  });
  if (test) return test;
  throw new QueryError(
    `"${text}" is not a day or a range of days.`,
    "Give it as 2026-01-31, >=2026-01-31, 2026-01-01..2026-01-31 or >@today-1w.",
  );
}
