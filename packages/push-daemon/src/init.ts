import { statSync } from "node:fs";
import { mkdir, readdir, realpath, rename, rm, stat, writeFile } from "node:fs/promises";
import { basename, dirname, join } from "node:path";
import type { Setting } from "@x/git";
import { invalidOption, refuseUnknownOptions, TransactionError } from "./errors.js";
import { branchRef, headRef, readRef } from "./git/branch.js";
import {
  absolutePath,
  inspectRepository,
  requireRecentGit,
  type HashName,
  type RepositoryInfo,
} from "./git/repository-info.js";
import { runGit } from "./git/run.js";
import { openRepo, type Repository } from "./repository.js";
import { FLUSH_EVERYTHING, flushPath } from "./store/durability.js";
import { setMode } from "./store/modes.js";
import { isAbandoned, temporarySuffix } from "./store/temporary.js";

export interface InitOptions {
  /** Where to create the repository: a new path or an empty directory. */
  gitDir: string;
  /** If there is a repository already, open it as it is. Default: false, which throws `not_empty`. */
  openExisting?: boolean;
  /** The mode of its files (0o640) or of its directories (0o750); each implies the other. Default: 0o600. */
  mode?: number;
  /** The branch that HEAD names. Default: that of `from`, or else "main". */
  branch?: string;
  /** A local repository whose branches and history to copy. Its configuration, hooks and remotes stay behind. */
  from?: string;
  /** Default: `GIT_DEFAULT_HASH`, or else "sha1". A copy always has the format of `from`. */
  objectFormat?: HashName;
  signal?: AbortSignal;
}

const OPTIONS = ["gitDir", "openExisting", "mode", "branch", "from", "objectFormat", "signal"];
const SET_GROUP_ID = 0o2000;
const directoryMode = (fileMode: number): number => fileMode | ((fileMode & 0o444) >> 2);

/** Git's own `init` and `config` fail on a mount that refuses chmod, so the few files are written here. */
async function writeEmptyRepository(
  dir: string,
  head: string,
  hash: HashName,
  fileMode: number,
): Promise<void> {
  for (const name of ["objects/info", "objects/pack", "refs/heads", "refs/tags"])
    await mkdir(join(dir, name), { recursive: true });
  await writeFile(join(dir, "HEAD"), `ref: ${head}\n`);
  setMode(join(dir, "HEAD"), 0o400);
  const modesCanBeSet = (statSync(join(dir, "HEAD")).mode & 0o777) === 0o400;
  const config = [
    "[core]",
    `\trepositoryformatversion = ${hash === "sha1" ? 0 : 1}`,
    "\tbare = true",
    // This makes git give the mode to whatever it creates here later, whoever runs it and with whatever umask.
    ...(modesCanBeSet ? [`\tsharedRepository = 0${fileMode.toString(8)}`] : []),
    ...(hash === "sha1" ? [] : ["[extensions]", `\tobjectformat = ${hash}`]),
  ];
  await writeFile(join(dir, "config"), `${config.join("\n")}\n`);
}

async function copyHistory(
  dir: string,
  source: RepositoryInfo,
  head: string,
  signal?: AbortSignal,
): Promise<void> {
  const refspecs = ["refs/heads/*:refs/heads/*"];
  // A clone has a local branch only for what was checked out. It knows the others as origin's.
  const tracking = head.replace("refs/heads/", "refs/remotes/origin/");
  if (!(await readRef(source, head)) && (await readRef(source, tracking)))
    refspecs.push(`${tracking}:${head}`);
  const settings: Setting[] = [
    ...FLUSH_EVERYTHING,
    ["maintenance.auto", "false"],
    ["fetch.unpackLimit", "1"],
  ];
  const fetch = ["fetch", "--quiet", "--no-tags", "--no-write-fetch-head", "--update-shallow"];
  await runGit({ cwd: dir, gitDir: dir }, [...fetch, "--", source.gitDir, ...refspecs], { settings, signal });
}

/** Gives everything under `dir` its mode, and flushes it. */
async function applyModes(dir: string, fileMode: number, inherited: number): Promise<void> {
  setMode(dir, directoryMode(fileMode) | inherited);
  for (const entry of await readdir(dir, { withFileTypes: true })) {
    const path = join(dir, entry.name);
    if (entry.isDirectory()) await applyModes(path, fileMode, inherited);
    else {
      setMode(path, fileMode);
      await flushPath(path);
    }
  }
  await flushPath(dir);
}

/** Builds the repository beside `gitDir` and renames it into place. Resolves to false if something is there. */
async function create(
  gitDir: string,
  fileMode: number,
  fill: (dir: string) => Promise<void>,
): Promise<boolean> {
  if ((await readdir(gitDir).catch(() => [])).length > 0) return false;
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
    await fill(staging);
    await applyModes(staging, fileMode, inherited);
    await rename(staging, gitDir);
    await flushPath(parent);
    return true;
  } catch (error) {
    if (["ENOTEMPTY", "EEXIST", "ENOTDIR"].includes((error as NodeJS.ErrnoException).code ?? ""))
      return false;
    throw error;
  } finally {
    await rm(staging, { recursive: true, force: true });
  }
}

/** Creates a bare repository. It appears whole or not at all. */
export async function initRepo(options: InitOptions): Promise<Repository> {
  refuseUnknownOptions(options, OPTIONS);
  const { mode = 0o600, branch, from, signal } = options;
  if (!Number.isInteger(mode) || mode < 0 || mode > 0o7777 || (mode & 0o600) !== 0o600) {
    throw invalidOption("mode", "permissions that let the owner read and write, such as 0o600 or 0o640");
  }
  const format = options.objectFormat ?? process.env.GIT_DEFAULT_HASH ?? "sha1";
  if (format !== "sha1" && format !== "sha256") throw invalidOption("objectFormat", '"sha1" or "sha256"');
  const chosen = branch === undefined ? undefined : branchRef(branch);
  const given = absolutePath("gitDir", options.gitDir);
  const gitDir = await realpath(given).catch(() => given);
  const fileMode = mode & 0o666;

  const isNew = await create(gitDir, fileMode, async (staging) => {
    await requireRecentGit();
    const source = from === undefined ? undefined : await inspectRepository(absolutePath("from", from));
    const head = chosen ?? (source && headRef(source)) ?? branchRef("main");
    await writeEmptyRepository(staging, head, source?.hash ?? format, fileMode);
    if (source) await copyHistory(staging, source, head, signal);
    signal?.throwIfAborted();
  });
  if (!isNew && options.openExisting !== true)
    throw new TransactionError("not_empty", `${gitDir} is not empty.`);
  return openRepo({ gitDir });
}
