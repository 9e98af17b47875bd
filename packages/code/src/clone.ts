// The first copy of a repository. It is made beside its place, and takes its name only when it is whole.
import {
  chmodSync,
  closeSync,
  fsyncSync,
  openSync,
  readdirSync,
  renameSync,
  rmSync,
  statSync,
} from "node:fs";
import { basename, dirname, join } from "node:path";
import { tryGit, type Setting } from "@x/git";
import { hardened, runIn } from "./git.js";
import type { UpdateOptions } from "./options.js";
import { readRefs, type Refs } from "./refs.js";
import { reaching, remoteFailure, type Remote } from "./remote.js";

const SETGID = 0o2000;

function flush(path: string): void {
  const fd = openSync(path, "r");
  try {
    fsyncSync(fd);
  } finally {
    closeSync(fd);
  }
}

/** Gives everything the mode that git will from now on, and puts it on disk. */
function settle(dir: string, fileMode: number): void {
  const directoryMode = fileMode | ((fileMode & 0o444) >> 2);
  for (const name of [...readdirSync(dir, { recursive: true, encoding: "utf8" }), "."]) {
    const path = join(dir, name);
    const stats = statSync(path);
    chmodSync(path, stats.isDirectory() ? directoryMode | (stats.mode & SETGID) : fileMode);
    flush(path);
  }
}

export interface Clone {
  path: string;
  refs: Refs;
}

/** Gives undefined if the remote has no refs. A clone is quicker than a first fetch, which checks every object twice. */
export async function cloneBeside(
  dir: string,
  remote: Remote,
  options: UpdateOptions,
): Promise<Clone | undefined> {
  const { reviewRefs, fileMode = 0o600, signal } = options;
  const path = join(dirname(dir), `.${basename(dir)}.new`);
  const discard = (): void => rmSync(path, { recursive: true, force: true, maxRetries: 5 });
  discard();
  const reach = reaching(remote, 0, signal);
  const ofReviews: Setting[] = reviewRefs ? [["remote.origin.fetch", `+${reviewRefs}:${reviewRefs}`]] : [];
  const settings: Setting[] = [
    ...(reach.settings ?? []),
    ["clone.defaultRemoteName", "origin"],
    ...ofReviews,
  ];
  const args = ["clone", "--bare", "--quiet", "--template=", "--no-local", "--", remote.url, path];
  const { ok, stderr } = await tryGit({ cwd: "/" }, args, hardened({ ...reach, settings }));
  const refs = ok ? await readRefs(path) : undefined;
  if (!refs?.size) {
    discard();
    signal?.throwIfAborted();
    if (ok) return undefined;
    throw remoteFailure(remote, stderr);
  }
  // With a remote of its own, somebody's `git fetch` could move refs and keep no tip.
  await runIn(path, ["config", "--remove-section", "remote.origin"]);
  await runIn(path, ["config", "core.sharedRepository", `0${fileMode.toString(8)}`]);
  settle(path, fileMode);
  return { path, refs };
}

export function moveInto(dir: string, { path }: Clone): void {
  renameSync(path, dir);
  flush(dirname(dir));
}
