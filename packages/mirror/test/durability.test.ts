import { readdirSync, readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import { scratch } from "@x/test-kit";
import { expect, it, vi } from "vitest";
import { Store } from "../src/store/store.js";

// No test can cut the power, so this one watches the order of the real calls.
const calls = vi.hoisted(() => []);
vi.mock("node:fs", async (original) => {
  const fs = await original();
  return {
    ...fs,
    renameSync(from, to) {
      calls.push({ rename: fs.statSync(from).ino, to });
      fs.renameSync(from, to);
    },
    fsync: (fd, done) =>
      fs.fsync(fd, (error) => {
        calls.push({ flushed: fs.fstatSync(fd).ino });
        done(error);
      }),
  };
});

async function writeBundle(exists) {
  const dir = scratch();
  const store = await Store.open(dir);
  const write = (name) => [`issues/1/${name}`, Buffer.from(name)];
  if (exists) await store.replace([write("old")]);
  calls.length = 0;
  await store.replace([write("a"), write("b")], [write("marker")]);
  await store.close();
  expect(readdirSync(join(dir, ".forge-sync/staging"))).toEqual([]);
  expect(readFileSync(join(dir, "issues/1/marker"), "utf8")).toBe("marker");
  return {
    inode: (path) => statSync(join(dir, path)).ino,
    renamed: (path) => calls.findIndex(({ to }) => to === join(dir, path)),
    flushedWithin: (from, to) => calls.slice(from, to).map(({ flushed }) => flushed),
  };
}

const FILES = ["issues/1/a", "issues/1/b", "issues/1/marker"];

it("flushes each file before its rename, and the directory before the marker's", async () => {
  const { inode, renamed, flushedWithin } = await writeBundle(true);
  for (const path of FILES) expect(flushedWithin(0, renamed(path))).toContain(inode(path));
  expect(flushedWithin(renamed("issues/1/b"), renamed("issues/1/marker"))).toContain(inode("issues/1"));
  expect(flushedWithin(renamed("issues/1/marker"))).toContain(inode("issues/1"));
});

it("flushes all of a new bundle before its one rename, and the directories above it after that", async () => {
  const { inode, renamed, flushedWithin } = await writeBundle(false);
  expect(calls.filter(({ to }) => to?.includes("issues"))).toHaveLength(1);
  expect(flushedWithin(0, renamed("issues/1"))).toEqual(
    expect.arrayContaining([...FILES, "issues/1"].map(inode)),
  );
  expect(flushedWithin(renamed("issues/1"))).toEqual(expect.arrayContaining(["issues", "."].map(inode)));
});
