// What a history does over time with the things that may not leave the machine.
import { execFileSync } from "node:child_process";
import { chmodSync, existsSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { githubProvider } from "@x/forge-github";
import { gitlabProvider } from "@x/forge-gitlab";
import { checkMirror, forgetDeleted, forgetEarlier, lockMirror, readEarlier, readIndex } from "@x/mirror";
import { seededRng } from "@x/test-forge";
import { bareRemote, filesIn, git, historyOf, isEmpty } from "@x/test-kit";
import { expect, test } from "vitest";
import { textsInHistory } from "../src/index.js";
import { publishMirror, setUp } from "./setup.js";

const { normaliser } = gitlabProvider;
const keyOf = ({ number }) => ({ kind: normaliser.layout.kinds[0], number });
const tipOf = (repo) =>
  execFileSync("git", ["-C", repo, "archive", "HEAD"], { maxBuffer: 2 ** 26 }).toString();
const everyObjectOf = (repo) => git(repo, "cat-file", "--batch", "--batch-all-objects");

async function setUpGitLab(seed = { issues: 1, reviews: 1 }) {
  const world = await setUp({ provider: "gitlab", seed });
  const remote = bareRemote();
  async function publish(options) {
    const warnings = [];
    const onWarning = ({ message }) => warnings.push(message);
    const report = await publishMirror(world.dir, { remote, allowPrivate: true, onWarning, ...options });
    return { ...report, said: warnings.join("\n") };
  }
  function clone() {
    const path = join(world.root, "clone");
    git(world.root, "clone", remote, path);
    chmodSync(path, 0o700);
    return path;
  }
  /** An issue whose title, comment and picture hold `word`. */
  function openIssue(word) {
    const issue = world.project.openIssue({ title: `${word} title` });
    world.project.comment(issue, `${word} comment ![](${world.project.upload("a.png", `${word} picture`)})`);
    return issue;
  }
  return {
    ...world,
    remote,
    publish,
    clone,
    openIssue,
    sync: (options) => world.sync({ attachments: true, ...options }),
  };
}

test.each([true, false])(
  "an issue that turns confidential leaves the tip, with attachments: %s",
  async (attachments) => {
    const { project, dir, remote, sync, publish, openIssue } = await setUpGitLab();
    const issue = openIssue("jackal");
    await sync();
    expect((await publish({ attachments: true })).said).toBe("");
    expect(tipOf(remote)).toContain("jackal picture");

    project.makeConfidential(issue);
    project.comment(issue, "A later okapi.");
    await sync();
    const { summary, said, leftOut } = await publish({ attachments });
    expect([summary, leftOut]).toEqual(["1 issue removed", { "confidential issue": 1 }]);
    expect(said).toMatch(
      /Left out: 1 confidential issue\. .*--everything.*history still has .* issues\/2\./s,
    );
    expect(tipOf(remote)).not.toContain("jackal");
    expect(everyObjectOf(historyOf(dir))).not.toContain("okapi");
    expect((await publish({ attachments })).said).toMatch(/^Left out: 1 confidential issue[^\n]*$/);
  },
);

test("a clone without the private parts is sound, and its next sync fetches them", async () => {
  const { project, sync, publish, clone, openIssue } = await setUpGitLab();
  const [open, closed, noted, closedAndNoted] = ["open", "closed", "noted", "both"].map(openIssue);
  for (const issue of [open, closed]) project.makeConfidential(issue);
  for (const issue of [noted, closedAndNoted]) project.internalNote(issue, "An internal okapi.");
  for (const issue of [closed, closedAndNoted]) project.close(issue);
  // The cursor must be well past these changes, or the clone would fetch them for being recent.
  for (let run = 0; run < 6; run++) await sync();
  await publish({ attachments: true });

  const into = clone();
  const status = checkMirror(into, [normaliser.layout], { deep: true });
  expect(status).toMatchObject({ state: "complete", problems: [], gaps: [] });
  expect(status.manifest.counts.open_issues + status.manifest.counts.open_reviews).toBe(
    readIndex(into).length,
  );
  expect((await publishMirror(into)).commit).toBeNull();

  await sync({ into });
  for (const { dir } of [open, closed]) expect(existsSync(join(into, dir, "issue.json"))).toBe(true);
  for (const { dir } of [noted, closedAndNoted])
    expect(readFileSync(join(into, dir, "discussions.json"), "utf8")).toContain("okapi");
  expect(checkMirror(into, [normaliser.layout]).manifest.withheld).toBeUndefined();
  await publishMirror(into);
  expect(everyObjectOf(historyOf(into))).not.toMatch(/okapi|closed title/);
});

test("only a project that has always been private gives out its confidential items", async () => {
  const { project, remote, sync, publish, openIssue } = await setUpGitLab();
  project.options.private = true;
  project.makeConfidential(openIssue("jackal"));
  await sync();
  expect((await publish()).said).toBe("");
  expect(tipOf(remote)).toContain("jackal");

  for (const isPrivate of [false, true]) {
    project.options.private = isPrivate;
    project.makeConfidential(openIssue("okapi"));
    await sync();
    await publish({ nowPrivate: true });
    expect(tipOf(remote)).not.toContain("jackal");
  }
  await publish();
  expect(everyObjectOf(remote)).not.toContain("okapi");
});

test("a history with a commit of everything is pushed only with that option, also from a clone", async () => {
  const { project, dir, remote, sync, publish, clone, openIssue } = await setUpGitLab();
  const issue = openIssue("jackal");
  project.makeConfidential(issue);
  await sync();
  project.editBody(issue, "Reworded.");
  await sync();
  await publish({ everything: true, allowPrivate: false });

  const other = bareRemote();
  const refusal = { code: "ERR_NOT_PUBLIC", hint: expect.stringContaining("--everything") };
  project.openIssue();
  await sync();
  await expect(publish({ remote: other })).rejects.toMatchObject(refusal);
  expect(tipOf(historyOf(dir))).toContain("jackal picture");
  rmSync(join(historyOf(dir), "forge-sync.json"));
  await expect(publish({ remote: other, nowPrivate: true })).rejects.toMatchObject(refusal);

  const restored = clone();
  expect(readEarlier(restored, keyOf(issue))).toEqual(readEarlier(dir, keyOf(issue)));
  expect(readEarlier(restored, keyOf(issue))).toHaveLength(1);
  await sync({ into: restored });
  await expect(publishMirror(restored, { remote: other, allowPrivate: true })).rejects.toMatchObject(refusal);
  expect(isEmpty(other)).toBe(true);
  expect((await publishMirror(restored, { remote, everything: true })).pushed).toBe(true);
});

test("a backup of everything goes on when the project turns private", async () => {
  const { project, remote, sync, publish, openIssue } = await setUpGitLab();
  await sync();
  await publish({ everything: true });
  project.options.private = true;
  openIssue("jackal");
  await sync();
  await publish({ everything: true });
  expect(tipOf(remote)).toContain("jackal");
});

test("a deleted item stays as it was published, until it is forgotten", async () => {
  const { project, dir, remote, sync, publish, openIssue } = await setUpGitLab();
  const published = openIssue("jackal");
  await sync();
  await publish({ attachments: true });
  const unpublished = openIssue("okapi");
  project.comment(published, `okapi ![](${project.upload("b.png", "okapi picture")})`);
  await sync();
  for (const issue of [published, unpublished]) project.delete(issue);
  await sync();
  expect(await publish({ attachments: true })).toMatchObject({
    summary: "1 issue deleted",
    leftOut: { "deleted item": 1 },
  });
  expect(tipOf(remote)).toMatch(/jackal picture.*jackal comment/s);
  expect(JSON.parse(git(remote, "show", `HEAD:${published.dir}/sync-meta.json`)).gone.reason).toBe("deleted");
  expect(everyObjectOf(remote)).not.toContain("okapi");

  const store = await lockMirror(dir);
  const texts = await forgetDeleted(store, normaliser, keyOf(published)).finally(() => store.close());
  const held = await textsInHistory(dir, keyOf(published), texts);
  expect(held.map(({ type }) => type)).toEqual(["title", "body", "comment"]);
  expect(texts).toHaveLength(4);
  const { summary, said } = await publish();
  expect(summary).toBe("1 issue removed");
  expect(said).toContain(`The history still has what is now left out of ${published.dir}.`);
  expect(tipOf(remote)).not.toContain("jackal");
});

test("a run names the items that the history still has, up to twenty", async () => {
  const { project, sync, publish } = await setUpGitLab({ issues: 0, reviews: 0 });
  const issues = Array.from({ length: 25 }, () => project.openIssue());
  await sync();
  await publish();
  for (const [some, ending] of [
    [issues.slice(0, 3), /of (issues\/\d+, ){2}issues\/\d+\. /],
    [issues.slice(3), /of (issues\/\d+, ){19}issues\/\d+ and 2 more\. /],
  ]) {
    for (const issue of some) project.makeConfidential(issue);
    await sync();
    expect((await publish()).said).toMatch(ending);
  }
});

test("a run says that the history still has a release that is a draft again", async () => {
  const { forge, project, dir, sync } = await setUp({ seed: { issues: 1 } });
  project.addRelease("v1", { body: "A jackal." });
  await sync({ token: forge.token });
  await publishMirror(dir);
  const path = join(dir, "releases.json");
  const [release] = JSON.parse(readFileSync(path, "utf8"));
  async function codesWith(releases) {
    writeFileSync(path, JSON.stringify(releases));
    rmSync(join(historyOf(dir), "forge-sync.json"));
    const codes = [];
    await publishMirror(dir, { onWarning: ({ code }) => codes.push(code) });
    return codes;
  }
  const draft = { id: 9, tag_name: "v2", draft: true };
  expect(await codesWith([release, draft])).toEqual(["LEFT_OUT"]);
  expect(await codesWith([{ ...release, draft: true }, draft])).toEqual(["LEFT_OUT", "STILL_IN_HISTORY"]);
});

test("a backup of a clone says that it lacks the private parts, until a sync has fetched them", async () => {
  const { project, sync, publish, clone, openIssue } = await setUpGitLab();
  project.makeConfidential(openIssue("jackal"));
  await sync();
  await publish();
  const into = clone();
  async function backUp() {
    const messages = [];
    await publishMirror(into, { everything: true, onWarning: ({ message }) => messages.push(message) });
    return messages;
  }
  expect(await backUp()).toEqual([expect.stringMatching(/lacks all or part of issues\/2\b/)]);
  await sync({ into });
  expect(await backUp()).toEqual([]);
  expect(tipOf(historyOf(into))).toContain("jackal");
});

test("a bundle that is lost by accident stays in the tree", async () => {
  const { project, dir, sync, publish, openIssue } = await setUpGitLab();
  const issue = openIssue("jackal");
  project.close(issue);
  await sync();
  await publish();
  rmSync(join(dir, issue.dir), { recursive: true });
  rmSync(join(historyOf(dir), "forge-sync.json"));
  await publish();
  expect(filesIn(historyOf(dir))).toContain(`${issue.dir}/issue.json`);
});

test("forgotten earlier texts leave the tip of a history of everything", async () => {
  const { project, dir, remote, sync, publish } = await setUpGitLab();
  const issue = project.openIssue({ body: "A jackal." });
  await sync();
  project.editBody(issue, "Reworded.");
  await sync();
  await publish({ everything: true });
  const store = await lockMirror(dir);
  const texts = await forgetEarlier(store, normaliser, keyOf(issue)).finally(() => store.close());
  expect(await textsInHistory(dir, keyOf(issue), texts)).toHaveLength(1);
  await publish({ everything: true });
  expect(tipOf(remote)).not.toContain("jackal");
});

test("nothing of a closed issue is committed while its own file cannot tell whether it is confidential", async () => {
  const { project, dir, remote, sync, publish, openIssue } = await setUpGitLab();
  const issue = openIssue("jackal");
  project.makeConfidential(issue);
  project.close(issue);
  await sync();
  writeFileSync(join(dir, issue.dir, "issue.json"), "{");
  expect((await publish({ attachments: true })).said).toContain(`damaged or a link: ${issue.dir}/issue.json`);
  expect(everyObjectOf(remote)).not.toContain("jackal");
});

/** A forge that declares nothing private commits what the released version did. */
function withoutPrivatePlaces(provider) {
  const layout = { ...provider.normaliser.layout, privatePlaces: [] };
  return { forges: [{ ...provider, normaliser: { ...provider.normaliser, layout } }] };
}

test("the first publish under the rule cleans the tip, and says that the history has more", async () => {
  const { project, remote, sync, publish, openIssue } = await setUpGitLab();
  const [secret, noted, deleted] = ["jackal", "noted", "deleted"].map(openIssue);
  project.makeConfidential(secret);
  for (const issue of [noted, deleted]) project.internalNote(issue, "A jackal.");
  await sync();
  await publish(withoutPrivatePlaces(gitlabProvider));
  project.delete(deleted);
  await sync();
  expect((await publish()).said).toMatch(/history still has .* of (issues\/\d+, ){2}issues\/\d+\. /);
  expect(tipOf(remote)).not.toContain("jackal");
  expect(tipOf(remote)).toContain("deleted title");
});

test("an erased text is found in a committed cross-reference, but not in another's same words", async () => {
  const { project, dir, sync } = await setUp({ seed: {} });
  const [target, source] = [project.openIssue(), project.openIssue({ body: "A jackal." })];
  project.crossReference(target, source);
  project.comment(target, "Thanks.");
  await sync();
  // The reference is committed, and the item that it copies is not.
  const marker = join(dir, source.dir, "sync-meta.json");
  rmSync(marker);
  const manifest = JSON.parse(readFileSync(join(dir, "manifest.json"), "utf8"));
  writeFileSync(join(dir, "manifest.json"), JSON.stringify({ ...manifest, owed: [source.dir] }));
  for (const list of ["open-issues.json", "changed-items.json"]) writeFileSync(join(dir, list), "[]");
  await publishMirror(dir, withoutPrivatePlaces(githubProvider));

  const createdAt = new Date(
    JSON.parse(readFileSync(join(dir, source.dir, "issue.json"), "utf8")).created_at,
  );
  const texts = [
    { text: "A jackal.", created_at: createdAt.toISOString() },
    { text: "Thanks.", created_at: "2020-01-01T00:00:00.000Z" },
  ];
  expect(await textsInHistory(dir, keyOf(source), texts)).toEqual([texts[0]]);
});

test("through random changes, the tip is what a first publish would commit", async () => {
  const { project, dir, root, sync, publish } = await setUpGitLab({ issues: 5, reviews: 2 });
  const rng = seededRng(11);
  const anyIssue = () => project.items("issue")[Math.floor(rng() * project.items("issue").length)];
  for (let round = 0; round < 6; round++) {
    for (let change = 0; change < 3; change++) project.randomChange(rng, { except: ["delete"] });
    if (round % 2 === 0) project.makeConfidential(anyIssue());
    project.internalNote(anyIssue(), `A jackal. ![](${project.upload("a.png", "A jackal.")})`);
    project.comment(project.openIssue(), `![](${project.upload("b.png", `Public ${round}`)})`);
    await sync();
    const { leftOut } = await publish({ attachments: true });

    const fresh = join(root, `fresh-${round}`);
    execFileSync("cp", ["-a", dir, fresh]);
    rmSync(historyOf(fresh), { recursive: true });
    expect((await publishMirror(fresh, { attachments: true })).leftOut).toEqual(leftOut);
    expect(git(historyOf(dir), "ls-tree", "-r", "HEAD")).toBe(git(historyOf(fresh), "ls-tree", "-r", "HEAD"));
  }
  expect(everyObjectOf(historyOf(dir))).not.toContain("jackal");
});
