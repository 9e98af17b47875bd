import { existsSync } from "node:fs";
import { basename, dirname, join, resolve } from "node:path";
import type { GitContext } from "@x/git";
import { invalidOption, TransactionError } from "../errors.js";
import { LIST_CONFIG, parseConfig } from "./config.js";
import { runGit } from "./run.js";

export type HashName = "sha1" | "sha256";

/** What is learnt about a repository on opening it. */
export interface RepositoryInfo extends GitContext {
  gitDir: string;
  /** Holds the objects and branches. It differs from `gitDir` in a linked work tree. */
  commonDir: string;
  bare: boolean;
  workTree: string | undefined;
  hash: HashName;
  config: ReadonlyMap<string, string>;
}

export function absolutePath(name: string, path: unknown): string {
  if (typeof path !== "string" || path === "" || path.includes("\0")) throw invalidOption(name, "a path");
  return resolve(path);
}

export async function requireRecentGit(): Promise<void> {
  const version = (await runGit({ cwd: "/" }, ["version"])).trim();
  const [major = 0, minor = 0] = version.match(/\d+/g)?.map(Number) ?? [];
  if (major === 2 ? minor < 34 : major < 2) {
    throw new TransactionError("git_failed", `git 2.34 or later is needed, but this is ${version}.`);
  }
}

/** Finds the repository at exactly `path`, or in its `.git`; never one in a directory above. */
export async function inspectRepository(path: string): Promise<RepositoryInfo> {
  const given = existsSync(join(path, ".git")) ? join(path, ".git") : path;
  const context = { cwd: "/", gitDir: given };
  const questions = ["--git-dir", "--git-common-dir", "--is-bare-repository", "--show-object-format"];
  const [version, found, listed] = await Promise.allSettled([
    requireRecentGit(),
    runGit(context, ["rev-parse", "--path-format=absolute", ...questions]),
    runGit(context, LIST_CONFIG),
  ]);
  if (version.status === "rejected") throw version.reason;
  if (found.status === "rejected") {
    const { message } = found.reason as Error;
    throw new TransactionError("not_a_repository", `Cannot open ${path} as a git repository: ${message}`);
  }
  if (listed.status === "rejected") throw listed.reason;
  const [gitDir = "", commonDir = "", bare, hash] = found.value.split("\n");
  const config = new Map(parseConfig(listed.value));

  const configured = config.get("core.worktree");
  const beside = bare === "false" && basename(given) === ".git" ? dirname(given) : undefined;
  const workTree = configured === undefined || gitDir !== commonDir ? beside : resolve(gitDir, configured);
  return {
    cwd: workTree ?? gitDir,
    gitDir,
    commonDir,
    bare: bare === "true",
    workTree,
    hash: hash as HashName,
    config,
  };
}
