import { cpSync, readdirSync, rmSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { DAY, HOUR, seededRng } from "@x/test-forge";
import { describe, expect, test } from "vitest";
import { brief, briefingMarkdown, fitChars, followMirror, parseSince } from "../src/index.js";
import { FORGES, me, reviewer, setUp, titles } from "./world.js";

const maintainers = [reviewer];

describe.each(FORGES)("%s", (provider) => {
  async function withIssues(names) {
    const world = await setUp(provider);
    const refs = [...names].map((title) => (world.tick(), world.project.openIssue({ title, by: reviewer })));
    await world.sync();
    const changed = (options) => titles(world.briefing({ maintainers, ...options }).sections.changed).sort();
    return { ...world, refs, changed, look: (options) => world.look({ maintainers, ...options }) };
  }

  test("only acknowledging makes changes old, and what needs me stays", async () => {
    const { project, sync, look, changed, briefing, places } = await withIssues("ab");
    project.openIssue({ title: "question", body: `@${me}` });
    await sync();
    expect([changed(), changed()]).toEqual([[..."ab"], [..."ab"]]);
    look().acknowledge();
    rmSync(places.cacheDir, { recursive: true });
    expect(changed()).toEqual([]);
    expect(briefing().sections.your_turn).toMatchObject([{ title: "question", changes: [] }]);
    expect(changed({ sinceMs: project.now() - DAY })).toEqual([..."ab"]);
  });

  test("activity that is mirrored late is still new, however long ago it was", async () => {
    const { project, sync, look, changed, refs, tick } = await withIssues("abc");
    project.comment(refs[0], "Before the briefing, after the sync.");
    project.close(refs[1]);
    project.openIssue({ title: "d", by: me });
    tick(HOUR);
    look().acknowledge();
    tick(30 * DAY);
    await sync();
    expect(changed()).toEqual([..."abd"]);
  });

  test("what a sync brings in between reading and acknowledging is still new", async () => {
    const { project, sync, look, changed, refs } = await withIssues("ab");
    const { acknowledge } = look();
    project.comment(refs[1]);
    await sync();
    acknowledge();
    expect(changed()).toEqual(["b"]);
  });

  test("an item left out for space is new until it has been shown", async () => {
    const { look, changed, tick } = await withIssues("abcdef");
    const read = [];
    for (let round = 0; round < 6 && changed().length > 0; round++) {
      const { briefing, acknowledge } = look();
      const { shown } = fitChars(briefing, (part) => briefingMarkdown(part), 650);
      expect(shown.sections.changed.length).toBeLessThan(6);
      read.push(...titles(shown.sections.changed));
      acknowledge(shown);
      tick(5 * DAY);
    }
    expect(read.sort()).toEqual([..."abcdef"]);
  });

  test("so is one beyond the limit, or outside an explicit span", async () => {
    const { project, sync, look, changed, refs, tick } = await withIssues("abc");
    const { briefing, acknowledge } = look({ limit: 1 });
    acknowledge({ ...briefing, up_next: [] });
    expect(changed()).toEqual([..."ab"]);
    // What was under Up next has been read, even if its section had no room for it.
    look({ limit: 1 }).acknowledge();
    expect(changed()).toEqual([]);
    look().acknowledge();
    project.comment(refs[0]);
    tick(3 * DAY);
    project.comment(refs[1]);
    await sync();
    look({ sinceMs: project.now() - DAY }).acknowledge();
    expect(changed()).toEqual(["a"]);
  });

  test("a comment that replaces a deleted one, and a second closing, are new", async () => {
    const { project, sync, look, changed, refs, tick } = await withIssues("ab");
    const id = project.comment(refs[0]);
    project.close(refs[1]);
    await sync();
    look().acknowledge();
    project.deleteComment(refs[0], id);
    project.comment(refs[0]);
    project.reopen(refs[1]);
    tick();
    project.close(refs[1]);
    await sync();
    expect(changed()).toEqual([..."ab"]);
  });

  test("the record follows the project to a copy, and an older copy does not undo it", async () => {
    const { project, sync, look, changed, refs, dir, scratch } = await withIssues("a");
    const from = join(scratch, "copy");
    cpSync(dir, from, { recursive: true });
    project.comment(refs[0]);
    await sync();
    look().acknowledge();
    expect(changed({ from })).toEqual([]);
    look({ from }).acknowledge();
    expect(changed()).toEqual([]);
  });

  test("a conversation that was unknown when its item was read is new once mirrored", async () => {
    const { project, sync, syncUntil, look, entry } = await setUp(provider);
    const ref = project.openIssue({ by: me });
    project.comment(ref, "News.", { by: reviewer });
    await syncUntil(/issues\/1/);
    expect(entry(ref)).toMatchObject({ details: "missing", changes: ["opened"] });
    look().acknowledge();
    await sync();
    expect(entry(ref).changes).toEqual(["discussed"]);
  });

  test("through random changes, every new state and every comment by others is told", async () => {
    const { project, sync, look, tick } = await setUp(provider);
    project.seed({ issues: 4, reviews: 3 });
    const rng = seededRng(7);
    const states = () => new Map(project.items().map((item) => [item.dir, item.state]));
    const told = (briefing) =>
      Object.values(briefing.sections)
        .flat()
        .filter(({ changes }) => changes.length > 0)
        .map(({ file }) => file.replace(/\/[^/]+$/, ""));
    await sync();
    look().acknowledge();
    for (let round = 0; round < 8; round++) {
      const before = states();
      for (let step = 0; step < 4; step++, tick()) project.randomChange(rng, { except: ["delete"] });
      const discussed = project.items()[round % 7];
      project.comment(discussed, "More.", { by: reviewer });
      const moved = [...states()].filter(([dir, state]) => before.get(dir) !== state).map(([dir]) => dir);
      await sync();
      const { briefing, acknowledge } = look();
      expect(told(briefing)).toEqual(expect.arrayContaining([discussed.dir, ...moved]));
      acknowledge();
      expect(told(look().briefing)).toEqual([]);
    }
  });
});

test("the record is private, and a damaged one is reported rather than replaced", async () => {
  const { project, sync, look, places } = await setUp("github");
  project.openIssue();
  await sync();
  look().acknowledge();
  const seen = join(places.stateDir, "seen");
  const [path] = readdirSync(seen).map((name) => join(seen, name));
  expect([statSync(seen).mode & 0o777, statSync(path).mode & 0o777]).toEqual([0o700, 0o600]);
  for (const damage of ["", '{"version":1', '{"version":2}']) {
    writeFileSync(path, damage);
    expect(look).toThrow(expect.objectContaining({ code: "ERR_BAD_MARKER" }));
  }
});

test("a followed mirror notices what another program acknowledges", async () => {
  const { project, sync, look, open, places, clock } = await setUp("github");
  const ref = project.openIssue({ by: reviewer });
  await sync();
  const latest = followMirror(open());
  const changed = () => brief([latest()], { ...places, nowMs: clock.now() }).briefing.sections.changed.length;
  for (let round = 0; round < 2; round++) {
    expect(changed()).toBe(1);
    look().acknowledge();
    expect(changed()).toBe(0);
    project.comment(ref);
    await sync();
  }
});

test("reads spans and dates, and refuses what is unclear", () => {
  const now = Date.parse("2026-03-10T12:00:00Z");
  const spans = ["90m", "12h", "3d", "2w", " 3 days ago", "2026-03-09T14:00+02:00"];
  expect(spans.map((text) => (now - parseSince(text, now)) / HOUR)).toEqual([1.5, 12, 72, 336, 72, 24]);
  expect(parseSince("2026-03-01", now)).toBe(new Date(2026, 2, 1).getTime());
  for (const text of ["", "3", "3M", "-1d", "2026-02-30", "03/01/2026", "2027-01-01"]) {
    expect(() => parseSince(text, now), text).toThrow(expect.objectContaining({ code: "ERR_BAD_ARGUMENT" }));
  }
});
