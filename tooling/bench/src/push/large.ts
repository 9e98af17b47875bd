import { randomBytes } from "node:crypto";
import { mkdirSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { initRepo, openRepo } from "@x/push-daemon";
import { interleave, timeMs } from "../measure.js";
import type { Result } from "../result.js";
import { assertSame, bareRepository, git } from "./git.js";
import { faster } from "./rows.js";

const FILES = 50_000;
const PEER = "git add -A and commit";

const pathOf = (number: number): string => `items/${number % 250}/${number}.json`;

function put(work: string, number: number): string {
  const path = pathOf(number);
  const item = { number, title: `Item ${number}`, state: "open", body: randomBytes(100).toString("hex") };
  mkdirSync(dirname(join(work, path)), { recursive: true });
  writeFileSync(join(work, path), JSON.stringify(item, null, 2));
  return path;
}

/** The time includes opening and closing the repository, and reading the files from disk. */
function ourCommit(gitDir: string, work: string, paths: string[]): Promise<number> {
  return timeMs(async () => {
    const repo = await openRepo({ gitDir });
    await repo.transact({ message: "Change" }, async (tx) => {
      for (const path of paths) await tx.writeFileFrom(path, join(work, path));
    });
    await repo.close();
  });
}

function peerCommit(gitDir: string, work: string): Promise<number> {
  return timeMs(async () => {
    await git(gitDir, ["-C", work, "--work-tree=.", "add", "-A"]);
    await git(gitDir, ["-C", work, "--work-tree=.", "commit", "--quiet", "-m", "Change"]);
  });
}

/** Times the first commit of `paths` into new repositories, and gives the last pair of those. */
async function firstCommit(
  dir: string,
  paths: string[],
): Promise<{ ms: { ours: number; peer: number }; gitDirs: { ours: string; peer: string } }> {
  const work = join(dir, "work");
  const gitDirs = { ours: "", peer: "" };
  let serial = 0;
  const ms = await interleave(3, {
    async ours() {
      const { gitDir } = await initRepo({ gitDir: (gitDirs.ours = join(dir, `${serial++}.git`)) });
      return ourCommit(gitDir, work, paths);
    },
    peer: async () => peerCommit((gitDirs.peer = await bareRepository(join(dir, `${serial++}.git`))), work),
  });
  await assertSame("main^{tree}", gitDirs.ours, gitDirs.peer);
  return { ms, gitDirs };
}

export async function manyFiles(dir: string): Promise<Result[]> {
  const work = join(dir, "work");
  const { ms, gitDirs } = await firstCommit(
    dir,
    Array.from({ length: FILES }, (_, number) => put(work, number)),
  );
  const changeTen = (round: number): string[] =>
    Array.from({ length: 10 }, (_, index) => put(work, (round * 7919 + index * 4999) % FILES));
  // Whichever side goes first in a round makes that round's edits.
  const edits: string[][] = [];
  const rounds = { ours: 0, peer: 0 };
  const next = (side: "ours" | "peer"): string[] => (edits[rounds[side]++] ??= changeTen(edits.length));
  const changed = await interleave(15, {
    ours: () => ourCommit(gitDirs.ours, work, next("ours")),
    peer() {
      next("peer");
      return peerCommit(gitDirs.peer, work);
    },
  });
  await assertSame("main^{tree}", gitDirs.ours, gitDirs.peer);
  return [
    faster("50,000 small files: first commit", ms, PEER, 1),
    faster("50,000 small files: 10 changed, with opening and closing", changed, PEER, 3),
  ];
}

export async function bigFile(dir: string): Promise<Result> {
  mkdirSync(join(dir, "work"));
  writeFileSync(join(dir, "work", "big"), randomBytes(45e6).toString("base64"));
  return faster("One file of 60 MB", (await firstCommit(dir, ["big"])).ms, PEER);
}
