// Runs git in one of our bare repositories.
import {
  redact,
  tryGit,
  tryGitSync,
  type GitLimits,
  type GitOptions,
  type GitResult,
  type Setting,
} from "@x/git";
import { CodeError } from "./errors.js";

/** These hold whatever the user's own configuration says. */
const SETTINGS: Setting[] = [
  ["core.hooksPath", "/dev/null"],
  ["core.fsmonitor", "false"],
  ["core.fsync", "committed,reference"],
  // Automatic maintenance would go on in the background, after the caller has let go of its lock.
  ["gc.autoDetach", "false"],
  ["maintenance.auto", "false"],
  // A backup takes old history as it is, with its harmless faults.
  ["fetch.fsckObjects", "false"],
  // A pack appears whole or not at all, which loose objects do not.
  ["fetch.unpackLimit", "1"],
];

export const FULL_HASH = /^([\da-f]{40}|[\da-f]{64})$/;

/** No command reaches a remote unless its options allow a protocol. */
export function hardened<T extends GitOptions>(options: T): T {
  const env = { GIT_ALLOW_PROTOCOL: "none", ...options.env };
  return { ...options, env, settings: [...SETTINGS, ...(options.settings ?? [])] };
}

/** Git's own words, in one line. */
export function lastWords(stderr: string, secrets: readonly string[] = []): string {
  const lines = redact(stderr, secrets).split("\n").filter(Boolean);
  const failures = lines.filter((line) => /^(fatal|error):/.test(line));
  return (failures.length > 0 ? failures : lines)
    .slice(0, 2)
    .join(" ")
    .replace(/\b(fatal|error): /g, "")
    .slice(0, 300);
}

function outputOf([command = ""]: readonly string[], { ok, stdout, stderr }: GitResult): string {
  if (ok) return stdout;
  throw new CodeError("ERR_GIT", `git ${command} failed: ${lastWords(stderr) || "it was stopped"}`);
}

export function tryIn(dir: string, args: string[], options: GitOptions = {}): Promise<GitResult> {
  return tryGit({ cwd: "/", gitDir: dir }, args, hardened(options));
}

export async function runIn(dir: string, args: string[], options: GitOptions = {}): Promise<string> {
  const result = await tryIn(dir, args, options);
  options.signal?.throwIfAborted();
  return outputOf(args, result);
}

/** A tiny tree can stand for billions of files, so every read has limits. */
const READ_LIMITS = { timeoutMs: 20_000, maxBytes: 64 * 2 ** 20 };

export function tryRead(dir: string, args: string[], options: GitOptions & GitLimits = {}): GitResult {
  const result = tryGitSync({ cwd: "/", gitDir: dir }, args, hardened({ ...READ_LIMITS, ...options }));
  if (!result.isOverLimit) return result;
  throw new CodeError("ERR_LIMIT", `git ${args[0] ?? ""} went past the limit of 20 seconds or 64 MiB.`);
}

export function read(dir: string, args: string[], options: GitOptions = {}): string {
  return outputOf(args, tryRead(dir, args, options));
}

/** The environment in which git also reads the objects of another repository. */
export function borrowingFrom(dir: string): Record<string, string> {
  return { GIT_ALTERNATE_OBJECT_DIRECTORIES: JSON.stringify(`${dir}/objects`) };
}

export function linesOf(output: string): string[] {
  return output.split("\n").filter(Boolean);
}

export function asInput(lines: Iterable<string>): string {
  return Array.from(lines, (line) => `${line}\n`).join("");
}
