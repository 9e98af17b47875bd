import { existsSync, readdirSync, readFileSync, rmSync, utimesSync } from "node:fs";
import { expect, it } from "vitest";
import { at, commit, eventually, git, isolate, open, put, script, tip, workTree } from "./support/git.js";
import { host } from "./support/processes.js";

isolate();
const read = (name) => readFileSync(at("work", name), "utf8");
const status = (dir = at("work")) => git(dir, "status", "--porcelain").split("\n").filter(Boolean);
const CHANGE = { a: "lost", b: "lost", "old/c": null, "new/deep/d": "lost", swap: null, "swap/e": "lost" };

/** Runs a transaction whose process is killed by `then`, which stands in for git's update of the work tree. */
async function killedTransaction(dir, then = '"$real" "$@"') {
  script(
    at("bin/git"),
    `real=$(PATH="\${PATH#*:}" command -v git)
[ "$1" = read-tree ] || exec "$real" "$@"
${then}
kill -9 $PPID`,
  );
  const { ended } = host(
    `const repo = await lib.openRepo({ gitDir: args[0] });
    await repo.transact({ message: "Killed" }, async (tx) => {
      for (const [path, text] of Object.entries(JSON.parse(args[1])))
        await (text === null ? tx.deleteFile(path) : tx.writeFile(path, text));
    });`,
    [dir, JSON.stringify(CHANGE)],
    `PATH="${at("bin")}:$PATH"`,
  );
  expect((await ended).code).toBeNull();
  await eventually(() => expect(existsSync(at("work/.git/refs/heads/main.lock"))).toBe(false));
}

const base = () => workTree({ a: "a", b: "b", "old/c": "c", swap: "file", edited: "1", staged: "1" });

it("undoes what a killed transaction left, and none of the user's edits", async () => {
  const work = base();
  for (const name of ["edited", "staged", "untracked"]) put(at("work", name), "mine");
  git(work, "add", "staged");
  const before = status();
  await killedTransaction(work);
  expect(read("a")).toBe("lost");
  const hash = await commit(await open(work), { a: "next", "new/deep/d": "next" });
  expect([tip(work), status()]).toEqual([hash, before]);
  expect(["a", "b", "old/c", "swap", "new/deep/d", "edited"].map(read)).toEqual([
    "next",
    "b",
    "c",
    "file",
    "next",
    "mine",
  ]);
  expect(readdirSync(at("work/.git")).join()).not.toContain("push-daemon");
});

it("keeps what the user did to those same paths after the kill, and recovers without a commit too", async () => {
  const work = base();
  await killedTransaction(work);
  for (const name of ["a", "b", "old/c", "new/notes"]) put(at("work", name), "mine");
  git(work, "add", "b");
  const repo = await open(work);
  expect(await commit(repo, {})).toBeNull();
  expect(status()).toEqual([" M a", "M  b", " M old/c", "?? new/"]);
  expect(["a", "b", "old/c", "new/notes"].map(read)).toEqual(["mine", "mine", "mine", "mine"]);
  await expect(commit(repo, { a: "next" })).rejects.toMatchObject({ code: "local_changes" });
});

it("leaves the changes alone once the user has committed them", async () => {
  const work = base();
  await killedTransaction(work);
  git(work, "commit", "-m", "Keep them");
  await commit(await open(work), { other: "1" });
  expect([status(), read("a"), read("swap/e")]).toEqual([[], "lost", "lost"]);
});

it("recovers when git too was killed, with half a file written and the index locked", async () => {
  const work = base();
  await killedTransaction(work, ": > .git/index.lock; printf lost > a; printf lo > b; rm old/c");
  const past = Date.now() / 1000 - 4.5;
  for (const name of [".git/index.lock", "a", "b", "swap"]) utimesSync(at("work", name), past, past);
  await commit(await open(work), { a: "next" });
  expect([status(), read("a"), read("b"), read("old/c")]).toEqual([[], "next", "b", "c"]);
});

it("does not take the lock of the user's own git command for a leftover", async () => {
  const work = base();
  await killedTransaction(work);
  const lock = put(at("work/.git/index.lock"), "");
  utimesSync(lock, 1, 1);
  const repo = await open(work);
  await expect(commit(repo, { a: "next" })).rejects.toThrow("index.lock");
  rmSync(lock);
  await commit(repo, { a: "next" });
  expect([status(), read("b")]).toEqual([[], "b"]);
});

it("recovers a linked work tree whose line endings git converts", async () => {
  const work = base();
  put(at("work/.gitattributes"), "* text eol=crlf\n");
  put(at("work/b"), "one\ntwo\n");
  git(work, "add", "-A");
  git(work, "commit", "-m", "Convert");
  git(work, "worktree", "add", "-b", "data", at("linked"));
  await killedTransaction(at("linked"));
  await commit(await open(work), { a: "next" }, { branch: "data" });
  expect([status(at("linked")), readFileSync(at("linked/b"), "utf8")]).toEqual([[], "one\r\ntwo\r\n"]);
});
