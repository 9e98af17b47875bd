import { DAY } from "@x/test-forge";
import { describe, expect, test } from "vitest";
import { list, namesIn, search } from "../src/index.js";
import { contributor, FORGES, me, newcomer, reviewer, setUp, titles } from "./world.js";

const badArgument = (message) =>
  expect.objectContaining({ code: "ERR_BAD_ARGUMENT", message: expect.stringMatching(message) });

/** Each item's title is one letter, in the order they were opened. */
async function withReviews(provider) {
  const world = await setUp(provider);
  const { project, tick } = world;
  const open = (title, options) => (tick(), project.openReview({ title, body: "Zebra.", ...options }));
  const a = open("a", { labels: ["bug", "good first issue"] });
  project.approve(a);
  const b = open("b", { labels: ["docs"], by: newcomer });
  project.review(b, "changes_requested", { body: "No." });
  project.reviewComment(open("c"), "Why?");
  project.requestReview(open("d", { draft: true }), me);
  tick();
  const e = project.openIssue({ title: "e", body: `Zebra, @${newcomer}.`, assignees: [reviewer] });
  project.setMilestone(e, project.addMilestone("v2 Final"));
  for (const ref of [b, b, b, a]) {
    tick();
    project.comment(ref, "More.", { by: me });
  }
  await world.sync();
  // The test GitLab has no milestones on its items.
  if (provider === "gitlab")
    world.edit(`${e.dir}/issue.json`, (raw) => ({ ...raw, milestone: { title: "v2 Final" } }));
  const letters = (items) => titles(items).join("").replace("Draft: ", "");
  return {
    ...world,
    listed: (filter) => letters(world.list(filter)),
    found: (query) => [...letters(world.search(query))].sort().join(""),
  };
}

describe.each(FORGES)("%s", (provider) => {
  test("filters, sorts and pages a list, and narrows a search by qualifiers", async () => {
    const { listed, found, open, places } = await withReviews(provider);
    const lists = [
      [{ review: "approved" }, "a"],
      [{ review: "changes-requested" }, "b"],
      [{ review: "none" }, "d"],
      [{ reviewer }, "cba"],
      [{ reviewer: "@me" }, "d"],
      [{ involves: newcomer.toUpperCase() }, "eb"],
      [{ involves: "@me" }, "dba"],
      [{ involves: reviewer }, "ecba"],
      [{ draft: true }, "d"],
      [{ draft: false }, "ecba"],
      [{ milestone: "V2 final" }, "e"],
      [{ withoutLabels: ["BUG", "docs"] }, "edc"],
      [{ sort: "updated", limit: 2 }, "ab"],
      [{ sort: "comments", limit: 1 }, "b"],
      [{ offset: 1, limit: 2 }, "dc"],
      [{ offset: 5 }, ""],
    ];
    expect(lists.map(([filter]) => [filter, listed(filter)])).toEqual(lists);
    const page = (options) => list([open(), open()], { ...places, kind: "review", ...options });
    expect(page({ limit: 3 })).toMatchObject({ total: 8, more: true });
    expect(page({ limit: 3, offset: 5 })).toMatchObject({ total: 8, more: false });
    for (const filter of [{ review: "ok" }, { sort: "constructor" }, { since: "soon" }, { offset: -1 }]) {
      expect(() => listed(filter)).toThrow(badArgument(/ok|constructor|soon|-1/));
    }

    const searches = [
      [`zebra author:${newcomer}`, "b"],
      [`Author:@${contributor} is:pr`, "acd"],
      [`zebra -author:${contributor}`, "b"],
      ['label:"good first issue"', "a"],
      ["label:bug,docs zebra", "ab"],
      ["label:bug label:docs", ""],
      ["zebra is:issue is:open", "e"],
      ["is:draft", "d"],
      ["is:merged", ""],
      ["involves:@me", "abd"],
      [`mentions:${newcomer}`, "e"],
      [`commenter:${me}`, "ab"],
      [`reviewed-by:${reviewer} review:changes_requested`, "b"],
      ["review-requested:@me", "d"],
      ["no:label no:milestone", "cd"],
      ["more in:comments", "ab"],
      ["more in:title,body", ""],
      ["created:2026-03-02 repo:acme/widgets", "abcde"],
      ["created:>2026-03-02", ""],
      ["updated:2026-03-01..* draft:true", "d"],
      [`"author:${newcomer}"`, ""],
    ];
    expect(searches.map(([query]) => [query, found(query)])).toEqual(searches);
    for (const query of ["is:nice", "created:today", "in:all x"])
      expect(() => found(query)).toThrow(badArgument(/nice|today|all/));
    expect(search([open()], "zebra archived:false label:dosc", places).notes).toEqual([
      expect.stringContaining('"archived:"'),
      expect.stringContaining('Did you mean "docs"?'),
    ]);
    const { logins, labels } = namesIn(open(), places);
    expect([logins.size, [...labels].sort()]).toEqual([4, ["bug", "docs", "good first issue"]]);
  });

  test("lists what was merged since the last release, a tag or a time", async () => {
    const { project, tick, sync, clock, open, places } = await setUp(provider);
    const [a, b, c] = [..."abc"].map((title) => project.openReview({ title }));
    for (const step of [
      () => project.addRelease("v1.0"),
      () => project.merge(a),
      () => project.addRelease("v1.1"),
      () => project.merge(b),
      () => project.addRelease("v2.0-rc1", { prerelease: true }),
      () => project.merge(c),
      () => project.comment(a, "Thanks."),
    ]) {
      tick(DAY);
      step();
    }
    await sync();
    const since = (text, state = "merged") =>
      list([open()], { ...places, state, since: text, nowMs: clock.now() });
    const expected = { "v1.0": "cba", "1.1": "cb", "v2.0-rc1": "c", "2d": "c", "2026-03-05T12:00Z": "cb" };
    for (const [text, wanted] of Object.entries(expected))
      expect(titles(since(text).items).join(""), text).toBe(wanted);
    expect(titles(since("2d", "all").items)).toEqual(["c", "a"]);
    // GitLab has no prereleases, apart from those that are dated in the future.
    if (provider === "github") {
      expect(since("release")).toMatchObject({
        items: [{ title: "c" }, { title: "b" }],
        notes: ["acme/widgets: since v1.1, released on 2026-03-05."],
      });
    }
    expect(() => since("v3")).toThrow(badArgument(/has no release "v3"/));
  });
});

test("a mirror without releases does not stop the others, and alone says why", async () => {
  const [released, bare] = await Promise.all(FORGES.map((provider) => setUp(provider)));
  released.project.addRelease("v1");
  for (const { project, tick, sync } of [released, bare]) {
    tick();
    project.openIssue({ title: "new" });
    await sync();
  }
  const options = { ...released.places, since: "release" };
  expect(list([released.open(), bare.open()], options)).toMatchObject({
    items: [{ provider: "github" }],
    notes: [expect.stringContaining("since v1"), expect.stringContaining("is left out")],
  });
  expect(() => list([bare.open()], options)).toThrow(badArgument(/has no release\.$/));
});

test("an empty search says that closed items are not mirrored, until they are", async () => {
  const { project, sync, open, places } = await setUp("github");
  project.openIssue({ title: "Zebra" });
  await sync({ closed: false });
  const gaps = (query, options) => search([open()], query, { ...places, ...options }).gaps;
  expect(gaps("okapi")).toEqual([expect.stringMatching(/closed.*not mirrored.*--closed/)]);
  expect([gaps("zebra"), gaps("okapi", { state: "open" })]).toEqual([[], []]);
  await sync();
  expect(gaps("okapi")).toEqual([]);
});
