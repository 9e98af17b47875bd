import { execFileSync } from "node:child_process";
import { cpSync, lstatSync, readdirSync, readFileSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { addSampleContent, DAY, writeRustMirror } from "@x/test-forge";
import { describe, expect, test } from "vitest";
import { briefingHtml, briefingMarkdown, briefingText, conversationText } from "../src/index.js";
import { FORGES, me, newcomer, reviewer, setUp, titles } from "./world.js";

const gist = ({ sections }) =>
  Object.entries(sections).flatMap(([section, items]) =>
    items.map((item) => [section, item.title, item.reason]),
  );
const DETAILS = /\/(issues|pulls|merge_requests)\/\d+/;

describe.each(FORGES)("%s", (provider) => {
  const [checksFile, talkFile] =
    provider === "github" ? ["check-runs.json", "reviews.json"] : ["pipeline.json", "discussions.json"];

  async function withSample() {
    const world = await setUp(provider);
    const sample = addSampleContent(world.project);
    await world.sync();
    return { ...world, sample };
  }

  test("before anything is listed, everything is unknown", async () => {
    const { project, syncUntil, briefing } = await setUp(provider);
    addSampleContent(project);
    await syncUntil(/./);
    expect(briefing()).toMatchObject({
      headline: "Nothing found so far; 1 mirror incomplete.",
      sources: [{ state: "partial", open: null, last_complete_at: null }],
    });
    for (const render of [briefingText, briefingMarkdown, briefingHtml]) {
      expect(render(briefing()).match(/Unknown: none in what is mirrored/g)).toHaveLength(6);
    }
  });

  test("items without details are listed and found, but never ready or unanswered", async () => {
    const { project, syncUntil, briefing, list, search, show } = await setUp(provider);
    const sample = addSampleContent(project);
    await syncUntil(DETAILS);
    const { sources, sections } = briefing();
    expect(sources).toMatchObject([{ state: "partial", open: 7, unknown: ["details of 7 items unknown"] }]);
    expect([sections.ready, sections.unanswered]).toEqual([[], []]);
    for (const { reason } of Object.values(sections).flat()) expect(reason).toContain("(details unknown)");
    expect(list().map(({ details }) => details)).toEqual(Array(7).fill("missing"));
    expect(search("regression")).toMatchObject([
      { number: sample.ready.number, snippet: "With a regression test." },
    ]);
    expect(show(sample.ready).review).toMatchObject({ checks: null, verdicts: null });
    expect(conversationText(show(sample.ready))).toMatch(
      /Checks: unknown\nReviews: unknown[^]*conversation is unknown/,
    );
  });

  test("a review is not ready while its latest change is not mirrored", async () => {
    const { project, sample, syncUntil, entry } = await withSample();
    project.retitle(sample.ready, "Renamed");
    await syncUntil(DETAILS);
    expect(entry(sample.ready)).toMatchObject({ section: "changed", title: "Renamed", details: "stale" });
  });

  test.each([checksFile, talkFile])("a review is not ready if %s is missing, cut or a link", async (file) => {
    const { sample, dir, scratch, entry, briefing } = await withSample();
    const path = join(dir, sample.ready.dir, file);
    cpSync(path, join(scratch, "outside"));
    for (const damage of [
      () => undefined,
      () => writeFileSync(path, '[{"id'),
      () => symlinkSync(join(scratch, "outside"), path),
    ]) {
      rmSync(path, { force: true });
      damage();
      expect(entry(sample.ready).section).toBe("changed");
      expect(briefing().sources[0].state).toBe("partial");
    }
  });

  test("checks that the forge no longer gives are unknown, though the old file is there", async () => {
    const { sample, edit, entry, show } = await withSample();
    edit(`${sample.ready.dir}/sync-meta.json`, (meta) => ({
      ...meta,
      incomplete: { [checksFile]: "unavailable" },
    }));
    expect(entry(sample.ready).section).toBe("changed");
    expect(show(sample.ready).review.checks).toBeNull();
  });

  test("at every request of a sync, readers give nothing false", async () => {
    const { project, sample, server, sync, briefing, list, search, entry } = await withSample();
    project.push(sample.ready);
    project.startChecks(sample.ready);
    project.openIssue({ title: "Zebra", by: newcomer });
    project.comment(sample.unanswered, "Looking.", { by: me });
    const seen = [];
    server.beforeRequest = () => {
      const isListed = list().some(({ title }) => title === "Zebra");
      const { sources, sections } = briefing();
      seen.push(isListed);
      // The last requests of a run come after the items, when the mirror is complete.
      if (sections.unanswered[0]?.title !== "Zebra") expect(sources[0].state).toBe("partial");
      expect(list({ state: "closed" })).toHaveLength(2);
      expect(search("zebra")).toHaveLength(Number(isListed));
      if (isListed) expect(sections.ready).toEqual([]);
    };
    await sync();
    expect(new Set(seen)).toEqual(new Set([false, true]));
    expect(entry(sample.unanswered).section).toBe("changed");
  });

  test("reading writes nothing to a mirror", async () => {
    const { sample, dir, look, list, search, show } = await withSample();
    const stamps = () =>
      [".", ...readdirSync(dir, { recursive: true })].map((path) => [
        path,
        lstatSync(join(dir, path)).ctimeMs,
      ]);
    const before = stamps();
    look().acknowledge();
    expect([list().length, search("version").length, show(sample.ready).state]).toEqual([7, 2, "open"]);
    expect(stamps()).toEqual(before);
  });

  test("a clone gives the same briefing, and follows a pull", async () => {
    const { project, sample, sync, dir, scratch, briefing, entry } = await withSample();
    const from = join(scratch, "clone");
    const env = { PATH: process.env.PATH, GIT_CONFIG_NOSYSTEM: "1" };
    const git = (...args) =>
      execFileSync("git", ["-c", "user.name=T", "-c", "user.email=t@example.com", ...args], { env });
    const history = [`--git-dir=${scratch}/history`, `--work-tree=${dir}`, "-C", dir];
    const publish = () => {
      git(...history, "add", "--", ".", ":!.forge-sync", ":!todos.json");
      git(...history, "commit", "-qm", "Snapshot");
    };
    git("init", "-q", "--bare", "-b", "main", `${scratch}/history`);
    publish();
    git("clone", "-q", `${scratch}/history`, from);
    expect(gist(briefing({ from }))).toEqual(gist(briefing()));
    expect(briefing({ from }).sources[0].unknown).toEqual(provider === "gitlab" ? ["to-dos unknown"] : []);
    project.merge(sample.ready);
    await sync();
    publish();
    git("-C", from, "pull", "-q");
    expect(entry(sample.ready, { from }).state).toBe("merged");
  });

  test("the Rust tool's mirror gives the same answers", async () => {
    const { project, sync, scratch, briefing, list, search, show, tick } = await setUp(provider);
    const sample = addSampleContent(project);
    const from = join(scratch, "rust");
    for (const change of [() => undefined, () => project.close(sample.unanswered)]) {
      change();
      await sync({ closed: false });
      await writeRustMirror(project, from);
      tick();
      // It does not mirror a pipeline's jobs.
      const withoutJobs = (news) => String(gist(news)).replace(/failing: (test|pipeline \d+)/, "failing");
      expect(withoutJobs(briefing({ from }))).toEqual(withoutJobs(briefing()));
    }
    const plain = (items) =>
      items.map(({ title, author, state, details }) => [title, author, state, details]);
    expect(plain(list({ from }))).toEqual(plain(list()));
    expect(titles(search("deliberate", { from }))).toEqual([show(sample.mention).title]);
    const said = ({ conversation }) =>
      conversation.filter(({ type }) => type !== "event").map(({ id, author, body }) => [id, author, body]);
    expect(said(show(sample.ready, { from }))).toEqual(said(show(sample.ready)));
  });

  test("a bundle that the Rust tool has not indexed yet is open; one that it dropped is not", async () => {
    const { project, server, dir, list, tick } = await setUp(provider);
    const [dropped] = [project.openIssue({ title: "dropped" }), project.openIssue({ title: "kept" })];
    tick(DAY);
    await writeRustMirror(project, dir);
    project.delete(dropped);
    tick(8 * DAY);
    await writeRustMirror(project, dir);
    expect(titles(list())).toEqual(["kept"]);
    for (const title of ["new 1", "new 2"]) project.openIssue({ title });
    const closed = new Set();
    server.beforeRequest = () => list({ state: "closed" }).forEach(({ title }) => closed.add(title));
    await writeRustMirror(project, dir);
    expect([...closed]).toEqual(["dropped"]);
  });

  test("a damaged index hides no bundle", async () => {
    const { dir, list, briefing } = await withSample();
    writeFileSync(join(dir, "index.json"), readFileSync(join(dir, "index.json")).subarray(0, 100));
    expect(list()).toHaveLength(7);
    expect(briefing().sources).toMatchObject([{ state: "partial", open: null }]);
  });

  test("a deleted account's work is still told", async () => {
    const { server, project, sync, show, entry } = await setUp(provider);
    const sample = addSampleContent(project);
    server.deleteAccount(reviewer);
    await sync();
    expect(entry(sample.mention).reason).toBe("mentioned by ghost");
    expect(conversationText(show(sample.ready))).toContain("ghost approved");
  });
});

test("a GitLab pipeline that cannot be read is not green", async () => {
  const { project, sync, entry, greenReview } = await setUp("gitlab");
  const ref = greenReview();
  project.approve(ref, { by: me });
  project.losePipeline(ref);
  await sync();
  expect(entry(ref).section).toBe("changed");
});

test("a GitHub mirror without the closed items says so, until there is a state to compare with", async () => {
  const { project, sync, look, briefing } = await setUp("github");
  addSampleContent(project);
  await sync({ closed: false });
  expect(briefingText(briefing())).toContain("Unknown: what was closed before the first sync.");
  look().acknowledge();
  expect(briefingText(briefing())).not.toContain("Unknown");
});

test("a failed sync is named in the first line", async () => {
  const { server, sync, briefing, tick } = await setUp("github");
  await sync();
  expect(briefing().headline).toBe("Nothing needs you.");
  tick(3 * DAY);
  server.revokeToken(server.token);
  await expect(sync()).rejects.toThrow();
  expect(briefingText(briefing())).toMatch(
    /^acme\/widgets: last sync failed, last complete 3d ago.*\nNothing found/,
  );
});
