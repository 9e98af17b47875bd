import { chmod, mkdir, readdir, realpath, rename, rm, stat } from "node:fs/promises";
import { basename, dirname, join } from "node:path";
import { invalidOption, TransactionError } from "./errors.js";
import { branchRef, readRef } from "./git/branch.js";
import type { Setting } from "./git/environment.js";
import { absolutePath, inspectRepository } from "./git/repository-info.js";
import { runGit } from "./git/run.js";
import { openRepo, type Repository } from "./repository.js";
import { FLUSH_EVERYTHING, flushPath } from "./store/durability.js";
import { isAbandoned, temporarySuffix } from "./store/temporary.js";

export interface InitOptions {
  /** Where to create the repository: a new path or an empty directory. */
  gitDir: string;
  /** The mode of its files (0o640) or of its directories (0o750); each implies the other. Default: 0o600. */
  mode?: number;
  /** The branch that HEAD names. Default: that of `from`, or else "main". */
  branch?: string;
  /** A local repository whose branches and history to copy. Its configuration, hooks and remotes stay behind. */
  from?: string;
  signal?: AbortSignal;
}

const SET_GROUP_ID = 0o2000;
const directoryMode = (fileMode: number): number => fileMode | ((fileMode & 0o444) >> 2);

function notEmpty(gitDir: string): TransactionError {
  return new TransactionError("not_empty", `${gitDir} is not empty. If it is a repository, use openRepo.`);
}

async function copyHistory(staging: string, from: string, { branch, signal }: InitOptions): Promise<void> {
  const source = await inspectRepository(absolutePath("from", from));
  const context = { cwd: staging, gitDir: staging };
  const settings: Setting[] = [
    ...FLUSH_EVERYTHING,
    ["clone.defaultRemoteName", "origin"],
    ["maintenance.auto", "false"],
  ];
  // Without --no-local the objects would be hard links, and setting their mode would change the source.
  const clone = [
    "clone",
    "--quiet",
    "--bare",
    "--no-local",
    "--no-tags",
    "--template=",
    "--",
    source.gitDir,
    ".",
  ];
  await runGit({ cwd: staging }, clone, { settings, signal });
  await runGit(context, ["config", "--remove-section", "remote.origin"]);
  if (branch === undefined) return;

  // A clone has a local branch only for what was checked out. It knows the others as origin's.
  const [ref, tracking] = [branchRef(branch), `refs/remotes/origin/${branch}`];
  if (!(await readRef(source, ref)) && (await readRef(source, tracking))) {
    const fetch = ["fetch", "--quiet", "--no-tags", "--no-write-fetch-head", "--update-shallow"];
    await runGit(context, [...fetch, "--", source.gitDir, `${tracking}:${ref}`], { settings, signal });
  }
  await runGit(context, ["symbolic-ref", "HEAD", ref]);
}

/** Gives everything under `dir` its mode, and flushes it. */
async function applyModes(dir: string, fileMode: number, inherited: number): Promise<void> {
  await chmod(dir, directoryMode(fileMode) | inherited);
  for (const entry of await readdir(dir, { withFileTypes: true })) {
    const path = join(dir, entry.name);
    if (entry.isDirectory()) await applyModes(path, fileMode, inherited);
    else await chmod(path, fileMode).then(() => flushPath(path));
  }
  await flushPath(dir);
}

/** Creates a bare repository. It appears whole or not at all. */
export async function initRepo(options: InitOptions): Promise<Repository> {
  const { mode = 0o600, branch = "main", from, signal } = options;
  if (!Number.isInteger(mode) || mode < 0 || mode > 0o7777 || (mode & 0o600) !== 0o600) {
    throw invalidOption("mode", "permissions that let the owner read and write, such as 0o600 or 0o640");
  }
  branchRef(branch);
  const fileMode = mode & 0o666;
  const given = absolutePath("gitDir", options.gitDir);
  const gitDir = await realpath(given).catch(() => given);
  if ((await readdir(gitDir).catch(() => [])).length > 0) throw notEmpty(gitDir);

  const parent = dirname(gitDir);
  const prefix = `.${basename(gitDir)}.init-`;
  await mkdir(parent, { recursive: true, mode: directoryMode(fileMode) });
  for (const name of await readdir(parent)) {
    const path = join(parent, name);
    if (name.startsWith(prefix) && isAbandoned(path)) await rm(path, { recursive: true, force: true });
  }

  const staging = join(parent, prefix + temporarySuffix());
  await mkdir(staging, 0o700);
  try {
    const inherited = (await stat(staging)).mode & SET_GROUP_ID;
    const context = { cwd: staging, gitDir: staging };
    if (from !== undefined) await copyHistory(staging, from, options);
    else await runGit(context, ["init", "--bare", "--template=", `--initial-branch=${branch}`]);
    // This makes git give the mode to whatever it creates here later, whoever runs it and with whatever umask.
    await runGit(context, ["config", "core.sharedRepository", `0${fileMode.toString(8)}`]);
    await applyModes(staging, fileMode, inherited);
    signal?.throwIfAborted();
    await rename(staging, gitDir).catch((error: unknown) => {
      const { code = "" } = error as NodeJS.ErrnoException;
      throw ["ENOTEMPTY", "EEXIST", "ENOTDIR"].includes(code) ? notEmpty(gitDir) : error;
    });
    await flushPath(parent);
  } finally {
    await rm(staging, { recursive: true, force: true });
  }
  return openRepo({ gitDir });
}
