import { existsSync } from "node:fs";
import { join } from "node:path";
import { addSampleContent, DAY } from "@x/test-forge";
import { describe, expect, test } from "vitest";
import { contributor, FORGES, me, newcomer, reviewer, setUp, titles } from "./world.js";

describe.each(FORGES)("%s", (provider) => {
  test("each sample item appears once, with a file that exists", async () => {
    const { project, sync, entry, dir, briefing } = await setUp(provider);
    const sample = Object.entries(addSampleContent(project));
    await sync();
    expect(Object.fromEntries(sample.map(([story, ref]) => [story, entry(ref)?.section]))).toEqual({
      ...{ reviewOwed: "your_turn", mention: "your_turn", blocked: "blocked", ready: "ready" },
      ...{ unanswered: "unanswered", merged: "changed", closed: "changed", stale: undefined, bot: undefined },
    });
    const { headline, sections, charts } = briefing();
    expect(headline).toBe("2 for you, 1 blocked, 1 ready, 1 unanswered, 2 changed.");
    for (const { file } of Object.values(sections).flat())
      expect(existsSync(join(dir, file)), file).toBe(true);
    expect(charts.open_by_age.map(({ count }) => count)).toEqual([5, 1, 0, 1, 0]);
    expect(charts.activity.slice(-3)).toEqual([
      { day: "2026-02-28", opened: 1, closed: 1 },
      { day: "2026-03-01", opened: 0, closed: 1 },
      { day: "2026-03-02", opened: 1, closed: 0 },
    ]);
  });

  test("blocked holds my reviews with failing checks, conflicts or requested changes", async () => {
    const { project, sync, entry, greenReview } = await setUp(provider);
    const [failing, others] = [project.openReview({ by: me }), project.openReview({ by: reviewer })];
    for (const ref of [failing, others]) {
      project.startChecks(ref, ["build", "test"]);
      project.finishChecks(ref, { build: "success", test: "failure" });
    }
    const [conflicted, refused, fine] = [1, 2, 3].map(() => greenReview({ by: me }));
    project.setMergeable(conflicted, false);
    project.review(refused, "changes_requested");
    await sync();
    expect([failing, conflicted, refused].map((ref) => entry(ref))).toMatchObject([
      { section: "blocked", reason: "failing: test" },
      { section: "blocked", reason: "merge conflicts" },
      { section: "blocked", reason: `changes requested by ${reviewer}` },
    ]);
    expect([entry(others).section, entry(fine).section]).not.toContain("blocked");
  });

  test("only the same person's approval replaces a request for changes", async () => {
    const { project, sync, entry, greenReview, tick } = await setUp(provider);
    const ref = greenReview({ by: me });
    project.review(ref, "changes_requested");
    tick();
    project.approve(ref, { by: contributor });
    project.review(ref, "commented", { body: "" });
    await sync();
    expect(entry(ref).section).toBe("blocked");
    project.approve(ref);
    await sync();
    expect(entry(ref)).toMatchObject({
      section: "ready",
      reason: expect.stringMatching(/^approved by .*sample-reviewer.*, checks passed$/),
    });
  });

  test("ready needs an approval of the head, passed checks, no draft and the forge's word", async () => {
    const { project, sync, briefing, greenReview, tick } = await setUp(provider);
    const spoilers = {
      nothing: () => undefined,
      draft: (ref) => project.setDraft(ref, true),
      conflicts: (ref) => project.setMergeable(ref, false),
      running: (ref) => project.startChecks(ref, ["late"]),
      failed: (ref) => (project.startChecks(ref, ["late"]), project.finishChecks(ref, "failure")),
      cancelled: (ref) => (project.startChecks(ref, ["late"]), project.finishChecks(ref, "cancelled")),
      pushed: (ref) => (project.push(ref), project.startChecks(ref), project.finishChecks(ref)),
      objection: (ref) => project.review(ref, "changes_requested", { by: newcomer }),
      merged: (ref) => project.merge(ref),
    };
    for (const [title, spoil] of Object.entries(spoilers)) {
      const ref = greenReview({ title });
      project.approve(ref);
      tick();
      spoil(ref);
    }
    greenReview({ title: "unapproved" });
    project.approve(greenReview({ title: "approved by a bot" }), { by: project.bot });
    await sync();
    expect(titles(briefing().sections.ready)).toEqual(["nothing"]);
  });

  test("an outsider's item is unanswered until a maintainer replies", async () => {
    const { project, sync, entry, tick } = await setUp(provider);
    const [issue, review] = [
      project.openIssue({ by: newcomer }),
      project.openReview({ by: newcomer, fork: "public" }),
    ];
    const own = project.openIssue({ by: me });
    tick();
    project.comment(issue, "Me too.", { by: contributor });
    project.comment(issue, "Thanks for the report.", { by: project.bot });
    project.label(issue, "bug");
    await sync();
    expect(entry(issue)).toMatchObject({ section: "unanswered", reason: `no reply to ${newcomer}` });
    expect([entry(review).section, entry(own).section]).toEqual(["unanswered", "changed"]);
    project.comment(issue, "Confirmed.", { by: me });
    project.reviewComment(review, "Why?", { by: me });
    await sync();
    expect([entry(issue).section, entry(review).section]).toEqual(["changed", "changed"]);
  });

  test("changed tells what happened in the last week, or since a given time", async () => {
    const { project, sync, briefing, tick } = await setUp(provider);
    const issue = (title) => project.openIssue({ title, by: title === "discussed" ? reviewer : me });
    const refs = Object.fromEntries(
      ["closed", "reopened", "deleted", "discussed", "mine", "labelled"].map((title) => [
        title,
        issue(title),
      ]),
    );
    const merged = project.openReview({ title: "merged", by: me });
    project.label(refs.labelled, "docs", { by: reviewer });
    project.close(refs.reopened);
    await sync();
    tick(20 * DAY);
    issue("opened");
    project.close(refs.closed);
    project.reopen(refs.reopened);
    project.delete(refs.deleted);
    project.comment(refs.discussed);
    project.comment(refs.mine, "My own words.", { by: me });
    project.label(refs.labelled, "bug");
    project.merge(merged);
    await sync();
    const { changed } = briefing().sections;
    expect(titles(changed).sort()).toEqual([
      "closed",
      "deleted",
      "discussed",
      "merged",
      "opened",
      "reopened",
    ]);
    for (const { title, changes } of changed) expect(changes).toEqual([title]);
    tick(8 * DAY);
    expect(briefing().sections.changed).toEqual([]);
    expect(briefing({ sinceMs: project.now() - 9 * DAY }).sections.changed).toHaveLength(6);
  });

  test("stale holds five that went quiet lately and that I had part in, whatever bots say", async () => {
    const { project, sync, briefing, tick } = await setUp(provider);
    project.openIssue({ title: "ancient", by: me });
    tick(100 * DAY);
    const refs = [..."abcdefg"].map((title) => (tick(DAY), project.openIssue({ title, by: me })));
    project.openIssue({ title: "not mine", by: reviewer });
    const stale = () => titles(briefing({ maintainers: [reviewer], sinceMs: project.now() }).sections.stale);
    await sync();
    expect(stale()).toEqual([]);
    tick(20 * DAY);
    project.comment(refs[0], "Is this still wanted?", { by: project.bot });
    project.comment(refs[6], "I am on it.", { by: me });
    await sync();
    expect(stale()).toEqual([..."fedcb"]);
    tick(45 * DAY);
    expect(stale()).toEqual(["g"]);
  });

  test("an approved review is listed as such while only its mergeability is unknown", async () => {
    const { project, sync, entry, greenReview } = await setUp(provider);
    const [ref, running] = [greenReview(), greenReview()];
    project.startChecks(running, ["late"]);
    for (const each of [ref, running]) {
      project.approve(each);
      project.setMergeable(each, null);
    }
    await sync();
    expect(entry(ref)).toMatchObject({
      section: "ready",
      reason: `approved by ${reviewer}, checks passed, mergeability unknown`,
    });
    expect(entry(ref).reasons).toContain("approved");
    expect(entry(ref).reasons).not.toContain("ready");
    expect(entry(running).section).not.toBe("ready");
  });

  test("needs_review holds what is open, no draft, not failing and without a review of its head", async () => {
    const { project, sync, briefing, greenReview, tick } = await setUp(provider);
    const reviewAndPush = (ref) => {
      const thread = project.reviewComment(ref, "Why?", { by: newcomer });
      tick();
      project.push(ref, { by: reviewer });
      tick();
      return thread;
    };
    const stories = {
      new: () => undefined,
      "only talked about": (ref) => project.comment(ref, "Nice idea."),
      "reviewed by a bot": (ref) => project.review(ref, "commented", { by: project.bot }),
      "reviewed by its author": (ref) => project.reviewComment(ref, "Note this.", { by: reviewer }),
      pushed: reviewAndPush,
      "- reviewed": (ref) => project.reviewComment(ref, "Why?", { by: newcomer }),
      "- draft": (ref) => project.setDraft(ref, true),
      "- failing": (ref) => (project.startChecks(ref, ["late"]), project.finishChecks(ref, "failure")),
      "- waiting": (ref) => project.label(ref, "S-waiting-on-author"),
      "- closed": (ref) => project.close(ref),
    };
    for (const [title, story] of Object.entries(stories)) story(greenReview({ title, by: reviewer }));
    project.openReview({ title: "a bot's", by: project.bot });
    await sync();
    const { sections } = briefing({ maintainers: [reviewer] });
    const expected = Object.keys(stories).filter((title) => !title.startsWith("-"));
    expect(titles(sections.needs_review).sort()).toEqual(expected.sort());
    expect(sections.needs_review[0].reason).toMatch(/^no review of the latest changes/);
  });

  test("an item is not unanswered if the forge counts comments that are not mirrored", async () => {
    const { project, sync, entry, edit } = await setUp(provider);
    const ref = project.openIssue({ by: newcomer });
    project.comment(ref, "Confirmed.", { by: me });
    await sync();
    edit(`${ref.dir}/${provider === "github" ? "comments" : "discussions"}.json`, () => []);
    expect(entry(ref).reasons).toEqual(["opened"]);
  });

  test("who labels, assigns or closes another's item is a maintainer, unlike who does so to their own", async () => {
    const { project, sync, briefing } = await setUp(provider);
    const acts = {
      labels: (by) => project.label(project.openIssue({ by: me }), "bug", { by }),
      assigns: (by) => project.assign(project.openIssue({ by: me }), reviewer, { by }),
      closes: (by) => project.close(project.openIssue({ by: me }), { by }),
      reopens: (by) => {
        const ref = project.openIssue({ by: me });
        project.close(ref);
        project.reopen(ref, { by });
      },
      "assigns-self": (by) => project.assign(project.openIssue({ by: me }), by, { by }),
      "closes-own": (by) => project.close(project.openIssue({ by }), { by }),
    };
    for (const [by, act] of Object.entries(acts)) {
      act(by);
      project.comment(project.openIssue({ title: by, by: newcomer }), "Confirmed.", { by });
    }
    await sync();
    expect(titles(briefing().sections.unanswered).sort()).toEqual(["assigns-self", "closes-own"]);
  });
});

test("on GitHub, the forge says who is a maintainer", async () => {
  const { project, sync, entry } = await setUp("github");
  const ref = project.openIssue({ by: newcomer });
  project.comment(ref, "Confirmed.", { by: reviewer });
  await sync();
  expect(entry(ref).section).toBe("changed");
});

test("on GitLab, maintainers are those who are named, and those seen merging", async () => {
  const { project, sync, entry } = await setUp("gitlab");
  const ref = project.openIssue({ by: newcomer });
  project.comment(ref, "Confirmed.", { by: reviewer });
  await sync();
  expect(entry(ref).section).toBe("unanswered");
  expect(entry(ref, { maintainers: [reviewer.toUpperCase()] }).section).toBe("changed");
  project.merge(project.openReview(), { by: reviewer });
  await sync();
  expect(entry(ref).section).toBe("changed");
});
