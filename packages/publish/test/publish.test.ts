import {
  chmodSync,
  lstatSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  renameSync,
  rmSync,
  writeFileSync,
} from "node:fs";
import { join } from "node:path";
import { lockMirror } from "@x/mirror";
import { seededRng, writeRustMirror } from "@x/test-forge";
import { bareRemote, filesIn, git, historyOf, subjects } from "@x/test-kit";
import { expect, test } from "vitest";
import { editJson, publishMirror, setUp } from "./setup.js";

const allowPrivate = true;

/** The committed files that differ from those on disk. */
function drift(dir) {
  const tree = git(historyOf(dir), "ls-tree", "-r", "--format=%(objectname) %(path)", "HEAD").split("\n");
  const paths = tree.map((line) => line.split(" ")[1]);
  const ids = git(dir, "hash-object", "--no-filters", ...paths).split("\n");
  return paths.filter((path, at) => tree[at] !== `${ids[at]} ${path}`);
}

test.each([
  ["github", "pull request"],
  ["gitlab", "merge request"],
])("on %s, the message says what changed", async (provider, noun) => {
  const { project, dir, sync } = await setUp({ provider, seed: { issues: 4, reviews: 2 } });
  await sync();
  await publishMirror(dir);
  const [a, b, c, d] = project.openItems("issue");
  for (const item of [a, b]) project.comment(item, "Fixes #1, @someone");
  project.close(c);
  project.merge(project.openItems("review")[0]);
  await sync();
  expect(await publishMirror(dir)).toMatchObject({ itemsChanged: 4, remote: null, pushed: false });
  project.reopen(c);
  project.delete(d);
  await sync({ reconcile: true });
  await publishMirror(dir);

  expect(subjects(historyOf(dir))).toEqual([
    "1 issue reopened, 1 issue deleted",
    `2 issues updated, 1 issue closed, 1 ${noun} merged`,
    `4 issues added, 2 ${noun}s added`,
  ]);
  expect(git(historyOf(dir), "log", "--format=%B")).not.toMatch(/[#@]/);
  expect(filesIn(historyOf(dir))).toContain(`${d.dir}/issue.json`);
  expect(drift(dir)).toEqual([]);
});

test.each(["github", "gitlab"])("on %s, a sync that changed no item makes no commit", async (provider) => {
  const { dir, sync } = await setUp({ provider });
  await sync();
  const { head } = await publishMirror(dir);
  for (const reconcile of [false, true]) {
    await sync({ reconcile });
    expect(await publishMirror(dir)).toMatchObject({ commit: null, head });
  }
});

test("what changed in a marker alone goes with the next commit", async () => {
  const { project, dir, sync } = await setUp();
  await sync();
  await publishMirror(dir);
  const [a, b] = project.openItems("issue");
  const store = await lockMirror(dir);
  const marker = JSON.parse(readFileSync(join(dir, a.dir, "sync-meta.json"), "utf8"));
  await store.put(`${a.dir}/sync-meta.json`, { ...marker, note: 1 }).finally(() => store.close());
  expect((await publishMirror(dir)).commit).toBeNull();
  project.comment(b, "More");
  await sync();
  expect((await publishMirror(dir)).summary).toBe("1 issue updated");
  expect(drift(dir)).toEqual([]);
});

test.each(["github", "gitlab"])(
  "on %s, a history of everything equals the mirror through random changes",
  async (provider) => {
    const { project, dir, sync } = await setUp({ provider });
    const rng = seededRng(6);
    for (let round = 0; round < 8; round++) {
      for (let change = 0; change < 3; change++) project.randomChange(rng);
      await sync();
      if (round % 3 === 1) continue;
      if ((await publishMirror(dir, { everything: true })).commit) expect(drift(dir)).toEqual([]);
    }
    const onDisk = readdirSync(dir, { recursive: true }).filter((path) => /^[^.].*\/.*\.json$/.test(path));
    await publishMirror(dir);
    expect(filesIn(historyOf(dir))).toEqual(expect.arrayContaining(onDisk));
    git(historyOf(dir), "fsck", "--strict");
  },
);

test("reads only the bundles that a sync has changed", async () => {
  const { project, dir, sync } = await setUp();
  await sync();
  await publishMirror(dir);
  const [a, b] = project.openItems("issue");
  project.comment(a, "More");
  await sync();
  writeFileSync(join(dir, b.dir, "comments.json"), "never read");
  expect((await publishMirror(dir)).summary).toBe("1 issue updated");
});

test("commits everything anew after the history was deleted or its branch was moved back", async () => {
  const { project, dir, sync } = await setUp();
  await sync();
  const first = await publishMirror(dir);
  project.openIssue({ title: "New" });
  await sync();
  await publishMirror(dir);
  git(historyOf(dir), "update-ref", "HEAD", first.head);
  expect((await publishMirror(dir)).summary).toBe("1 issue added");
  git(historyOf(dir), "gc", "--quiet");
  expect((await publishMirror(dir)).commit).toBeNull();
  rmSync(historyOf(dir), { recursive: true });
  expect((await publishMirror(dir)).itemsChanged).toBe(6);
});

test.each([
  ["partial", "ERR_INCOMPLETE"],
  ["failed", "ERR_MIRROR_FAILED"],
])("a %s mirror is not committed, but its earlier commits are pushed", async (state, code) => {
  const { project, dir, sync } = await setUp();
  await sync();
  const { head } = await publishMirror(dir);
  project.openIssue({ title: "New" });
  await sync();
  editJson(join(dir, "manifest.json"), { state });
  const remote = bareRemote();
  await expect(publishMirror(dir, { remote, allowPrivate })).rejects.toMatchObject({ code });
  expect([historyOf(dir), remote].map((repo) => git(repo, "rev-parse", "main"))).toEqual([head, head]);
});

test("waits for no sync: a locked mirror is refused", async () => {
  const { dir, sync } = await setUp();
  await sync();
  const store = await lockMirror(dir);
  await expect(publishMirror(dir).finally(() => store.close())).rejects.toMatchObject({
    code: "ERR_MIRROR_LOCKED",
  });
});

test.each([
  ["a cut file", (dir, item) => writeFileSync(join(dir, item.dir, "comments.json"), "[{")],
  ["a missing bundle", (dir, item) => rmSync(join(dir, item.dir), { recursive: true })],
  ["a cut list", (dir) => writeFileSync(join(dir, "open-issues.json"), "[{")],
])("%s of an open item stops the commit until it is repaired", async (_name, damage) => {
  const { project, dir, sync } = await setUp();
  await sync();
  damage(dir, project.openItems("issue")[0]);
  await expect(publishMirror(dir)).rejects.toMatchObject({ code: "ERR_MIRROR_DAMAGED" });
  await sync({ reconcile: true });
  expect((await publishMirror(dir)).itemsChanged).toBe(5);
});

test("a closed item's damaged file is left out with a warning, and an unfinished bundle waits", async () => {
  const { project, dir, sync } = await setUp({ seed: { issues: 1, closed: 2 } });
  await sync({ closed: true });
  const [damaged, unfinished] = project.items().filter(({ state }) => state !== "open");
  const [name] = readdirSync(join(dir, damaged.dir));
  writeFileSync(join(dir, damaged.dir, name), "\0");
  rmSync(join(dir, unfinished.dir, "sync-meta.json"));
  const warnings = [];
  await publishMirror(dir, { onWarning: ({ message }) => warnings.push(message) });
  expect(warnings).toEqual([expect.stringContaining(`${damaged.dir}/${name}.`)]);
  const files = filesIn(historyOf(dir));
  expect(files).toContain(`${damaged.dir}/sync-meta.json`);
  expect(
    files.filter((path) => path === `${damaged.dir}/${name}` || path.startsWith(`${unfinished.dir}/`)),
  ).toEqual([]);
});

test("a project with no items has a first commit", async () => {
  const { dir, sync } = await setUp({ seed: {} });
  await sync();
  expect((await publishMirror(dir)).summary).toBe("No items yet");
});

test("follows a mirror that the Rust tool keeps up", async () => {
  const { forge, project, dir } = await setUp();
  await writeRustMirror(project, dir);
  await publishMirror(dir);
  project.comment(project.openItems("issue")[0], "More");
  forge.clock.advance(5000);
  await writeRustMirror(project, dir);
  expect((await publishMirror(dir)).summary).toBe("1 issue updated");
});

test.each(["700", "750", "770"])("the history and the ledger keep to a root of mode %s", async (octal) => {
  const mode = parseInt(octal, 8);
  const { project, dir, sync } = await setUp();
  mkdirSync(dir);
  chmodSync(dir, mode);
  const remote = bareRemote();
  for (const title of ["One", "Two"]) {
    project.openIssue({ title });
    await sync();
    await publishMirror(dir, { remote, allowPrivate });
  }
  const wrong = readdirSync(dir, { recursive: true }).filter((path) => {
    const stats = lstatSync(join(dir, path));
    // Git's objects are read-only.
    const writable = path.includes("objects/pack/") ? 0o220 & mode : 0;
    return ((stats.mode | writable) & 0o777) !== (stats.isDirectory() ? mode : mode & 0o660);
  });
  expect(wrong).toEqual([]);
});

test("an unreachable remote leaves the commit for the next run", async () => {
  const { dir, sync } = await setUp();
  await sync();
  const remote = bareRemote();
  renameSync(remote, `${remote}.away`);
  await expect(publishMirror(dir, { remote, allowPrivate })).rejects.toMatchObject({
    code: "ERR_UNREACHABLE",
  });
  renameSync(`${remote}.away`, remote);
  const report = await publishMirror(dir, { remote, allowPrivate });
  expect(report).toMatchObject({ commit: null, pushed: true, head: git(remote, "rev-parse", "main") });
});

test("a diverged remote is left as it is, and another branch takes the same history", async () => {
  const { project, dir, sync } = await setUp();
  const remote = bareRemote();
  await sync();
  await publishMirror(dir, { remote, allowPrivate });
  const theirs = git(remote, "commit-tree", "-p", "main", "-m", "Theirs", "main^{tree}");
  git(remote, "update-ref", "refs/heads/main", theirs);
  project.openIssue({ title: "New" });
  await sync();
  await expect(publishMirror(dir, { remote, allowPrivate })).rejects.toMatchObject({ code: "ERR_DIVERGED" });
  await publishMirror(dir, { remote, allowPrivate, branch: "mirror/widgets" });
  expect(git(remote, "rev-parse", "main")).toBe(theirs);
  expect(subjects(remote, "mirror/widgets")).toHaveLength(2);
});

test("a remote's refusal is a failure, not an outage", async () => {
  const { dir, sync } = await setUp();
  const remote = bareRemote();
  writeFileSync(join(remote, "hooks/pre-receive"), "#!/bin/sh\nexit 1\n", { mode: 0o755 });
  await sync();
  await expect(publishMirror(dir, { remote, allowPrivate })).rejects.toMatchObject({
    code: "ERR_PUSH_REFUSED",
  });
});
