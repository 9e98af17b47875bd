const UNIT_MS = { ms: 1, s: 1000, m: 60_000, h: 3_600_000, d: 86_400_000, w: 604_800_000 };

/** The milliseconds of a span such as `90s` or `1h30m`. Gives undefined for any other text. */
export function spanMs(span: string): number | undefined {
  if (!/^\s*(\d+(\.\d+)?\s*(ms|s|m|h|d|w)\s*)+$/.test(span)) return undefined;
  return [...span.matchAll(/([\d.]+)\s*([a-z]+)/g)].reduce(
    (ms, [, amount, unit]) => ms + Number(amount) * UNIT_MS[unit as keyof typeof UNIT_MS],
    0,
  );
}
