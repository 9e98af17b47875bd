import { MINUTE, people } from "@x/test-forge";
import { frozenClock, NORMALISERS, setUpMirror } from "@x/test-mirror";
import { onTestFinished, vi } from "vitest";
import { brief, list, openMirror, show } from "../src/index.js";
import { search } from "../src/search.js";

export const FORGES = ["github", "gitlab"];
export const { maintainer: me, reviewer, contributor, newcomer } = people;

/** A test forge with an empty project, and a place for its mirror, cache and state. Time stands still. */
export async function setUp(provider) {
  const world = await setUpMirror(provider, { clock: frozenClock() });
  const { forge: server, root: scratch, storage: places, project, clock, dir, tick, sync } = world;

  /** Runs a sync that is interrupted at its first request that matches. */
  async function syncUntil(pattern) {
    const stop = new AbortController();
    server.beforeRequest = (request) => void (pattern.test(request.url) && stop.abort());
    const report = await sync({ signal: stop.signal });
    server.beforeRequest = undefined;
    return report;
  }

  const open = ({ from = dir, ...who } = {}) => openMirror(from, NORMALISERS, { me: [me], ...who });
  const look = (options = {}) => brief([open(options)], { ...places, nowMs: clock.now(), ...options });
  const isItem = (ref) => (item) =>
    item.number === ref.number && (item.kind === "issue") === (ref.kind === "issue");

  /** An item's entry in the briefing, with its section; or undefined. */
  function entry(ref, options) {
    const entries = Object.entries(look(options).briefing.sections).flatMap(([section, items]) =>
      items.filter(isItem(ref)).map((item) => ({ section, ...item })),
    );
    if (entries.length > 1) throw new Error(`${ref.dir} appears ${entries.length} times.`);
    return entries[0];
  }

  const edit = (path, change) => world.replace(path, change(world.read(path)));

  /** A review by `contributor` whose checks have passed. */
  function greenReview(options) {
    const ref = project.openReview(options);
    project.startChecks(ref, ["build", "test"]);
    project.finishChecks(ref);
    tick();
    return ref;
  }

  return {
    ...world,
    ...{ server, scratch, places, syncUntil, open, look, entry, edit, greenReview },
    briefing: (options) => look(options).briefing,
    list: (options = {}) => list([open(options)], { ...places, ...options }).items,
    search: (query, options = {}) => search([open(options)], query, { ...places, ...options }).items,
    show: (ref, options) => show(open(options), `${ref.kind === "review" ? "!" : "#"}${ref.number}`),
  };
}

/** A cache trusts no file that changed a moment ago. From here on, all count as old. */
export function settle() {
  vi.useFakeTimers({ toFake: ["Date"], now: Date.now() + 10 * MINUTE });
  onTestFinished(() => void vi.useRealTimers());
}

export const titles = (items) => items.map(({ title }) => title);
