import { createReadStream, symlinkSync } from "node:fs";
import { Readable } from "node:stream";
import { expect, it, vi } from "vitest";
import { TransactionError } from "../src/index.js";
import {
  at,
  commit,
  expectSound,
  files,
  foreignCommit,
  fresh,
  git,
  isolate,
  open,
  put,
  tip,
} from "./support/git.js";

isolate();
const message = "Change";

it("commits with the message, author and trailers given, and returns the value", async () => {
  const repo = await fresh();
  vi.stubEnv("TZ", "America/St_Johns");
  const options = {
    message: (value) => `Add ${value}\n\nThe reason.`,
    author: { name: "Zoë", email: "zoe@example.com" },
    trailers: { "Request-Id": "7" },
  };
  const result = await repo.transact(options, (tx) => tx.writeFile("a/é.txt", "é").then(() => 42));
  expect(result).toEqual({ value: 42, commitHash: tip(repo.gitDir) });
  expect(git(repo.gitDir, "log", "--format=%an <%ae>|%cn|%s|%(trailers:only)")).toBe(
    "Zoë <zoe@example.com>|Zoë|Add 42|Request-Id: 7",
  );
  expect(git(repo.gitDir, "log", "--format=%ai")).toMatch(/ -0[23]30$/);
  expect(git(repo.gitDir, "show", "main:a/é.txt")).toBe("é");
  expectSound(repo.gitDir);
});

it("needs no identity, and uses git's where there is one", async () => {
  put(
    at(".gitconfig"),
    "[user]\nuseConfigOnly = true\n[core]\nlogAllRefUpdates = always\n[commit]\ngpgSign = true\n",
  );
  const repo = await fresh();
  await commit(repo);
  put(at(".gitconfig"), "[user]\nname = Configured\nemail = c@example.com\n");
  await commit(await open(repo.gitDir));
  expect(git(repo.gitDir, "log", "--format=%an <%ae>").split("\n")).toEqual([
    "Configured <c@example.com>",
    "push-daemon <push-daemon@localhost>",
  ]);
});

it("runs transactions in order, each on the one before, whatever fails among them", async () => {
  const repo = await fresh();
  const results = await Promise.allSettled(
    [..."abXcd"].map((letter) =>
      repo.transact({ message }, async (tx) => {
        await tx.writeFile("log", ((await tx.readFile("log", "utf8")) ?? "") + letter);
        if (letter === "X") throw new Error("No.");
      }),
    ),
  );
  expect(results[2]).toMatchObject({ reason: { message: "No." } });
  expect(git(repo.gitDir, "show", "main:log")).toBe("abcd");
  expect(git(repo.gitDir, "count-objects", "-v")).toMatch(/in-pack: 12\n[^]*garbage: 0/);
});

it("gives a null hash when the tree ends as it began", async () => {
  const repo = await fresh();
  expect(await commit(repo, {})).toBeNull();
  const first = await commit(repo, { "d/a": "1" });
  const result = await repo.transact({ message: () => expect.unreachable() }, async (tx) => [
    await tx.writeFile("d/a", "1"),
    await tx.writeFile("d/a", "2"),
    await tx.writeFile("d/a", "1"),
    await tx.writeFile("e/f/g", "3"),
    await tx.deleteFile("e/f/g"),
    await tx.deleteFile("absent"),
    await tx.changes(),
  ]);
  expect(result).toEqual({ value: [false, true, true, true, true, false, []], commitHash: null });
  expect(tip(repo.gitDir)).toBe(first);
});

it.each(["an existing", "a new"])("throws parent_moved when someone else moves %s branch", async (which) => {
  const repo = await fresh();
  if (which === "an existing") await commit(repo);
  let theirs;
  const attempt = repo.transact({ message }, async (tx) => {
    await tx.writeFile("ours", "1");
    theirs = foreignCommit(repo.gitDir);
  });
  await expect(attempt).rejects.toThrow(TransactionError);
  await expect(attempt).rejects.toMatchObject({ code: "parent_moved" });
  expect(tip(repo.gitDir)).toBe(theirs);
  await commit(repo);
  expect(git(repo.gitDir, "rev-parse", "main^")).toBe(theirs);
});

it("loses no update when handles race", async () => {
  const { gitDir } = await fresh();
  async function count(repo) {
    for (let done = 0; done < 8;) {
      await repo
        .transact({ message }, async (tx) =>
          tx.writeFile("n", `${Number(await tx.readFile("n", "utf8")) + 1}`),
        )
        .then(
          () => done++,
          (error) => expect(error.code).toBe("parent_moved"),
        );
    }
  }
  await Promise.all([1, 2, 3].map(async () => count(await open(gitDir))));
  expect(git(gitDir, "show", "main:n")).toBe("24");
  expectSound(gitDir);
});

it("refuses paths that leave the tree or enter .git, however spelt", async () => {
  const repo = await fresh();
  const paths = ["", ".", "..", "../a", "a/../b", "/etc/a", "C:\\a", "a\\..\\b", "a//b", "a/", "./a", "a\0b"];
  paths.push(
    ".git",
    "a/.git/config",
    ".GIT/x",
    ".git ./x",
    "git~1/x",
    ".g\u200cit/x",
    "a\\.git\\x",
    ".git::$X/y",
  );
  for (const path of [...paths, "\ud800", "a".repeat(5000), 7]) {
    const attempt = repo.transact({ message }, (tx) => tx.writeFile(path, "x"));
    await expect(attempt, JSON.stringify(path)).rejects.toMatchObject({ code: "invalid_path" });
  }
  expect(tip(repo.gitDir)).toBe("");
});

