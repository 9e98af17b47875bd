import { chmodSync, existsSync, readdirSync, readFileSync, symlinkSync, utimesSync } from "node:fs";
import { expect, it } from "vitest";
import {
  at,
  commit,
  expectSound,
  files,
  fresh,
  git,
  isolate,
  open,
  put,
  tip,
  workTree,
} from "./support/git.js";

isolate();
const read = (path) => readFileSync(at(path), "utf8");
const status = (dir) => git(dir, "status", "--porcelain");

it.each(["work", "work/.git"])("leaves git status clean, opened as %s", async (path) => {
  const work = workTree({ "a.txt": "a", "old/b.txt": "b" });
  utimesSync(at("work/a.txt"), 1, 1);
  await commit(await open(at(path)), { "a.txt": "new", "old/b.txt": null, "new/c.txt": "c" });
  expect(status(work)).toBe("");
  expect([read("work/a.txt"), read("work/new/c.txt"), existsSync(at("work/old"))]).toEqual([
    "new",
    "c",
    false,
  ]);
  expectSound(work);
});

it("makes the first commit of an ordinary repository", async () => {
  git(at(), "init", "work");
  await commit(await open(at("work")), { a: "1" });
  expect([status(at("work")), read("work/a")]).toEqual(["", "1"]);
});

it("leaves unrelated edits alone, and out of the commit", async () => {
  const work = workTree({ edited: "1", staged: "1" });
  for (const name of ["edited", "staged", "untracked"]) put(at("work", name), "mine");
  git(work, "add", "staged");
  const before = status(work);
  await commit(await open(work), { ours: "1" });
  expect(status(work)).toBe(before);
  expect(git(work, "diff", "--name-only", "main^", "main")).toBe("ours");
});

it.each([
  ["an edit", "a.txt", { "a.txt": "ours" }],
  ["an edit, by deleting", "a.txt", { "a.txt": null }],
  ["a staged edit", "a.txt", { "a.txt": "ours" }],
  ["an untracked file", "new", { new: "ours" }],
  ["an ignored file", "x.log", { "x.log": "ours" }],
  ["an ignored file, with a directory", "x.log", { "x.log/a": "ours" }],
  ["an ignored file's directory", "dir/x.log", { dir: "ours" }],
])("refuses to overwrite %s", async (what, path, change) => {
  const work = workTree({ "a.txt": "a", ".gitignore": "*.log" });
  put(at("work", path), "mine");
  if (what.includes("staged")) git(work, "add", path);
  const before = [tip(work), status(work)];
  const repo = await open(work);
  await expect(commit(repo, { other: "1", ...change })).rejects.toMatchObject({ code: "local_changes" });
  expect([tip(work), status(work), read(`work/${path}`)]).toEqual([...before, "mine"]);
  expect(await commit(repo, { other: "1" })).toBe(tip(work));
});

it("keeps a file executable, and never writes through a link", async () => {
  const work = workTree({ run: "1" });
  chmodSync(at("work/run"), 0o755);
  put(at("outside/a"), "mine");
  symlinkSync(at("outside"), at("work/tracked"));
  git(work, "add", "-A");
  git(work, "commit", "-m", "Second");
  symlinkSync(at("outside"), at("work/untracked"));
  const repo = await open(work);
  await expect(commit(repo, { "tracked/b": "x" })).rejects.toMatchObject({ code: "path_conflict" });
  await expect(commit(repo, { "untracked/b": "x" })).rejects.toMatchObject({ code: "local_changes" });
  expect(readdirSync(at("outside"))).toEqual(["a"]);
  await commit(repo, { run: "2" });
  expect(git(work, "ls-tree", "main", "run")).toMatch(/^100755/);
});

it("does not touch the work tree for another branch, or guess one for a detached HEAD", async () => {
  const work = workTree();
  const repo = await open(work);
  await commit(repo, { b: "1" }, { branch: "data/x" });
  expect([status(work), existsSync(at("work/b")), files(work, "data/x")]).toEqual(["", false, ["b"]]);
  git(work, "checkout", "--detach");
  await expect(commit(repo)).rejects.toThrow(/HEAD is detached/);
});

it("updates the linked work tree in which the branch is checked out", async () => {
  const repo = await fresh();
  await commit(repo, { a: "1" });
  git(repo.gitDir, "worktree", "add", at("linked"), "main");
  await commit(repo, { a: "2" });
  expect([status(at("linked")), read("linked/a")]).toEqual(["", "2"]);
  await commit(await open(at("linked")), { a: "3" });
  expect([status(at("linked")), read("linked/a")]).toEqual(["", "3"]);
});
