import { readdirSync, readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import { expect, it, vi } from "vitest";
import { Store } from "../src/store/store.js";
import { scratch } from "./scratch.js";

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

it("flushes each file before its rename, and the directories before the marker's", async () => {
  const dir = scratch();
  const store = await Store.open(dir);
  calls.length = 0;
  const write = (name) => [`issues/1/${name}`, Buffer.from(name)];
  await store.replace([write("a"), write("b")], [write("marker")]);
  const inode = (path) => statSync(join(dir, path)).ino;
  const renamed = (path) => calls.findIndex(({ to }) => to === join(dir, path));
  const flushedWithin = (from, to) => calls.slice(from, to).map(({ flushed }) => flushed);

  for (const path of ["issues/1/a", "issues/1/b", "issues/1/marker"]) {
    expect(flushedWithin(0, renamed(path))).toContain(inode(path));
  }
  expect(flushedWithin(renamed("issues/1/b"), renamed("issues/1/marker"))).toEqual(
    expect.arrayContaining(["issues/1", "issues", "."].map(inode)),
  );
  expect(flushedWithin(renamed("issues/1/marker"))).toContain(inode("issues/1"));
  await store.close();
  expect(readdirSync(join(dir, ".forge-sync/staging"))).toEqual([]);
  expect(readFileSync(join(dir, "issues/1/marker"), "utf8")).toBe("marker");
});