it("keeps odd but lawful names as they are", async () => {
  const repo = await fresh();
  const names = [" a ", '"q"', "-rf", ".github/x", ".gitignore", "a\nb", "a\tb", "a*", "日本語/😀"];
  await commit(repo, Object.fromEntries(names.map((name) => [name, name])));
  expect(files(repo.gitDir).sort()).toEqual(names.sort());
  expectSound(repo.gitDir);
});

it.each([
  [".gitmodules", '[submodule "../a"]\npath = a\nurl = ./a\n'],
  [".gitmodules/a", "text"],
  ["d/GITMOD~1", '[submodule "a"]\npath = a\nurl = -a\n'],
])("stores nothing that git-fsck would object to: %s", async (path, content) => {
  const repo = await fresh();
  await commit(repo, { "fine/.gitattributes": "*.png binary\n" });
  await expect(commit(repo, { [path]: content })).rejects.toThrow(/gitmodules/);
  expect(git(repo.gitDir, "count-objects", "-v")).toMatch(/packs: 1\n[^]*garbage: 0/);
  expectSound(repo.gitDir);
});

it("never turns a file into a directory, or back, unasked", async () => {
  const repo = await fresh();
  await commit(repo, { file: "1", "dir/a": "2" });
  for (const change of [{ "file/a": "x" }, { dir: "x" }, { dir: null }]) {
    await expect(commit(repo, change)).rejects.toMatchObject({ code: "path_conflict" });
  }
  await commit(repo, { file: null, "file/a": "x", "dir/a": null, dir: "y" });
  expect(files(repo.gitDir)).toEqual(["dir", "file/a"]);
});

it.each([
  [{ message: " " }, "message"],
  [{ message: () => "a\0b" }, "message"],
  [{ author: { name: "A\ncommitter B", email: "a@example.com" } }, "author.name"],
  [{ author: { name: "A" } }, "author.email"],
  [{ trailers: { "Bad key": "1" } }, "trailers"],
  [{ trailers: { Key: "1\nOther: 2" } }, "trailers.Key"],
  [{ branch: "a b" }, "branch"],
  [{ branch: "+main:x" }, "branch"],
])("refuses %j by name", async (options, name) => {
  await expect(commit(await fresh(), undefined, options)).rejects.toMatchObject({
    code: "invalid_option",
    message: expect.stringContaining(`"${name}"`),
  });
});

it("includes calls that were not awaited, and refuses calls after the end", async () => {
  const repo = await fresh();
  const { value: tx } = await repo.transact({ message }, (tx) => {
    void tx.writeFile("a", "1");
    return tx;
  });
  expect(files(repo.gitDir)).toEqual(["a"]);
  await expect(tx.writeFile("b", "2")).rejects.toMatchObject({ code: "transaction_closed" });
});

it("commits in spite of a failed call only if the caller saw the failure", async () => {
  const repo = await fresh();
  const unseen = repo.transact({ message }, async (tx) => {
    void tx.writeFile("../lost", "1");
    await tx.writeFile("a", "1");
  });
  await expect(unseen).rejects.toMatchObject({ code: "invalid_path" });
  await repo.transact({ message }, async (tx) => {
    const failing = tx.writeFile("../lost", "1");
    await tx.writeFile("b", "1");
    await failing.catch(() => undefined);
  });
  expect(files(repo.gitDir)).toEqual(["b"]);
});

it("commits nothing when a stream fails, and closes a stream that it did not read", async () => {
  const repo = await fresh();
  async function* cut() {
    yield "half";
    throw new Error("Cut off.");
  }
  await expect(commit(repo, { a: Readable.from(cut()) })).rejects.toThrow("Cut off.");
  const unopenable = repo.transact({ message }, (tx) => tx.writeFile("a", createReadStream(at("absent"))));
  await expect(unopenable).rejects.toMatchObject({ code: "ENOENT" });
  const unread = createReadStream(put(at("source"), "x"));
  await expect(commit(repo, { "../a": unread })).rejects.toMatchObject({ code: "invalid_path" });
  expect(unread.destroyed).toBe(true);
  expect(git(repo.gitDir, "count-objects", "-v")).toMatch(/packs: 0\n[^]*garbage: 0/);
});

it("takes only regular files from disk", async () => {
  const repo = await fresh();
  symlinkSync(put(at("secret"), "x"), at("link"));
  for (const source of [at("link"), at()]) {
    await expect(repo.transact({ message }, (tx) => tx.writeFileFrom("a", source))).rejects.toMatchObject({
      code: "invalid_path",
      message: expect.stringContaining("not a regular file"),
    });
  }
});

it("commits nothing once its signal aborts", async () => {
  const repo = await fresh();
  const controller = new AbortController();
  const attempt = repo.transact({ message, signal: controller.signal }, async (tx) => {
    await tx.writeFile("a", "1");
    controller.abort(new Error("Enough."));
  });
  await expect(attempt).rejects.toThrow("Enough.");
  expect(tip(repo.gitDir)).toBe("");
});

it("ignores the variables that point a git hook at its own repository", async () => {
  const repo = await fresh();
  for (const name of ["GIT_DIR", "GIT_OBJECT_DIRECTORY", "GIT_QUARANTINE_PATH"])
    vi.stubEnv(name, at("other"));
  const hash = await commit(await open(repo.gitDir));
  for (const name of ["GIT_DIR", "GIT_OBJECT_DIRECTORY", "GIT_QUARANTINE_PATH"]) vi.stubEnv(name, undefined);
  expect(tip(repo.gitDir)).toBe(hash);
});
