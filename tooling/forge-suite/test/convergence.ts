import { existsSync } from "node:fs";
import { join } from "node:path";
import { DAY, HOUR, MINUTE, seededRng } from "@x/test-forge";
import { expect, it } from "vitest";
import { setUp } from "./world.js";

const FAULTS = [
  { status: 500, times: 1 },
  { status: 503, times: 12 },
  { status: 429, headers: { "retry-after": "900" } },
  { network: "reset", times: 6 },
  { network: "cut", times: 2 },
  { body: "[{", times: 5 },
];
const PAUSES = [0, 0, 400, 1000, 30_000, 2 * MINUTE, 20 * MINUTE, 3 * HOUR, 4 * DAY];
const EXPECTED_FAILURES = ["ERR_ITEMS_FAILED", "ERR_HTTP_STATUS", "ERR_NETWORK", "ERR_BAD_BODY"];

const TEXT_FILES =
  /^(?!\.forge-sync\/(?!earlier\/))(?!.*(events|changed-items|index|todos|project|labels|milestones|releases|statuses|jobs)\.json).*\.json$/;

/** Every title, body and comment in the mirror's files, earlier ones included. It reads them without a normaliser. */
function textsIn({ files, read }) {
  const ofRow = (row) =>
    !row || row.system
      ? []
      : [
          row.title,
          row.body,
          row.description,
          row.text,
          ...[row.notes ?? [], row.replies ?? []].flat().flatMap(ofRow),
        ];
  const paths = files().filter(
    (path) =>
      TEXT_FILES.test(path) && !/^[a-z]+-(bootstrap|delta|reconciliation|backfill)|commits/.test(path),
  );
  const texts = paths.flatMap((path) => [read(path)].flat().flatMap(ofRow));
  return new Set(texts.filter((text) => typeof text === "string" && text !== ""));
}

function expectStillHeld(world, held) {
  const now = textsIn(world);
  expect(now.size).toBeGreaterThan(5);
  expect([...held].filter((text) => !now.has(text))).toEqual([]);
}

/** Interleaves random changes, faults, quota stops, interruptions and kills with syncs. Gives every text that the mirror held. */
async function live(adapter, world, rng, changeOptions) {
  const { sync, project, server, clock, status, killPoint } = world;
  const pick = (values) => values[Math.floor(rng() * values.length)];
  const change = () => {
    clock.advance(pick(PAUSES.slice(0, 6)));
    project.randomChange(rng, changeOptions);
    adapter.ownChange?.(project, rng, changeOptions);
  };
  const held = existsSync(world.dir) ? textsIn(world) : new Set();
  for (let round = 0; round < 10; round++) {
    for (let left = pick([0, 1, 3, 6]); left > 0; left--) change();
    const trouble = pick(["none", "fault", "quota", "interruption", "kill"]);
    const [troubleAt, changeAt] = [pick([0, 1, 2, 4, 7, 12, 20]), pick([1, 3, 6, 10, -1])];
    const stop = new AbortController();
    if (trouble === "fault") server.inject({ ...pick(FAULTS), after: troubleAt });
    if (trouble === "quota") adapter.leaveQuota(server, troubleAt);
    let requests = 0;
    let rewind;
    server.beforeRequest = () => {
      if (requests === changeAt) change();
      if (requests === troubleAt && trouble === "kill") rewind = killPoint();
      if (requests++ === troubleAt && trouble === "interruption") stop.abort();
    };
    await sync({ afterMs: pick(PAUSES), signal: stop.signal, closed: true, concurrency: 1 }).catch(
      (error) => {
        if (trouble !== "fault" || !EXPECTED_FAILURES.includes(error.code)) throw error;
      },
    );
    rewind?.();
    server.beforeRequest = undefined;
    server.clearFaults();
    expect(status({ deep: true }).problems).toEqual([]);
    for (const text of textsIn(world)) held.add(text);
  }
  return held;
}

/**
 * `HISTORIES=500` tries more of them, and `also` names those that reach a rare race. Beyond what `world.ts` asks for, an adapter has `leaveQuota(server,
 * requests)` and `silentChanges`, the names of the changes that only a weekly pass finds. It may have:
 * - `ownChange(project, rng, {except})`, which makes a change that only this forge knows;
 * - `prepare(project)`, which makes beforehand what would be a silent change;
 * - `expectOwnFiles(world, items, essence, {reconciled})`, for the files that `expectedBundle` lacks;
 * - `seenByPulse(json)`, an `essence` that also drops what only a full pass finds.
 */
export function convergence(adapter, { count = 8, also = [], serverOptions } = {}) {
  const first = Array.from({ length: Number(process.env.HISTORIES ?? count) }, (_, at) => at + 1);
  const histories = [...new Set([...first, ...also])];
  const content = { issues: 4, reviews: 3, closed: 2 };

  it.each(histories)("ends equal to the forge without a reconciliation, history %i", async (history) => {
    const world = await setUp(adapter, { ...content, seed: history }, serverOptions);
    adapter.prepare?.(world.project);
    const held = await live(adapter, world, seededRng(history), { except: adapter.silentChanges });
    expect((await world.sync({ afterMs: 2 * HOUR, closed: true })).stopped).toBeNull();
    world.expectMirrored(world.project.items());
    adapter.expectOwnFiles?.(world, world.project.items(), adapter.essence, { reconciled: false });
    expectStillHeld(world, held);
  });

  it.each(histories)("ends equal to the forge after any change, history %i", async (history) => {
    const world = await setUp(adapter, { ...content, seed: history }, serverOptions);
    const { sync, project, dir, meta, expectMirrored } = world;
    await sync({ closed: true });
    const first = project.items();
    const held = await live(adapter, world, seededRng(-history), {});
    await sync({ afterMs: 2 * HOUR, closed: true });
    for (const [reconcile, essence] of [
      [true, adapter.seenByPulse ?? adapter.essence],
      ...(adapter.seenByPulse ? [["full", adapter.essence]] : []),
    ]) {
      await sync({ reconcile });
      expectMirrored(project.openItems(), essence);
      adapter.expectOwnFiles?.(world, project.openItems(), essence, { reconciled: true });
    }
    expectStillHeld(world, held);
    expect(first.filter((item) => !existsSync(join(dir, item.dir, "sync-meta.json")))).toEqual([]);
    expect(project.items().filter((item) => meta(item).gone)).toEqual([]);
  });
}
