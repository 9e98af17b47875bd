import fc from "fast-check";
import { expect, it } from "vitest";
import { delayFor } from "../src/index.js";

it("waits 1, 2 and 4 seconds by default, and an hour at most", () => {
  expect([1, 2, 3, 12, 13].map((attempt) => delayFor(attempt))).toEqual([1000, 2000, 4000, 2048e3, 3600e3]);
  expect(delayFor(5, "exponential")).toBe(16_000);
});

it("fills partial options with the defaults", () => {
  expect(delayFor(3, { base: 10 })).toBe(40);
  expect(delayFor(3, { multiplier: 1.5, base: undefined })).toBe(2250);
  expect(delayFor(1, { cap: 300 })).toBe(300);
});

it.each([
  ["base", { base: -1 }],
  ["base", { base: "5" }],
  ["multiplier", { multiplier: 0.5 }],
  ["cap", { cap: NaN }],
  ["jitter", { jitter: "toString" }],
  ["factor", { factor: 3 }],
  ["backoff", "linear"],
  ["backoff", null],
])("names a bad %s", (name, options) => {
  expect(() => delayFor(1, options)).toThrow(
    expect.objectContaining({ code: "ERR_INVALID_OPTION", message: expect.stringContaining(`"${name}"`) }),
  );
});

it.each([0, 1.5, NaN])("refuses attempt %s", (attempt) => {
  expect(() => delayFor(attempt)).toThrow('"attempt"');
});

it("stays finite and within the cap, however late the attempt", () => {
  const options = fc.record({
    base: fc.constantFrom(0, 0.5, 1000, 1e300),
    multiplier: fc.constantFrom(1, 2, 1e10),
    cap: fc.constantFrom(0, 5000, Infinity),
    jitter: fc.constantFrom("none", "full", "equal"),
  });
  fc.assert(
    fc.property(fc.integer({ min: 1 }), options, (attempt, given) => {
      const delay = delayFor(attempt, given);
      return Number.isFinite(delay) && delay >= 0 && delay <= given.cap;
    }),
    { seed: 1, numRuns: 1000 },
  );
});

it.each([
  ["full", 0],
  ["equal", 500],
])("spreads %s jitter over its whole range at the cap", (jitter, lowest) => {
  const delays = Array.from({ length: 2000 }, () => delayFor(50, { cap: 1000, jitter }));
  const tenths = new Set(delays.map((delay) => Math.ceil(((delay - lowest) / (1000 - lowest)) * 10)));
  expect([...tenths].sort((a, b) => a - b)).toEqual([1, 2, 3, 4, 5, 6, 7, 8, 9, 10]);
});
