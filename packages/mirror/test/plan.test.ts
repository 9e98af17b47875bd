import { expect, it } from "vitest";
import { byPath } from "../src/plan/job.js";
import { planUpdate } from "../src/plan/update.js";
import { describeRow, ticket } from "./memory-forge.js";

const [MONDAY, TUESDAY] = ["2026-03-02T09:00:00Z", "2026-03-03T09:00:00Z"];
const row = (number, at, open = true) => describeRow(ticket, { id: number, number, updated_at: at, open });
const bundle = (number, at, missing = []) => ({ kind: ticket, number, missing, meta: { updated_at: at } });
const entry = (number, at) => ({ kind: ticket, number, indexRow: { updated_at: at, details: "current" } });

function plan({ rows = [], open = [], bundles = [], ...more }) {
  const facts = { owed: [], unsettled: [], disabled: [], backfilling: false, ...more };
  const { index, jobs } = planUpdate({
    rows: byPath(rows),
    open: byPath(open),
    bundles: byPath(bundles),
    ...facts,
  });
  return {
    index: index.map(({ type, item, details }) => [type, item.number, details].join(" ").trim()),
    jobs: jobs.map(({ number, fetch }) => `${number} ${fetch}`),
  };
}

const mirrored = { open: [entry(1, MONDAY)], bundles: [bundle(1, MONDAY)] };
const unfinished = { kind: ticket, number: 2, missing: ["sync-meta.json"] };

it.each([
  ["a row that the mirror has", { ...mirrored, rows: [row(1, MONDAY)] }, [], []],
  ["a newer row", { ...mirrored, rows: [row(1, TUESDAY)] }, ["put 1 stale"], ["1 if-behind"]],
  [
    "new items",
    { rows: [row(1, MONDAY), row(2, TUESDAY)] },
    ["put 1 missing", "put 2 missing"],
    ["2 if-behind", "1 if-behind"],
  ],
  [
    "a row that is older than its bundle",
    { open: [entry(1, TUESDAY)], bundles: [bundle(1, TUESDAY)], rows: [row(1, MONDAY)] },
    [],
    ["1 if-behind"],
  ],
  [
    "a bundle that lost a file",
    { ...mirrored, bundles: [bundle(1, MONDAY, ["notes.json"])] },
    ["mark 1 missing"],
    ["1 if-behind"],
  ],
  [
    "an item that a finished listing lacks",
    { ...mirrored, listing: { paths: new Map(), startedAt: 0, wholeKinds: [ticket] } },
    ["unlist 1"],
    ["1 if-behind"],
  ],
  [
    "an item that an unfinished listing lacks",
    { ...mirrored, listing: { paths: new Map(), startedAt: 0, wholeKinds: [] } },
    [],
    [],
  ],
  ["an item that is owed", { ...mirrored, owed: [{ kind: ticket, number: 1 }] }, [], ["1 always"]],
  [
    "an unsettled item that no list shows",
    { ...mirrored, unsettled: [{ kind: ticket, number: 1 }] },
    [],
    ["1 if-behind"],
  ],
  ["a kind that is turned off", { ...mirrored, disabled: [ticket] }, ["remove 1"], []],
  ["an unfinished bundle", { bundles: [unfinished] }, [], ["2 if-behind"]],
  ["an unfinished bundle during a backfill", { bundles: [unfinished], backfilling: true }, [], []],
])("plans for %s", (_name, facts, index, jobs) => {
  expect(plan(facts)).toEqual({ index, jobs });
});
