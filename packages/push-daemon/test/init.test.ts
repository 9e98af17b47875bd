import { existsSync, mkdirSync, readdirSync, readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import { expect, it, vi } from "vitest";
import { openRepo } from "../src/index.js";
import {
  at,
  bare,
  commit,
  defer,
  expectSound,
  foreignCommit,
  git,
  hook,
  init,
  isolate,
  open,
  put,
  refs,
  tip,
  workTree,
} from "./support/git.js";
import { canTrace, host } from "./support/processes.js";

isolate();

function modes(dir) {
  const paths = [dir, ...readdirSync(dir, { recursive: true }).map((path) => join(dir, path))];
  const stats = paths.map((path) => statSync(path));
  return [
    ...new Set(stats.map((each) => `${each.isFile() ? "file" : "dir"} ${(each.mode & 0o777).toString(8)}`)),
  ].sort();
}

it.each([
  [undefined, 0o000, ["dir 700", "file 600"]],
  [0o750, 0o077, ["dir 750", "file 640"]],
])(
  "keeps to mode %s under umask %s, through commits, merged packs and pushes",
  async (mode, umask, expected) => {
    const remote = bare();
    const before = process.umask(umask);
    defer(() => process.umask(before));
    const repo = await init({ mode });
    git(repo.gitDir, "remote", "add", "origin", remote);
    for (let number = 0; number < 52; number++) await commit(repo, undefined, { branch: "a/b" });
    await repo.startPushDaemon({ remote: "origin", branch: "a/b" }).flush();
    expect(refs(repo.gitDir)).toContain("refs/remotes/origin/a/b");
    expect(modes(repo.gitDir)).toEqual(expected);
  },
);

it("creates a bare repository in a new or empty directory, and in no other", async () => {
  put(at(".gitconfig"), `[init]\ndefaultBranch = other\ntemplateDir = ${at("template")}\n`);
  hook(at("template"), "pre-push", "exit 1");
  mkdirSync(at("empty"));
  for (const gitDir of [at("empty"), at("new/deep.git")]) {
    await init({ gitDir });
    expect(git(gitDir, "rev-parse", "--is-bare-repository")).toBe("true");
    expect(git(gitDir, "symbolic-ref", "HEAD")).toBe("refs/heads/main");
    expect(existsSync(join(gitDir, "hooks"))).toBe(false);
    await expect(init({ gitDir })).rejects.toMatchObject({ code: "not_empty" });
  }
  await expect(init({ gitDir: put(at("file"), "mine") })).rejects.toMatchObject({ code: "not_empty" });
  await expect(init({ mode: 0o400 })).rejects.toMatchObject({ code: "invalid_option" });
});

it("opens what is there with openExisting, also in a race, but only a repository", async () => {
  const [repo] = await Promise.all([init({ openExisting: true }), init({ openExisting: true })]);
  const hash = await commit(repo);
  expect(tip((await init({ openExisting: true })).gitDir)).toBe(hash);
  put(at("mine/notes"), "");
  await expect(init({ gitDir: at("mine"), openExisting: true })).rejects.toMatchObject({
    code: "not_a_repository",
  });
});

it.each([
  [undefined, 64],
  ["sha1", 40],
])("with GIT_DEFAULT_HASH=sha256, objectFormat %s gives ids of %i digits", async (objectFormat, length) => {
  vi.stubEnv("GIT_DEFAULT_HASH", "sha256");
  const repo = await init({ objectFormat });
  expect(await commit(repo)).toHaveLength(length);
  expect(await commit(await init({ gitDir: at("copy.git"), from: repo.gitDir }))).toHaveLength(length);
  expectSound(repo.gitDir);
});

it.runIf(canTrace).each(["error=EPERM", "retval=0"])(
  "works on a mount that answers chmod with %s",
  async (answer) => {
    const remote = bare();
    const { ended } = host(
      `const first = await lib.initRepo({ gitDir: args[0], mode: 0o640 });
    await first.transact({ message: "One" }, (tx) => tx.writeFile("a", "1"));
    const copy = await lib.initRepo({ gitDir: args[0] + "-copy", from: args[0] });
    await copy.transact({ message: "Two" }, (tx) => tx.writeFile("a", "2"));
    await copy.startPushDaemon({ remote: args[1], maxRetries: 0 }).flush();`,
      [at("local.git"), remote],
      `set -- strace -f --seccomp-bpf -o /dev/null -e trace=/chmod -e inject=/chmod:${answer} "$@"`,
    );
    expect(await ended).toEqual({ code: 0, stdout: "", stderr: "" });
    expect(git(remote, "log", "--format=%s")).toBe("Two\nOne");
  },
);

it("refuses an unknown option by name, and says which there are", async () => {
  const repo = await init({});
  const daemon = repo.startPushDaemon({ remote: bare() });
  for (const call of [
    () => init({ gitDir: at("other.git"), typo: 1 }),
    () => openRepo({ gitDir: repo.gitDir, typo: 1 }),
    () => commit(repo, undefined, { typo: 1 }),
    () => repo.git(["version"], { typo: 1 }),
    () => repo.close({ typo: 1 }),
    () => daemon.flush({ typo: 1 }),
    () => daemon.stop({ typo: 1 }),
  ]) {
    await expect(call()).rejects.toMatchObject({
      code: "invalid_option",
      message: 'There is no option "typo".',
      hint: expect.stringContaining("The options here are"),
    });
  }
  expect([tip(repo.gitDir), daemon.status().running]).toEqual(["", true]);
});

it("lets one of two racing creators win", async () => {
  const results = await Promise.allSettled([init({}), init({})]);
  expect(results.map((result) => result.reason?.code ?? "won").sort()).toEqual(["not_empty", "won"]);
  expect(readdirSync(at())).toEqual(["local.git"]);
});

it("opens only the repository at the path, never one above it", async () => {
  workTree({ "dir/a": "1" });
  for (const path of ["work/dir", "absent"]) {
    await expect(open(at(path))).rejects.toMatchObject({ code: "not_a_repository" });
  }
});

it("says so when git is missing", async () => {
  const gitDir = bare();
  vi.stubEnv("PATH", at());
  await expect(open(gitDir)).rejects.toThrow(/git is not installed/);
  await expect(init({})).rejects.toThrow(/git is not installed/);
});

it.each([
  ["a clone", "sha1", []],
  ["a shallow clone", "sha1", ["--depth=1", "--no-single-branch"]],
  ["a SHA-256 clone", "sha256", []],
])("takes over the history of %s, and pushes on top of it", async (_what, format, options) => {
  const remote = bare("remote.git", `--object-format=${format}`);
  const first = await open(remote);
  await commit(first);
  const base = await commit(first);
  git(at(), "clone", ...options, `file://${remote}`, "clone");
  git(at("clone"), "remote", "set-url", "origin", "http://user:hunter2@127.0.0.1/a.git");
  const before = modes(at("clone"));

  const repo = await init({ from: at("clone/.git") });
  expect(readFileSync(join(repo.gitDir, "config"), "utf8")).not.toMatch(/remote|hunter2/);
  expect([modes(repo.gitDir), modes(at("clone"))]).toEqual([["dir 700", "file 600"], before]);
  const next = await commit(repo);
  await repo.startPushDaemon({ remote }).flush();
  expect(git(remote, "rev-parse", "main", "main^")).toBe(`${next}\n${base}`);
  expectSound(repo.gitDir);
});

it("takes over a branch that the clone knows only as origin's", async () => {
  const remote = bare();
  const data = foreignCommit(remote, "data");
  git(at(), "clone", remote, "clone");
  const repo = await init({ from: at("clone"), branch: "data" });
  expect(tip(repo.gitDir, "data")).toBe(data);
  expect(await commit(repo)).toBe(tip(repo.gitDir, "data"));
});

it("leaves nothing behind when the history cannot be copied", async () => {
  await expect(init({ from: at("absent") })).rejects.toMatchObject({ code: "not_a_repository" });
  expect(readdirSync(at())).toEqual([]);
});
