// Every route that a sync asks for, under every lasting wrong answer.
import { cpSync, existsSync, rmSync } from "node:fs";
import { join } from "node:path";
import { httpsTransport } from "@x/forge-http";
import { DAY, HOUR, MINUTE, seededRng } from "@x/test-forge";
import { expect, it } from "vitest";
import { setUp } from "../world.js";
import { FAULTS, spoil } from "./faults.js";
import { recordRoutes } from "./routes.js";
import { collateral, contentOf, differences, isBelieved, losses, unexplained } from "./rules.js";
import { SITUATIONS } from "./situations.js";

/** The pause before each run that meets the fault, and before each run after the server has recovered. */
const FAULTY_RUNS = [0, 20 * MINUTE];
const TWO_DAYS = [23 * HOUR, 23 * HOUR];
const A_WEEK = [8 * DAY, HOUR];

const MAY_STOP_A_RUN = /^PROJECT(\/issues\?(state=open|state=all&))?\w*$/;
/** These say which items to fetch, so a failure costs whole items, of the kinds that they list. */
const LISTINGS = [
  [/^PROJECT$/, /./],
  [/\/issues\?/, /issues|pulls/],
  [/\/merge_requests\?/, /merge-requests/],
  [/GraphQL Discussions?$/, /discussions/],
];
/** These point at changes, or give closed items. Nothing counts their rows, so only the weekly pass finds one wrongly empty. */
const FEEDS = /since|updated_after|(issues|merge_requests)\?state=(closed|all)$/;

/** Each route under one fault, by a seeded choice. `MATRIX=all` tries all pairs, and any other value those that match it. */
function choosePairs(routes, situation) {
  const { MATRIX: wanted } = process.env;
  const rng = seededRng(situation.length);
  return routes.flatMap((route) => {
    const pairs = FAULTS.filter(({ appliesTo }) => appliesTo?.(route) ?? true).map((fault) => ({
      route,
      fault,
      name: `${situation}: ${route.name} under ${fault.name}`,
    }));
    if (!wanted) return pairs[Math.floor(rng() * pairs.length)];
    return pairs.filter(({ name }) => wanted === "all" || new RegExp(wanted).test(name));
  });
}

/** Brings a project and its mirror into a situation, and gives the means to run syncs from there again and again. */
async function prepare(adapter, situation, { serverOptions, syncOptions }) {
  const world = await setUp(adapter, {}, serverOptions);
  const { server, clock, dir, scratch } = world;
  const options = { closed: true, ...syncOptions };
  await SITUATIONS[situation](world, adapter, options);
  const [start, saved] = [clock.now(), join(scratch, "saved")];
  if (existsSync(dir)) cpSync(dir, saved, { recursive: true });
  const content = () => contentOf(dir, adapter.essence);
  return {
    ...world,
    content,
    before: content(),
    transport: httpsTransport({ ca: server.ca }),
    run: (afterMs, transport) => world.sync({ ...options, afterMs, transport }),
    rewind() {
      clock.freeze(start);
      rmSync(dir, { recursive: true, force: true });
      if (existsSync(saved)) cpSync(saved, dir, { recursive: true });
    },
  };
}

/** What a mirror holds after each run if no fault meets it, and the routes of the first runs. */
async function runTwin({ run, rewind, content, transport }) {
  const recorder = recordRoutes(transport);
  async function after(pauses, through) {
    const contents = [];
    for (const pause of pauses) contents.push(await run(pause, through).then(content));
    return contents;
  }
  const faulty = await after(FAULTY_RUNS, recorder.transport);
  const twoDays = (await after(TWO_DAYS, transport)).at(-1);
  const week = (await after(A_WEEK, transport)).at(-1);
  rewind();
  const routes = [...recorder.routes.values()].sort((a, b) => a.name.localeCompare(b.name));
  return { faulty, twoDays, week, routes };
}

