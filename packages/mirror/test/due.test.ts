import { blankManifest } from "@x/format";
import { expect, it } from "vitest";
import {
  dueOfManifest,
  dueOfMarker,
  pauseAfterFailure,
  pauseForUpload,
  planDueWork,
} from "../src/plan/due.js";
import { planLooks } from "../src/plan/reconciliation.js";
import { ticket } from "./memory-forge.js";

const [MINUTE, HOUR, DAY] = [60_000, 3_600_000, 86_400_000];
const NOW = Date.parse("2026-03-02T09:00:00Z");
const at = (ms) => new Date(NOW + ms).toISOString();
const dueAt = (rows, ms) =>
  rows
    .filter((row) =>
      planDueWork(rows, NOW + ms)
        .due(row.reason)
        .includes(row),
    )
    .map(({ reason }) => reason);

it.each([
  ["an unsettled item", { unsettled: true }, true, "unsettled", 0],
  [
    "a gap",
    { unsettled: true, gaps: { a: { retry_at: at(HOUR) }, b: { retry_at: at(DAY) } } },
    true,
    "gap",
    HOUR,
  ],
  ["a missing permission", { gaps: { a: { lacks_permission: true } } }, true, "permission", 0],
  ["fresh checks", { watch: { reason: "unfinished", since: at(-HOUR) } }, true, "checks", 0],
  ["checks that hang", { watch: { reason: "unfinished", since: at(-7 * DAY) } }, true, "checks", DAY],
  ["a failure", { watch: { reason: "failed", since: at(-7 * HOUR) } }, true, "checks", HOUR],
  ["a failure's last look", { watch: { reason: "failed", since: at(-23 * HOUR) } }, true, "checks", HOUR],
  [
    "a closed review's last look",
    { watch: { reason: "unfinished", since: at(-29 * DAY) } },
    false,
    "checks",
    DAY,
  ],
  ["an approved review", { watch: { reason: "approved", since: at(-DAY) } }, true, "approved", 22 * HOUR],
])("looks again at %s", (_name, marker, isOpen, reason, afterMs) => {
  const rows = dueOfMarker("tickets/1", marker, isOpen, NOW);
  expect(dueAt(rows, afterMs)).toEqual([reason]);
  if (afterMs > 0) expect(dueAt(rows, afterMs - MINUTE)).toEqual([]);
  expect(dueOfMarker("tickets/1", { ...marker, gone: { reason: "deleted" } }, isOpen, NOW)).toEqual([]);
});

it.each([
  ["nothing", {}, []],
  ["an owed item", { owed: ["tickets/1"] }, ["owed"]],
  ["a withheld item", { withheld: ["tickets/1"] }, ["owed"]],
  ["a feed that lags", { feeds: { comments: at(-DAY) } }, ["lagging feed"]],
  ["vanished items", { vanished_at: at(-DAY) }, ["open items"]],
  ["an unfinished listing", { listing_in_progress: true }, ["open items"]],
  ["old labels", { weekly_files_at: at(-7 * DAY) }, ["weekly files"]],
  ["an old pass", { last_reconciliation_at: at(-7 * DAY) }, ["weekly pass"]],
  ["a cursor in the future", { cursor: { next_safe: at(HOUR) } }, ["weekly pass"]],
  ["a first sync that has not ended", { cursor: { next_safe: null }, last_reconciliation_at: null }, []],
])("finds in a manifest %s", (_name, fields, reasons) => {
  const fresh = { cursor: { next_safe: at(0) }, last_reconciliation_at: at(-DAY), weekly_files_at: at(-DAY) };
  expect(dueAt(dueOfManifest({ ...blankManifest("test"), ...fresh, ...fields }), 0)).toEqual(reasons);
});

it("pauses ever longer after failures, and longer than a day only for a link that stays dead", () => {
  const minutes = (pause, isRefusal) =>
    [1, 2, 3, 13, 14, 40].map((tries) => pause(tries, isRefusal) / MINUTE);
  expect(minutes(pauseAfterFailure, false)).toEqual([0, 15, 30, 1320, 1320, 1320]);
  expect(minutes(pauseForUpload, false)).toEqual([0, 15, 30, 1320, 1320, 1320]);
  expect(minutes(pauseForUpload, true)).toEqual([1320, 1320, 1320, 1320, 7 * 1440, 91 * 1440]);
});

it.each([
  [200, 1],
  [600, 3],
  [100_000, 13],
])("looks thoroughly at each of %i closed items once in %i passes", (count, passes) => {
  const keys = Array.from({ length: 40 }, (_, number) => ({ kind: ticket, number }));
  const thorough = Array.from({ length: passes }, (_, pass) =>
    planLooks(keys, { reconciliations: 5 + pass }, count),
  )
    .flat()
    .flatMap(({ look, number }) => (look === "thorough" ? number : []));
  expect(thorough.sort((a, b) => a - b)).toEqual(keys.map(({ number }) => number));
});
