import { execFileSync } from "node:child_process";
import { createCipheriv, createHash } from "node:crypto";
import { createReadStream, readdirSync, readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import { expect, it } from "vitest";
import { encodePackIndex } from "../src/store/pack-index.js";
import {
  at,
  bare,
  commit,
  expectSound,
  files,
  fresh,
  git,
  init,
  isolate,
  open,
  put,
  tip,
} from "./support/git.js";

isolate();
const message = "Change";
const noise = (bytes) =>
  createCipheriv("aes-128-ctr", Buffer.alloc(16), Buffer.alloc(16)).update(Buffer.alloc(bytes));
const packs = (gitDir) => readdirSync(join(gitDir, "objects/pack")).filter((name) => name.endsWith(".pack"));

// These names sort differently as files and as directories, and as UTF-8 and as UTF-16.
const name = fc.constantFrom("a", "a.b", "a0", "\uff5e", "😀");
const path = fc.array(name, { minLength: 1, maxLength: 3 }).map((names) => names.join("/"));
const call = fc.tuple(
  fc.constantFrom("writeFile", "writeFile", "writeFile", "deleteFile", "deleteDirectory"),
  path,
  fc.constantFrom("", "1", "2"),
);

async function applyToBoth(tx, model, [method, target, content]) {
  const below = [...model.keys()].filter((other) => other.startsWith(`${target}/`));
  const underFile = [...model.keys()].some((other) => target.startsWith(`${other}/`));
  const conflicts = {
    writeFile: underFile || below.length,
    deleteFile: below.length,
    deleteDirectory: model.has(target),
  };
  const result = tx[method](target, content);
  if (conflicts[method]) return expect(result).rejects.toMatchObject({ code: "path_conflict" });
  if (method === "writeFile") {
    expect(await result).toBe(model.get(target) !== content);
    model.set(target, content);
  } else expect(await result).toBe([target, ...below].filter((gone) => model.delete(gone)).length > 0);
}

it.each(["sha1", "sha256"])("agrees with a model and with git on random edits, in %s", async (format) => {
  const gitDir = bare("local.git", `--object-format=${format}`);
  const repo = await open(gitDir);
  const model = new Map();
  await commit(repo, { start: "" }).then(() => commit(repo, { start: null }));
  for (const calls of fc.sample(fc.array(call, { maxLength: 15, size: "max" }), { seed: 5, numRuns: 40 })) {
    const { value: changes, commitHash } = await repo.transact({ message }, async (tx) => {
      for (const each of calls) await applyToBoth(tx, model, each);
      for (const [file, content] of model) expect(await tx.readFile(file, "utf8")).toBe(content);
      const top = new Map(
        [...model.keys()].map((file) => [file.split("/")[0], file.includes("/") ? "directory" : "file"]),
      );
      expect(new Map((await tx.list()).map((entry) => [entry.name, entry.type]))).toEqual(top);
      return tx.changes();
    });
    const diff = commitHash
      ? git(gitDir, "diff-tree", "-r", "-z", "--name-status", "--no-commit-id", commitHash)
      : "";
    expect(changes.map((change) => `${change.kind[0].toUpperCase()}\0${change.path}\0`).sort()).toEqual(
      (diff.match(/.\0[^\0]+\0/g) ?? []).sort(),
    );
    expect(files(gitDir).sort()).toEqual([...model.keys()].sort());
  }
  expectSound(gitDir);

  const remote = bare("remote.git", `--object-format=${format}`);
  git(remote, "config", "receive.fsckObjects", "true");
  await repo.startPushDaemon({ remote }).flush();
  expect(tip(remote)).toBe(tip(gitDir));
});

it.each(["sha1", "sha256"])("writes the very index that git would, in %s", async (format) => {
  const gitDir = bare("local.git", `--object-format=${format}`);
  const sizes = [0, 1, 15, 16, 250, 251, 2047, 2048, 65_536, 2 ** 18, 2 ** 20, 2 ** 20 + 1];
  const contents = Object.fromEntries(sizes.map((size) => [size, noise(size)]));
  await commit(await open(gitDir), { ...contents, twin: noise(2 ** 20 + 1), zeros: Buffer.alloc(2 ** 21) });
  const pack = join(gitDir, "objects/pack", packs(gitDir)[0]);
  git(gitDir, "index-pack", "--strict", "-o", at("git.idx"), pack);
  expect(readFileSync(pack.replace(/pack$/, "idx"))).toEqual(readFileSync(at("git.idx")));
  for (const size of sizes) {
    expect(git(gitDir, "rev-parse", `main:${size}`)).toBe(
      git(gitDir, "hash-object", put(at("blob"), noise(size))),
    );
  }
});

it("indexes offsets beyond 2 GiB so that git reads them", () => {
  const offsets = [2 ** 33, 12, 2 ** 31];
  const numbers = new Map(["c", "a", "b"].map((letter, number) => [letter.repeat(20), number]));
  const input = encodePackIndex({ numbers, offsets, checksums: [0, 0, 0] }, Buffer.alloc(20), "sha1");
  const listed = execFileSync("git", ["show-index"], { input, cwd: at(), encoding: "utf8" });
  expect(listed.match(/^\d+/gm).map(Number)).toEqual([12, 2 ** 31, 2 ** 33]);
});

it("streams a 60 MB binary file, and knows when it is unchanged", async () => {
  const repo = await fresh();
  const content = noise(60e6);
  const source = put(at("big"), content);
  await commit(repo, { big: createReadStream(source) });
  const id = createHash("sha1").update(`blob ${content.length}\0`).update(content).digest("hex");
  expect(git(repo.gitDir, "rev-parse", "main:big")).toBe(id);
  const again = await repo.transact({ message }, async (tx) => [
    await tx.writeFileFrom("big", source),
    (await tx.readFile("big")).equals(content),
  ]);
  expect(again).toEqual({ value: [false, true], commitHash: null });
  expectSound(repo.gitDir);
});

it("stores a sound blob even if the caller's buffer changes meanwhile", async () => {
  const repo = await fresh();
  const content = noise(6 << 20);
  let byte = 0;
  const scribble = setInterval(() => content.fill(byte++ % 256), 1);
  await commit(repo, { a: content }).finally(() => clearInterval(scribble));
  expectSound(repo.gitDir);
});

it("commits and lists a directory of 20,000 files", async () => {
  const repo = await fresh();
  const names = Array.from({ length: 20_000 }, (_, number) => `items/${number}.json`);
  await commit(repo, Object.fromEntries(names.map((file) => [file, file])));
  const { value } = await repo.transact({ message }, async (tx) => {
    await tx.writeFile("items/7.json", "new");
    return [(await tx.list("items")).length, await tx.list("absent"), await tx.changes()];
  });
  expect(value).toEqual([20_000, [], [{ path: "items/7.json", kind: "modified" }]]);
  expectSound(repo.gitDir);
});

it("keeps few packs and all history, over one handle or many, while git-gc intervenes", async () => {
  let repo = await init({});
  let most = 0;
  for (let number = 1; number <= 260; number++) {
    await commit(repo, { [`d/${number % 7}`]: `${number}` });
    most = Math.max(most, packs(repo.gitDir).length);
    if (number === 20) git(repo.gitDir, "gc", "--prune=now");
    if (number > 130 && number % 20 === 0) repo = await open(repo.gitDir);
  }
  expect(most).toBeLessThanOrEqual(50);
  expect(git(repo.gitDir, "rev-list", "--count", "main")).toBe("260");
  expectSound(repo.gitDir);
});

it("merges packs in a repository that borrows objects, leaving the lender whole", async () => {
  const lender = await fresh();
  for (let number = 0; number < 3; number++) await commit(lender);
  git(at(), "clone", "--bare", "--shared", lender.gitDir, "borrower.git");
  const repo = await open(at("borrower.git"));
  for (let number = 0; number < 55; number++) await commit(repo);
  expect(packs(repo.gitDir).length).toBeLessThan(50);
  expect(packs(lender.gitDir)).toHaveLength(3);
  expectSound(repo.gitDir);
});

it("works in a copy that lost its empty directories", async () => {
  const repo = await fresh();
  for (const dir of ["objects/pack", "refs/heads"]) rmSync(join(repo.gitDir, dir), { recursive: true });
  expect(await commit(repo)).toBe(tip(repo.gitDir));
});
