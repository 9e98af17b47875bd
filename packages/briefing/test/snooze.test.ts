import { readdirSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { DAY, HOUR } from "@x/test-forge";
import { describe, expect, test } from "vitest";
import { briefingText, listSnoozed, parseUntil, snooze, unsnooze } from "../src/index.js";
import { FORGES, me, reviewer, setUp, titles } from "./world.js";

async function snoozeWorld(provider) {
  const world = await setUp(provider);
  const options = () => ({ ...world.places, nowMs: world.clock.now() });
  const name = (ref) => `${ref.kind === "review" ? "!" : "#"}${ref.number}`;
  return {
    ...world,
    snooze: (ref, untilMs) => snooze(world.open({ me: [] }), name(ref), { ...options(), untilMs }),
    unsnooze: (ref) => unsnooze(world.open(), name(ref), options()),
    snoozed: () => titles(listSnoozed([world.open()], options())).sort(),
  };
}

describe.each(FORGES)("%s", (provider) => {
  test("hides an item until a time, counts it, and keeps its news for then", async () => {
    const { project, sync, snooze, snoozed, briefing, look, entry, tick } = await snoozeWorld(provider);
    const ref = project.openIssue({ title: "a", body: `@${me}` });
    await sync();
    snooze(ref, project.now() + DAY);
    project.comment(ref, `@${me} again.`);
    await sync();
    expect(briefing()).toMatchObject({ up_next: [], snoozed: 1, sections: { your_turn: [] } });
    expect(briefingText(briefing())).toContain("Snoozed: 1 item");
    expect(snoozed()).toEqual(["a"]);
    look().acknowledge();
    tick(DAY);
    expect(entry(ref)).toMatchObject({ section: "your_turn", changes: ["opened", "discussed"] });
    expect([snoozed(), briefing().snoozed]).toEqual([[], 0]);
  });

  test("without a time, it lasts until a person addresses me, and stays over once I answer", async () => {
    const { project, sync, snooze, snoozed, greenReview, tick } = await snoozeWorld(provider);
    const stories = {
      mentioned: (ref) => project.comment(ref, `@${me} again.`),
      assigned: (ref) => project.assign(ref, me, { by: reviewer }),
      asked: (ref) => project.requestReview(ref, me),
      answered: (ref) => (project.comment(ref, "Why?", { by: me }), tick(), project.comment(ref, "Because.")),
      "- others talk": (ref) => project.comment(ref, `@${reviewer} look.`),
      "- a bot": (ref) => project.comment(ref, `@${me} it is stale.`, { by: project.bot }),
      "- pushed": (ref) => project.push(ref),
      "- I write": (ref) => project.comment(ref, "Later.", { by: me }),
    };
    const refs = Object.keys(stories).map((title) => greenReview({ title, body: `@${me}` }));
    await sync();
    for (const ref of refs) snooze(ref);
    for (const [at, story] of Object.values(stories).entries()) story(refs[at]);
    await sync();
    const asleep = Object.keys(stories).filter((title) => title.startsWith("-"));
    expect(snoozed()).toEqual(asleep.sort());
    for (const ref of refs) project.review(ref, "commented", { by: me });
    await sync();
    expect(snoozed()).toEqual(asleep);
  });

  test("whatever hands my own review back to me ends it, and what stood before does not", async () => {
    const { project, sync, snooze, snoozed, greenReview, tick } = await snoozeWorld(provider);
    const stories = {
      "changes requested": (ref) => project.review(ref, "changes_requested", { by: reviewer }),
      approved: (ref) => project.approve(ref, { by: reviewer }),
      "a thread": (ref) => project.reviewComment(ref, "Why?", { by: reviewer }),
      "a waiting label": (ref) => project.label(ref, "needs-rebase", { by: reviewer }),
      "- another label": (ref) => project.label(ref, "bug", { by: reviewer }),
      "- nothing": () => undefined,
    };
    const refs = Object.keys(stories).map((title) => greenReview({ title, by: me }));
    project.review(refs.at(-1), "changes_requested", { by: reviewer });
    await sync();
    for (const ref of refs) snooze(ref);
    tick();
    for (const [at, story] of Object.values(stories).entries()) story(refs[at]);
    await sync();
    expect(snoozed()).toEqual(["- another label", "- nothing"]);
  });

  test("an item that is closed, merged or reopened leaves Snoozed, and is told as changed", async () => {
    const { project, sync, snooze, snoozed, entry, greenReview, tick } = await snoozeWorld(provider);
    const refs = [project.openIssue({ by: me }), greenReview(), project.openIssue({ by: me })];
    await sync();
    project.close(refs[2]);
    await sync();
    for (const ref of refs) snooze(ref, project.now() + DAY);
    tick();
    project.close(refs[0]);
    project.merge(refs[1]);
    project.reopen(refs[2]);
    await sync();
    expect(snoozed()).toEqual([]);
    expect(refs.map((ref) => entry(ref).section)).toEqual(["changed", "changed", "changed"]);
  });

  test("a mention that was made before the snooze, but mirrored after it, ends it", async () => {
    const { project, sync, snooze, entry, tick } = await snoozeWorld(provider);
    const ref = project.openIssue();
    await sync();
    project.comment(ref, `@${me} it is urgent now.`);
    tick(HOUR);
    snooze(ref);
    expect(entry(ref)).toBeUndefined();
    await sync();
    expect(entry(ref).section).toBe("your_turn");
  });
});

test("a snooze is of one item, and can be undone", async () => {
  const { project, sync, snooze, unsnooze, snoozed, entry } = await snoozeWorld("gitlab");
  const [issue, review] = [project.openIssue({ title: "issue" }), project.openReview({ title: "review" })];
  await sync();
  snooze(review);
  expect([issue.number, snoozed()]).toEqual([review.number, ["review"]]);
  expect([unsnooze(issue), unsnooze(review), entry(review).title]).toEqual([false, true, "review"]);
  for (const act of [snooze, unsnooze]) {
    expect(() => act({ number: 99 })).toThrow(expect.objectContaining({ code: "ERR_NO_SUCH_ITEM" }));
  }
});

test("a new to-do ends a snooze", async () => {
  const { project, sync, snooze, snoozed, tick } = await snoozeWorld("gitlab");
  const refs = ["old", "new"].map((title) => project.openIssue({ title }));
  project.addTodo(refs[0]);
  await sync();
  for (const ref of refs) snooze(ref);
  tick();
  project.addTodo(refs[1]);
  await sync();
  expect(snoozed()).toEqual(["old"]);
});

test("a snooze is private, and a damaged one hides nothing", async () => {
  const { project, sync, snooze, entry, places } = await snoozeWorld("github");
  const ref = project.openIssue();
  await sync();
  snooze(ref);
  const root = join(places.stateDir, "snoozed");
  const [dir, file] = readdirSync(root, { recursive: true }).map((path) => join(root, path));
  expect([dir, file].map((path) => statSync(path).mode & 0o777)).toEqual([0o700, 0o600]);
  writeFileSync(file, '{"version":1');
  expect(entry(ref).section).toBe("unanswered");
});

test("reads a time to come, and refuses one that is past", () => {
  const now = Date.parse("2026-03-10T12:00:00Z");
  const times = ["12h", "in 3 days", "2026-03-11T12:00Z"];
  expect(times.map((text) => (parseUntil(text, now) - now) / HOUR)).toEqual([12, 72, 24]);
  for (const text of ["0d", "3 days ago", "2026-03-01"])
    expect(() => parseUntil(text, now)).toThrow(/not in the future/);
  expect(() => parseUntil("soon", now)).toThrow(/neither a span/);
});
