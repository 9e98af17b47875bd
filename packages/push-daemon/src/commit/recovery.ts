// A work tree is updated before its branch moves. A kill between the two leaves changes there that no commit has.
// So each update is recorded first, and the next transaction undoes any whose record it finds.
import { lstatSync, readdirSync, readFileSync, rmdirSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { tryGit, type GitOptions } from "@x/git";
import { runGit } from "../git/run.js";
import { flushPath } from "../store/durability.js";
import { fromHex, type ObjectReader } from "../store/objects.js";
import { modifiedAt, outwaitLock } from "../store/stale-lock.js";
import { obstacle, prefixes, type Checkout } from "./work-tree.js";

const RECORD = /^push-daemon-update-([\da-f]+)-([\da-f]+)$/;
/** Git locks the index right after the record is written. A lock that is made later is someone else's. */
const LOCKED_WITHIN_MS = 5000;

/** One path of an update. A side is `MODE ID`, and its mode is all zeros where there is no file. */
interface Difference {
  path: string;
  from: string;
  to: string;
}

const isAbsent = (side: string): boolean => side.startsWith("000000");
const recordPath = ({ gitDir }: Checkout, from: string, to: string): string =>
  join(gitDir, `push-daemon-update-${from}-${to}`);

export async function recordUpdate(checkout: Checkout, from: string, to: string): Promise<void> {
  writeFileSync(recordPath(checkout, from, to), "");
  await flushPath(checkout.gitDir);
}

export function forgetUpdate(checkout: Checkout, from: string, to: string): void {
  rmSync(recordPath(checkout, from, to), { force: true });
}

export function unfinishedUpdates({ gitDir }: Checkout): { from: string; to: string }[] {
  return readdirSync(gitDir).flatMap((name) => {
    const [, from, to] = RECORD.exec(name) ?? [];
    return from !== undefined && to !== undefined ? [{ from, to }] : [];
  });
}

/** Gives none if git has pruned the commit, which it does only after weeks. */
async function differences(checkout: Checkout, from: string, to: string): Promise<Difference[]> {
  const { stdout } = await tryGit(checkout, ["diff-tree", "-r", "-z", "--no-renames", from, to]);
  return Array.from(stdout.matchAll(/:(\d+) (\d+) (\w+) (\w+) \w\0([^\0]+)\0/g), (match) => {
    const [, fromMode, toMode, fromId, toId, path = ""] = match;
    return { path, from: `${fromMode} ${fromId}`, to: `${toMode} ${toId}` };
  });
}

async function listPaths(checkout: Checkout, args: string[], options?: GitOptions): Promise<Set<string>> {
  return new Set((await runGit(checkout, [...args, "--name-only", "-z"], options)).split("\0"));
}

/** Gives the paths one side of their difference in an index. Removals go first, to make room for the rest. */
async function setEntries(
  checkout: Checkout,
  paths: Difference[],
  side: "from" | "to",
  env = {},
): Promise<void> {
  const input = paths
    .toSorted((a, b) => Number(isAbsent(b[side])) - Number(isAbsent(a[side])))
    .map((each) => `${each[side]}\t${each.path}\0`)
    .join("");
  if (input !== "") await runGit(checkout, ["update-index", "-z", "--index-info"], { input, env });
}

/** Resolves to whether git itself was killed while it wrote the files, and left the index locked. */
async function clearIndexLock(checkout: Checkout, startedAt: number, paths: Difference[]): Promise<boolean> {
  const index = join(checkout.gitDir, "index");
  const lock = lstatSync(`${index}.lock`, { throwIfNoEntry: false });
  const wasFinished = (modifiedAt(index) ?? 0) > startedAt;
  if (!lock || wasFinished || (lock.birthtimeMs || lock.mtimeMs) > startedAt + LOCKED_WITHIN_MS) return false;
  // Git may have outlived its host. It is at work for as long as files keep changing.
  return outwaitLock(`${index}.lock`, undefined, (touchedAt) =>
    paths.reduce(
      (latest, { path }) => Math.max(latest, modifiedAt(join(checkout.cwd, path)) ?? 0),
      touchedAt,
    ),
  );
}

/** Git replaces a file by removing it and writing it anew, so a kill leaves none, or the start of one. */
async function isHalfWritten(
  { cwd }: Checkout,
  { path, to }: Difference,
  reader: ObjectReader,
): Promise<boolean> {
  if (obstacle(cwd, path) === undefined) return true;
  if (obstacle(cwd, path) !== path || !lstatSync(join(cwd, path)).isFile()) return false;
  const [found, whole] = [
    readFileSync(join(cwd, path)),
    await reader.read(fromHex(to.slice("100644 ".length))),
  ];
  return found.length < whole.length && found.equals(whole.subarray(0, found.length));
}

function removeWithEmptyDirectories(root: string, path: string): void {
  rmSync(join(root, path), { force: true });
  try {
    for (const directory of prefixes(path).slice(0, -1).reverse()) rmdirSync(join(root, directory));
  } catch {
    // This directory holds something else, and so do those above it.
  }
}

/** Puts back each file and index entry that is exactly what the update made it. Any other is the user's. */
async function undo(
  checkout: Checkout,
  from: string,
  to: string,
  head: string,
  reader: ObjectReader,
): Promise<void> {
  const record = recordPath(checkout, from, to);
  const startedAt = modifiedAt(record) ?? 0;
  const committed = new Set((await differences(checkout, from, head)).map(({ path }) => path));
  const paths = (await differences(checkout, from, to)).filter(({ path }) => !committed.has(path));
  if (paths.length === 0) return;
  const wasCutShort = await clearIndexLock(checkout, startedAt, paths);

  // A second index lets git compare and write these files alone, with the user's filters and line endings.
  const env = { GIT_INDEX_FILE: `${record}.index` };
  const clearIndex = (): void =>
    ["", ".lock"].forEach((end) => rmSync(env.GIT_INDEX_FILE + end, { force: true }));
  clearIndex();
  await setEntries(checkout, paths, "to", env);
  await tryGit(checkout, ["update-index", "-q", "--refresh"], { env });
  const edited = await listPaths(checkout, ["diff-files"], { env });
  const written: Difference[] = [];
  for (const each of paths.filter(({ to }) => !isAbsent(to))) {
    if (!edited.has(each.path) || (wasCutShort && (await isHalfWritten(checkout, each, reader))))
      written.push(each);
  }
  for (const { path } of written.filter(({ from }) => isAbsent(from)))
    removeWithEmptyDirectories(checkout.cwd, path);
  const removed = paths.filter(({ path, to }) => isAbsent(to) && obstacle(checkout.cwd, path) === undefined);
  clearIndex();
  await setEntries(checkout, [...written, ...removed], "from", env);
  await runGit(checkout, ["checkout-index", "--all", "--force"], { env });
  clearIndex();

  const restaged = await listPaths(checkout, ["diff-index", "--cached", "--no-renames", to]);
  await setEntries(
    checkout,
    paths.filter(({ path }) => !restaged.has(path)),
    "from",
  );
  await tryGit(checkout, ["update-index", "-q", "--refresh"]);
}

/** Call it while the branch is locked at `head`, so that no live transaction's update is taken for a killed one's. */
export async function undoUnfinishedUpdates(
  checkout: Checkout,
  head: string,
  reader: ObjectReader,
): Promise<void> {
  for (const { from, to } of unfinishedUpdates(checkout)) {
    await undo(checkout, from, to, head, reader);
    forgetUpdate(checkout, from, to);
  }
}
