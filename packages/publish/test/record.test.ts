import { readFileSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { githubProvider } from "@x/forge-github";
import { lockMirror, parseBundlePath } from "@x/mirror";
import { bareRemote, filesIn, git, historyOf } from "@x/test-kit";
import { expect, test } from "vitest";
import { textsInHistory } from "../src/index.js";
import { publishMirror, setUp } from "./setup.js";

const everything = (repo) => git(repo, "cat-file", "--batch", "--batch-all-objects");
const committed = (dir, path) => JSON.parse(git(historyOf(dir), "show", `HEAD:${path}`));

test.each(["github", "gitlab"])(
  "on %s, an item that cannot be fetched holds back no other",
  async (provider) => {
    const { forge, project, dir, sync } = await setUp({ provider, seed: { issues: 3 } });
    const [bad] = project.openItems("issue");
    const fault = forge.inject({
      match: new RegExp(`issues/${bad.number}\\b`),
      status: 400,
      times: Infinity,
    });
    await expect(sync()).rejects.toMatchObject({ code: "ERR_ITEMS_FAILED" });
    const [remote, warnings] = [bareRemote(), []];
    const options = { remote, allowPrivate: true, onWarning: ({ message }) => warnings.push(message) };
    expect(await publishMirror(dir, options)).toMatchObject({ summary: "2 issues added", pushed: true });
    expect(warnings).toEqual([expect.stringContaining(`could not fetch: ${bad.dir}.`)]);
    fault.remove();
    await sync();
    expect((await publishMirror(dir, options)).summary).toBe("1 issue added");
    expect([filesIn(remote).includes(`${bad.dir}/issue.json`), warnings.length]).toEqual([true, 1]);
  },
);

test("an item with an unavailable part is committed with its gap", async () => {
  const { forge, project, dir, sync } = await setUp({ provider: "gitlab", seed: { issues: 1 } });
  forge.inject({ match: "resource_label_events", status: 403, times: Infinity });
  await sync();
  await publishMirror(dir);
  expect(committed(dir, `${project.items()[0].dir}/sync-meta.json`).gaps).toHaveProperty([
    "resource-label-events.json",
  ]);
});

test("a part that only some items have comes and goes", async () => {
  const { project, dir, sync } = await setUp({ provider: "gitlab", seed: {} });
  const review = project.openReview({ title: "Fix" });
  for (const result of ["failure", "success"]) {
    project.push(review);
    project.startChecks(review);
    project.finishChecks(review, result);
    await sync({ reconcile: true });
    await publishMirror(dir);
    expect(filesIn(historyOf(dir)).includes(`${review.dir}/failed-jobs.json`)).toBe(result === "failure");
  }
});

test("discussions are published", async () => {
  const { forge, project, dir, sync } = await setUp({ seed: {} });
  const discussion = project.discussions.open({ title: "An idea" });
  await sync({ token: forge.token });
  expect((await publishMirror(dir)).summary).toBe("1 discussion added");
  expect(committed(dir, `discussions/${discussion.number}/comments.json`)).toEqual([]);
  project.discussions.close(discussion);
  await sync({ token: forge.token, reconcile: true });
  expect((await publishMirror(dir)).summary).toBe("1 discussion closed");
});

test("the weekly lists are published, and a draft release never", async () => {
  const { forge, project, dir, sync } = await setUp();
  const syncAll = () => sync({ token: forge.token, reconcile: true });
  project.addRelease("v1", {});
  await syncAll();
  await publishMirror(dir);
  expect(filesIn(historyOf(dir))).toEqual(expect.arrayContaining(["labels.json", "milestones.json"]));
  project.addRelease("v2-secret", { draft: true });
  await syncAll();
  expect(readFileSync(join(dir, "releases.json"), "utf8")).toContain("v2-secret");
  expect((await publishMirror(dir)).commit).toBeNull();
  project.addRelease("v3", {});
  await syncAll();
  expect(await publishMirror(dir)).toMatchObject({ summary: "releases.json updated", itemsChanged: 0 });
  expect(
    committed(dir, "releases.json")
      .map((release) => release.tag_name)
      .sort(),
  ).toEqual(["v1", "v3"]);
  expect(everything(historyOf(dir))).not.toContain("v2-secret");
});

test("attachments are published only on request, and only those that a current text links to", async () => {
  const { project, root, dir, sync } = await setUp({ seed: { issues: 1 } });
  await sync();
  await publishMirror(dir);
  project.openIssue({ title: "New" });
  await sync();
  const [shown, erased, link] = ["a", "b", "c"].map((digit) => `attachments/${digit.repeat(64)}.png`);
  const entry = (file, unlinked?) => ({ file, sha256: "", bytes: 5, content_type: "image/png", unlinked });
  async function save(files) {
    const store = await lockMirror(dir);
    for (const [path, content] of Object.entries(files)) await store.put(path, content);
    await store.close();
  }
  const index = { "/shown": entry(shown), "/erased": entry(erased, true), "/link": entry(link) };
  await save({
    [shown]: Buffer.from("shown"),
    [erased]: Buffer.from("hush!"),
    "attachments/index.json": index,
  });
  writeFileSync(join(root, "outside"), "hush!");
  symlinkSync(join(root, "outside"), join(dir, link));
  const published = () => filesIn(historyOf(dir)).filter((path) => path.startsWith("attachments"));

  await publishMirror(dir);
  expect(published()).toEqual([]);
  expect((await publishMirror(dir, { attachments: true })).summary).toBe("attachments updated");
  expect(published()).toEqual([shown, "attachments/index.json"]);
  expect(everything(historyOf(dir))).not.toMatch(/hush!|\/erased/);
  expect((await publishMirror(dir, { attachments: true })).commit).toBeNull();
  await save({ "attachments/index.json": { "/shown": entry(shown, true) } });
  await publishMirror(dir, { attachments: true });
  expect(published()).toEqual(["attachments/index.json"]);
});

test.each(["github", "gitlab"])(
  "on %s, a text that was erased before a publish is never published",
  async (provider) => {
    const { forge, project, dir, sync } = await setUp({ provider, seed: {} });
    const issue = project.openIssue({ title: "hush title", body: "hush body" });
    const comment = project.comment(issue, "hush comment");
    await sync();
    forge.clock.advance(120_000);
    project.editBody(issue, "Redacted");
    project.editComment(issue, comment, "Redacted");
    await sync();
    expect(readFileSync(join(dir, `.forge-sync/earlier/${issue.dir}.json`), "utf8")).toContain(
      "hush comment",
    );
    await publishMirror(dir);
    expect(everything(historyOf(dir))).not.toMatch(/hush (body|comment)/);
  },
);

test("says which texts of an item the history still holds, also in a clone", async () => {
  const { project, root, dir, sync } = await setUp({ seed: {} });
  const texts = ['First "line"\r\n\tü 🙂 \\ .*', "Never committed", "Of another item"];
  const issue = project.openIssue({ title: "One", body: texts[0] });
  project.openIssue({ title: "Two", body: texts[2] });
  const key = parseBundlePath(githubProvider.normaliser.layout, issue.dir);
  await sync();
  expect(await textsInHistory(dir, key, texts)).toEqual([]);
  await publishMirror(dir);
  for (const body of [texts[1], "Last"]) {
    project.editBody(issue, body);
    await sync();
  }
  await publishMirror(dir);
  expect(await textsInHistory(dir, key, texts)).toEqual([texts[0]]);
  git(root, "clone", historyOf(dir), "clone");
  rmSync(dir, { recursive: true });
  expect(await textsInHistory(join(root, "clone"), key, texts)).toEqual([texts[0]]);
});
