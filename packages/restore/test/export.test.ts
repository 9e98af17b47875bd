import { existsSync, mkdirSync, readdirSync, readFileSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { people } from "@x/test-forge";
import { git } from "@x/test-kit";
import { frozenClock, NORMALISERS, setUpMirror } from "@x/test-mirror";
import { describe, expect, it } from "vitest";
import { exportForGitea, restoreSteps } from "../src/index.js";

async function setUp(provider) {
  const world = await setUpMirror(provider, { clock: frozenClock() });
  const out = join(world.root, "out");
  const text = (name) => readFileSync(join(out, name), "utf8");
  return {
    ...{ ...world, out, text },
    file: (name) => (existsSync(join(out, name)) ? JSON.parse(text(name)) : []),
    async run(options) {
      await world.sync({ code: true, attachments: true, releaseFiles: true, about: true });
      return exportForGitea(world.dir, NORMALISERS, out, options);
    },
  };
}

describe.each(["github", "gitlab", "forgejo"])("a mirror of %s", (provider) => {
  it("lets no later comment on code hide its author's verdict", async () => {
    const { project, tick, run, file } = await setUp(provider);
    const pull = project.openReviewOf(
      project.code.commit(project.code.add("main", { f: "one\n" }), { f: "two\n" }),
    );
    project.approve(pull);
    tick();
    project.reviewComment(pull, "One more thing.", { path: "f", line: 1 });
    await run();
    expect(file("reviews/1.yml")).toMatchObject([
      { state: "APPROVED", comments: [{ content: "One more thing." }] },
    ]);
  });

  it("keeps each comment on code on its line if that is still there, and otherwise says where it stood", async () => {
    const { project, tick, run, file } = await setUp(provider);
    const main = project.code.add("main", { f: "one\ntwo\n" });
    const first = project.code.commit(main, { f: "one\nfirst try\n" });
    const pull = project.openReviewOf(first);
    project.reviewComment(pull, "On the old.", { path: "f", line: 2 });
    tick();
    const head = project.pushCommit(pull, project.code.commit(first, { f: "one\nsecond try\n" }));
    const id = project.reviewComment(pull, "On the new.", { path: "f", line: 2 });
    tick();
    project.reviewComment(pull, "A reply.", { replyTo: id, by: people.contributor });
    project.approve(pull);
    await run();
    expect(file("pull_request.yml")).toMatchObject([
      { number: 1, foreignindex: 1, head: { sha: head }, base: { ref: "main", sha: main } },
    ]);
    expect(file("comments/1.yml")).toMatchObject([
      { poster_name: people.reviewer, content: expect.stringMatching(/^> On `f`, line 2.*On the old\.$/s) },
    ]);
    const reviews = file("reviews/1.yml").map(({ reviewer_name, state, comments = [] }) => [
      reviewer_name,
      state,
      ...comments.map(({ line, content }) => `${line} ${content}`),
    ]);
    expect(reviews.sort()).toEqual([
      [people.contributor, "COMMENTED", expect.stringMatching(/^2 > In reply to.*A reply\.$/s)],
      [people.reviewer, "APPROVED"],
      [people.reviewer, "COMMENTED", "2 On the new."],
    ]);
  });

  it("gives out no former tip, and nothing of a deleted review, even with everything", async () => {
    const { project, sync, run, out, file } = await setUp(provider);
    const { code } = project;
    const main = code.add("main", { f: "one\n" });
    const [secret, spam, kept] = ["secret", "spam", "kept"].map((word) => code.commit(main, { f: word }));
    code.setRef("refs/heads/oops", secret);
    const [gone] = [spam, kept].map((head) => project.openReviewOf(head));
    await sync({ code: true });
    code.deleteRef("refs/heads/oops");
    project.delete(gone);
    await sync({ code: true, reconcile: true });
    await run({ everything: true });
    const objects = git(join(out, "git"), "cat-file", "--batch-all-objects", "--batch-check");
    expect([secret, spam, kept].map((hash) => objects.includes(hash))).toEqual([false, false, true]);
    expect(git(join(out, "git"), "for-each-ref", "--format=%(refname)").split("\n")).toEqual([
      "refs/heads/main",
      "refs/heads/restored-pull-2",
      "refs/pull/2/head",
    ]);
    expect(file("pull_request.yml").map(({ number }) => number)).toEqual([2]);
  });

  it("lists every label and milestone that an item has, and keeps a title that is too long", async () => {
    const { project, run, file, sync, edit } = await setUp(provider);
    const title = "é".repeat(200);
    project.setMilestone(project.openIssue({ title, labels: ["in no list"] }), project.addMilestone("1.0"));
    await sync();
    edit("milestones.json", (rows) => rows.pop());
    await run();
    const [issue] = file("issue.yml");
    expect([Buffer.byteLength(issue.title) <= 250, issue.content.includes(title)]).toEqual([true, true]);
    expect(file("label.yml")).toContainEqual(
      expect.objectContaining({ name: "in no list", color: "#ededed" }),
    );
    expect(file("milestone.yml")).toMatchObject([{ title: issue.milestone }]);
  });

  it("gives every release a tag and its files, also without code", async () => {
    const { project, run, file, text, out } = await setUp(provider);
    project.addReleaseFile(project.addRelease("v1", { body: "The first." }), "a.tar", "The content.");
    const { gaps } = await run();
    const [{ body, assets }] = file("release.yml");
    expect([body, assets[0].name, text(assets[0].download_url)]).toEqual([
      "The first.",
      "a.tar",
      "The content.",
    ]);
    expect([git(join(out, "git"), "tag"), gaps.join()]).toEqual(["v1", expect.stringContaining("no code")]);
  });
});

it("renumbers GitLab's merge requests, and rewrites what refers to the project's own items", async () => {
  const { project, run, file } = await setUp("gitlab");
  const { webUrl } = project;
  project.code.add("main", { "a.js": "" });
  const upload = project.upload("shot.png", "A picture.");
  const picture = expect.stringMatching(
    /^!\[a\]\(\/releases\/download\/restored-attachments\/\w+-shot\.png\)$/,
  );
  const cases = [
    ["!1 and #1, (acme/widgets!1)", "#3 and #1, (#3)"],
    ["`!1`, !9, a!1, other/project!1, &#1;", undefined],
    [`See ${webUrl}/-/merge_requests/1/diffs.`, "See [#3](/issues/3)."],
    [`[it](${webUrl}/-/issues/1#note_5)`, "[it](/issues/1)"],
    [`<a href="${webUrl}/-/issues/1">it</a>`, '<a href="/issues/1">it</a>'],
    [`${webUrl}-fork/-/issues/1 https://elsewhere.example/acme/widgets/-/issues/1`, undefined],
    [`<${webUrl}/-/issues/1>`, "[#1](/issues/1)"],
    [`[code](${webUrl}/-/blob/main/a.js#L3)`, "[code](/src/main/a.js#L3)"],
    [`![a](${upload})`, picture],
    ["```", undefined],
    [`!1 ${webUrl}/-/issues/1`, undefined],
    ["```", undefined],
  ];
  project.openIssue();
  project.openIssue({ body: cases.map(([before]) => before).join("\n") });
  project.openReview();
  expect(await run()).toMatchObject({ reviewOffset: 2 });
  expect(file("issue.yml")[1].content.split("\n")).toEqual(cases.map(([before, after = before]) => after));
  expect(file("pull_request.yml")).toMatchObject([
    { number: 3, content: expect.stringContaining("It was merge request 1.") },
  ]);
});

it("takes along the LFS files that it names, and tells of those that are lacking and of wiki pages in folders", async () => {
  const { project, sync, run, out } = await setUp("gitlab");
  const { code, wiki } = project;
  const main = code.add("main", { ".gitattributes": "*.bin filter=lfs\n", "a.bin": code.lfsPointer("kept") });
  code.setRef("refs/heads/oops", code.commit(main, { "b.bin": code.lfsPointer("secret") }));
  wiki.add("main", { "home.md": "", "dir/sub.md": "" });
  await sync({ lfs: true });
  code.deleteRef("refs/heads/oops");
  code.add("main", { "c.bin": code.lfsPointer("not fetched") });
  const { lfsFiles, gaps } = await run();
  expect([lfsFiles, readdirSync(join(out, "git/lfs/objects")).length]).toEqual([1, 1]);
  expect(gaps).toEqual([
    expect.stringMatching(/^LFS files .*: 1\.$/),
    expect.stringContaining("(dir/sub.md)"),
  ]);
});

it("leaves out an issue that only its row of the open list calls confidential so far", async () => {
  const { project, sync, edit, dir, out, file } = await setUp("gitlab");
  for (const title of ["Secret", "Open"]) project.openIssue({ title });
  await sync();
  edit("open-issues.json", (rows) => (rows.find(({ iid }) => iid === 1).confidential = true));
  await exportForGitea(dir, NORMALISERS, out);
  expect(file("issue.yml").map(({ title }) => title)).toEqual(["Open"]);
});

it("leaves the attachments of an earlier restore where its texts expect them", async () => {
  const { project, run, file } = await setUp("gitlab");
  project.addRelease("restored-attachments");
  project.openIssue({ body: `![a](${project.upload("shot.png", "A picture.")})` });
  await run();
  expect(file("release.yml").map(({ tag_name }) => tag_name)).toEqual([
    "restored-attachments",
    "restored-attachments-2",
  ]);
});

it("writes no character that the importer fails on or changes", async () => {
  const { project, run, file, text } = await setUp("github");
  project.openIssue({ body: "a\x7f\x85 \u2028 \uffff😀\ud800\0" });
  await run();
  expect(text("issue.yml")).toContain('"a\\u007f\\u0085 \\u2028 \\uffff😀\ufffd\ufffd"');
  expect(file("repo.yml")).toMatchObject({ service_type: "1", original_url: "" });
});

it.each([
  ["wiki", "git.wiki.git/objects/pack"],
  ["repository", "git/objects/pack"],
])("keeps back a public project's %s if only members see it", async (feature, path) => {
  const { project, sync, edit, dir, root } = await setUp("gitlab");
  for (const repository of [project.code, project.wiki]) repository.add("main", { f: "For members." });
  await sync({ code: true });
  edit("project.json", (json) => (json[`${feature}_access_level`] = "private"));
  for (const everything of [false, true]) {
    const { out } = await exportForGitea(dir, NORMALISERS, join(root, `${everything}`), { everything });
    expect(existsSync(join(out, path)) && readdirSync(join(out, path)).length > 0).toBe(everything);
  }
});

it("takes only a new or empty directory outside the mirror, and keeps it private", async () => {
  const { run, dir, root, out } = await setUp("github");
  mkdirSync(out, { mode: 0o755 });
  const report = await run();
  writeFileSync(join(root, "file"), "");
  for (const path of [out, join(dir, "inside"), join(root, "file")])
    await expect(exportForGitea(dir, NORMALISERS, path)).rejects.toMatchObject({
      code: "ERR_UNSAFE_DESTINATION",
    });
  expect(statSync(out).mode & 0o777).toBe(0o700);
  expect(
    [true, false].map((isPublic) => restoreSteps(report, isPublic).join().includes("FORCE_PRIVATE")),
  ).toEqual([false, true]);
});

it("leaves nothing behind if it is stopped", async () => {
  const { project, sync, dir, root, out } = await setUp("github");
  project.openIssue();
  await sync();
  await expect(exportForGitea(dir, NORMALISERS, out, { signal: AbortSignal.abort() })).rejects.toThrow();
  expect(readdirSync(root)).toEqual(["mirror"]);
});
