import { brief, briefingText, list, search, show } from "@x/briefing";
import { describe, expect, test } from "vitest";
import { filesBelow, FORGES, mainText, setUp } from "./setup.js";

const CASES = FORGES.flatMap((provider) => [
  { provider, feature: "issues", kind: "issue" },
  { provider, feature: "reviews", kind: "review" },
]);
const NOTE = /(issue|request)s are not synced: the project has turned them off/;

describe.each(CASES)("when $provider has $feature turned off", ({ provider, feature, kind }) => {
  /** One open and one closed item of each kind, mirrored and read before the feature is turned off. */
  async function setUpTurnedOff() {
    const world = await setUp(provider);
    const { project, sync, open, storage, clock } = world;
    const items = {
      issue: project.openIssue({ title: "Zebra" }),
      review: project.openReview({ title: "Zebra" }),
    };
    project.close(project.openIssue());
    project.close(project.openReview());
    await sync();
    const options = () => ({ ...storage, nowMs: clock.now() });
    const states = () => list([open()], { ...options(), state: "all" }).items.map(({ state }) => state);
    const before = states();
    await brief([open()], options()).acknowledge();
    project.disable(feature);
    await sync({ reconcile: true });
    return { ...world, item: items[kind], options, states, before };
  }

  test("no item changes its state, and every answer says what is not synced", async () => {
    const { open, item, options, states, before } = await setUpTurnedOff();
    expect(states()).toEqual(before);
    const { briefing } = brief([open()], options());
    expect(briefing.sections.changed).toEqual([]);
    expect(briefingText(briefing, { width: 500 })).toMatch(NOTE);
    expect(list([open()], options()).gaps).toEqual([expect.stringMatching(NOTE)]);
    expect(search([open()], "zebra", options()).gaps).toEqual([expect.stringMatching(NOTE)]);
    expect(show(open(), `${kind === "review" ? "!" : "#"}${item.number}`)).toMatchObject({
      state: "open",
      gaps: [expect.stringContaining("The project has turned off its")],
    });
  });

  test("the served and the exported pages say so too", async () => {
    const { item, start, pathOf, out, ...world } = await setUpTurnedOff();
    const reader = await start();
    expect(await reader.page()).toMatch(NOTE);
    expect(mainText(await reader.page("list"))).toMatch(NOTE);
    expect(mainText(await reader.page(pathOf(item)))).toContain("The project has turned off its");
    await world.export({ allowPrivate: true });
    const files = filesBelow(out);
    expect(files["index.html"]).toMatch(NOTE);
    expect(files[`${pathOf(item)}.html`]).toContain("The project has turned off its");
  });

  test("the note goes once they are turned on again", async () => {
    const { project, sync, open, options, states, before } = await setUpTurnedOff();
    await sync();
    expect(states()).toEqual(before);
    project.enable(feature);
    await sync();
    expect(states()).toEqual(before);
    // An idle run on GitHub does not ask about the repository.
    if (provider === "github") await sync({ reconcile: true });
    expect(states()).toEqual(before);
    expect(list([open()], options()).gaps).toEqual([]);
  });
});

test("a project that has always used an outside tracker gets the note", async () => {
  const { project, sync, open, storage } = await setUp("forgejo");
  project.useExternalTracker();
  await sync();
  expect(brief([open()], storage).briefing.sources[0].unknown).toEqual([
    "issues are not synced: the project has turned them off or uses another tracker",
  ]);
});

test("a GitHub repository that has never had issues gets the note, but none for its discussions", async () => {
  const { project, sync, open, storage } = await setUp("github");
  project.disable("issues");
  await sync();
  await sync();
  expect(brief([open()], storage).briefing.sources[0].unknown).toEqual([
    expect.stringMatching(/^issues are not/),
  ]);
});

test("discussions that are turned off stay as they were, with a note", async () => {
  const { project, sync, open, storage } = await setUp("github");
  const { number } = project.discussions.open();
  await sync();
  project.discussions.enabled = false;
  await sync({ reconcile: true });
  expect(show(open(), String(number))).toMatchObject({
    state: "open",
    gaps: [expect.stringContaining("turned off")],
  });
  expect(list([open()], storage).gaps).toEqual([expect.stringContaining("discussions are not synced")]);
});
