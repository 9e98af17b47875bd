import { describe, expect, it } from "vitest";
import { addSampleContent, DAY, HOUR, seededRng } from "../src/index.js";
import { setUp } from "./client.js";

/** The changes that leave `updated_at` alone, even on an item that has been quiet for an hour. */
const SILENT_ON_BOTH = ["react", "moveBase", "startChecks", "finishChecks", "delete"];
const SILENT = {
  github: [...SILENT_ON_BOTH, "editReviewComment", "crossReference", "resolveThread"],
  gitlab: [...SILENT_ON_BOTH, "deleteComment"],
};

describe.each(["github", "gitlab"])("a project on %s", (provider) => {
  it("moves updated_at only for the changes that do so on the real forge", async () => {
    const { forge, project } = await setUp(provider);
    project.seed({ issues: 5, reviews: 5 });
    const rng = seededRng(1);
    const moving = new Set();
    const silent = new Set();
    for (let step = 0; step < 600; step++) {
      forge.clock.advance(HOUR);
      const { name, moved } = project.randomChange(rng);
      (moved ? moving : silent).add(name);
    }
    // On GitLab it depends on whether the thread was the last one.
    const mixed = provider === "gitlab" ? ["resolveThread"] : [];
    expect([...silent].sort()).toEqual([...SILENT[provider], ...mixed].sort());
    expect([...moving].filter((name) => silent.has(name))).toEqual(mixed);
    expect(new Set([...moving, ...silent]).size).toBe(24);
  });

  it("makes only the random changes asked for, and can keep any change silent", async () => {
    const { project } = await setUp(provider);
    project.seed({ issues: 1 });
    const change = () =>
      project.randomChange(seededRng(1), { only: ["merge", "retitle", "close"], except: ["close"] });
    expect(project.silently(change)).toEqual({
      name: "retitle",
      item: { kind: "issue", number: 1 },
      moved: false,
    });
    expect(change().moved).toBe(true);
  });

  it("seeds the same content from the same seed, all of it a month old", async () => {
    const titles = async (seed) => {
      const { forge, project } = await setUp(provider);
      project.seed({ issues: 7, reviews: 3, closed: 5, seed });
      expect(
        [project.openItems("issue"), project.openItems("review"), project.items()].map((list) => list.length),
      ).toEqual([7, 3, 15]);
      const bundles = project.items().map(({ kind, number }) => project.expectedBundle(kind, number));
      const times = JSON.stringify(bundles, (key, value) => (key === "repo" ? null : value)).match(
        /\d{4}-\d\d-\d\dT[\d:.]+Z/g,
      );
      expect(Math.max(...times.map(Date.parse))).toBeLessThan(forge.clock.now() - 30 * DAY);
      return project.items().map(({ kind, number }) => project.expectedRow(kind, number).title);
    };
    expect(await titles(1)).toEqual(await titles(1));
    expect(await titles(1)).not.toEqual(await titles(2));
  });

  it("changes the diff, but not the commits' ids, when the base moves", async () => {
    const { project } = await setUp(provider);
    const review = project.openReview();
    const state = () => {
      const bundle = project.expectedBundle("review", 1);
      const diff = bundle["files.json"] ?? bundle["changes.json"].changes;
      return { diff, commits: bundle["commits.json"].map(({ sha, id }) => sha ?? id) };
    };
    const before = state();
    project.moveBase(review);
    expect(state().diff).not.toEqual(before.diff);
    expect(state().commits).toEqual(before.commits);
  });

  it("can be renamed, replaced by one with other ids, and closed to everyone", async () => {
    const { project, get, base } = await setUp(provider);
    const [first] = project.seed({ issues: 1 }).items();
    const second = project.replace().seed({ issues: 1 });
    expect((await get(`${base}/issues/1`)).json.id).toBe(second.items()[0].id);
    expect(second.items()[0].id).not.toBe(first.id);
    second.revokeAccess();
    expect((await get(base)).status).toBe(404);
    second.restoreAccess();
    second.rename("acme/gadgets");
    expect((await get((await get(base)).headers.location)).json).toMatchObject({
      id: second.id,
      name: "gadgets",
    });
  });

  it("refuses a change that makes no sense", async () => {
    const { project } = await setUp(provider);
    const issue = project.openIssue();
    expect(() => project.push(issue)).toThrow("The issue 1 is not a review.");
    expect(() => project.reopen(issue)).toThrow("The issue 1 is open, not closed.");
    project.delete(issue);
    expect(() => project.comment(issue)).toThrow("acme/widgets has no issue 1.");
  });

  it("has a sample with a review owed, a failing check, an approval and an unanswered newcomer", async () => {
    const { forge, project } = await setUp(provider);
    const sample = addSampleContent(project);
    const text = ({ kind, number }) => JSON.stringify(project.expectedBundle(kind, number));
    expect(text(sample.reviewOwed)).toMatch(new RegExp(`reviewers":\\[\\{[^}]*"${forge.login}"`));
    expect(text(sample.blocked)).toMatch(/"(conclusion":"failure|status":"failed)"/);
    expect(text(sample.ready)).toMatch(/"(mergeable_state":"clean|approved":true)/);
    expect(text(sample.unanswered)).not.toMatch(/sample-(maintainer|reviewer)/);
    expect(project.openItems()).toHaveLength(7);
  });

  it("serves a page of 100,000 items without making the content of the others", async () => {
    const { project, get, base } = await setUp(provider);
    project.seed({ issues: 700, reviews: 300, closed: 99_000 });
    const made = new Set();
    for (const item of project.all) {
      const make = item.content;
      item.content = () => made.add(item) && make();
    }
    const { next } = await get(`${base}/issues?state=all&per_page=100`);
    expect((await get(next)).json).toHaveLength(100);
    expect(made.size).toBe(200);
  });
});

it("gives 89% of seeded pull requests comments, and 46% review comments", async () => {
  const { project } = await setUp("github");
  const pulls = project.seed({ issues: 50, reviews: 100 }).items("review");
  const details = pulls.map(({ number }) => project.expectedBundle("review", number)["pull.json"]);
  expect(details.filter((pull) => pull.comments > 0)).toHaveLength(89);
  expect(details.filter((pull) => pull.review_comments > 0)).toHaveLength(46);
});