/** Gives the promises that one pair breaks. */
async function tryPair(adapter, world, twin, { route, fault }) {
  const { server, before, content, status, run, transport } = world;
  const isEmpty = fault.isEmpty === true || (fault.isEmpty && server.provider === "forgejo");
  const awaitsPass = isEmpty && FEEDS.test(route.name);
  const isLookUp = world.project.rules.sharedNumbers && route.name === "PROJECT/issues/N";
  const listed = isLookUp ? /./ : LISTINGS.find(([pattern]) => pattern.test(route.name))?.[1];
  const broken = [];
  const note = (promise, found) =>
    found.length > 0 && broken.push(`${promise}: ${found.slice(0, 4).join(", ")}`);
  const believed = new Set();
  const doubted = (path) => !believed.has(path);

  const spoiled = spoil(server, transport, route, fault);
  for (const [at, pause] of FAULTY_RUNS.entries()) {
    const error = await run(pause, spoiled.transport).then(
      () => undefined,
      (thrown) => thrown,
    );
    const now = content();
    const differing = differences(now, twin.faulty[at], twin.week);
    if (isEmpty)
      for (const path of differing)
        if (isBelieved(path, before, now, twin.week, adapter.believesEmpty)) believed.add(path);
    note("lost", losses(differing, before, now, twin.faulty[at]).filter(doubted));
    if (error) {
      if (!MAY_STOP_A_RUN.test(route.name)) note("stopped", [error.message]);
      else if (!fault.cause.test(error.message)) note("wrong cause", [error.message]);
      continue;
    }
    const { state, problems, gaps } = status({ deep: true });
    if (state !== "complete") note(state, [JSON.stringify(problems)]);
    if (awaitsPass) continue;
    const missing = differing.filter(doubted);
    const unlisted = (path) => path.includes("/") && !listed.test(path);
    if (!FEEDS.test(route.name) || listed)
      note("also missing", listed ? missing.filter(unlisted) : collateral(missing, adapter.needs));
    const reasons = [...new Set(gaps.map(({ reason }) => reason))].slice(0, 1);
    note(`no gap among ${JSON.stringify(reasons)}`, unexplained(missing, gaps, fault.cause, listed));
  }
  spoiled.remove();
  if (spoiled.hits() === 0) note("the fault was never met", [route.name]);

  for (const pause of [...TWO_DAYS, ...(awaitsPass ? A_WEEK : [])]) {
    await run(pause, transport).catch((error) => note("fails after the recovery", [error.message]));
  }
  note(
    "not mended",
    differences(content(), awaitsPass ? twin.week : twin.twoDays, twin.week).filter(doubted),
  );
  note(
    "gaps remain",
    status().gaps.map(({ path }) => path),
  );
  world.rewind();
  return [...new Set(broken)];
}

/**
 * Beyond what `world.ts` asks for, an adapter may have:
 * - `addOwnContent`, `changeOwnContent` and `changeOwnContentSilently`, each `(project, story)`, for what only its forge has;
 * - `needs`: for a file, the files without which it cannot be asked for;
 * - `believesEmpty`: for a file, when nothing can contradict an empty list. That is "always", "when new", or when it
 *   is new and its true content passes a test.
 */
export function matrix(adapter, options = {}) {
  it.each(Object.keys(SITUATIONS))(
    "keeps its promises under every fault of every route, in %s",
    { timeout: process.env.MATRIX ? HOUR : 5 * MINUTE },
    async (situation) => {
      const world = await prepare(adapter, situation, options);
      const twin = await runTwin(world);
      expect(twin.routes.length).toBeGreaterThan(8);
      const pairs = choosePairs(twin.routes, situation);
      const broken = [];
      for (const pair of pairs) {
        for (const promise of await tryPair(adapter, world, twin, pair))
          broken.push(`${pair.name}: ${promise}`);
      }
      if (process.env.MATRIX)
        console.log(`${situation}: ${twin.routes.length} routes, ${pairs.length} pairs`);
      expect(broken.join("\n")).toBe("");
    },
  );
}
