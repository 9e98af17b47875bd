import { BriefingError } from "./errors.js";
import { DAY_MS } from "./words.js";

const UNIT_MS: Record<string, number | undefined> = { m: 60_000, h: 3_600_000, d: DAY_MS, w: 7 * DAY_MS };
const SPAN = /^(\d{1,5}(?:\.\d+)?) ?(m|min(?:ute)?s?|h|hours?|d|days?|w|weeks?)(?: ago)?$/i;
const DATE = /^(\d{4}-\d\d-\d\d)(?:[T ](\d\d:\d\d(?::\d\d(?:\.\d+)?)?) ?(Z|[+-]\d\d:?\d\d)?)?$/i;

function parse(text: string, nowMs: number, direction: 1 | -1 = -1): number {
  const [, amount, unit] = SPAN.exec(text) ?? [];
  // "3M" may well mean months.
  if (unit && unit !== "M")
    return nowMs + direction * Number(amount) * (UNIT_MS[unit.charAt(0).toLowerCase()] ?? NaN);
  const [, day = "", time = "00:00", zone = ""] = DATE.exec(text) ?? [];
  // Date.parse would take 30 February for 2 March.
  const exists = (new Date(day).toJSON() as string | null)?.startsWith(day);
  return exists ? Date.parse(`${day}T${time}${zone.toUpperCase()}`) : NaN;
}

/** Reads a span such as "3d", or an ISO date. Without a zone, that is local time. */
export function parseSince(text: string, nowMs = Date.now()): number {
  const ms = parse(text.trim(), nowMs);
  if (ms <= nowMs) return ms;
  throw new BriefingError(
    "ERR_BAD_ARGUMENT",
    Number.isNaN(ms) ? `"${text}" is neither a span of time nor a date.` : `"${text}" is in the future.`,
    "Give a span such as 12h, 3d or 2w, or a past date as YYYY-MM-DD.",
  );
}

/** Reads a span from now, such as "3d", or a date to come. */
export function parseUntil(text: string, nowMs = Date.now()): number {
  const ms = parse(text.trim().replace(/^in /i, ""), nowMs, /ago$/i.test(text.trim()) ? -1 : 1);
  if (ms > nowMs) return ms;
  throw new BriefingError(
    "ERR_BAD_ARGUMENT",
    Number.isNaN(ms) ? `"${text}" is neither a span of time nor a date.` : `"${text}" is not in the future.`,
    "Give a span such as 12h, 3d or 2w, or a date to come as YYYY-MM-DD.",
  );
}
