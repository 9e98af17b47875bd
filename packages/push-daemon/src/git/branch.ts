import { spawnSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { invalidOption } from "../errors.js";
import { gitEnvironment, type Place } from "./environment.js";
import type { Location } from "./location.js";
import { queryGit } from "./query.js";

/** The rules of git-check-ref-format, for a branch. */
const FORBIDDEN = /[\p{Cc} ~^:?*[\\]|\.\.|@\{|(^|\/)(\.|\/|$)|\.lock(\/|$)|\.$|^-|^(@|HEAD)$|^refs\//u;

export function branchRef(branch: unknown): string {
  if (typeof branch !== "string" || FORBIDDEN.test(branch)) {
    throw invalidOption("branch", `a branch name such as "main", not ${JSON.stringify(branch)}`);
  }
  return `refs/heads/${branch}`;
}

/** The ref that HEAD names now, unless it is detached. */
export function headRef(location: Location): string | undefined {
  const ref = /^ref: (.+)/.exec(readFileSync(join(location.gitDir, "HEAD"), "utf8"))?.[1];
  if (ref !== "refs/heads/.invalid") return ref;
  // That placeholder means that the refs are in a reftable. simple-git cannot answer synchronously,
  // as `startPushDaemon` must.
  const env = gitEnvironment(location);
  return (
    spawnSync("git", ["symbolic-ref", "-q", "HEAD"], { env, encoding: "utf8" }).stdout.trim() || undefined
  );
}

export function chooseRef(location: Location, branch: string | undefined): string {
  const ref = branch === undefined ? headRef(location) : branchRef(branch);
  if (ref === undefined) throw invalidOption("branch", "given, since HEAD is detached");
  return ref;
}

/** The commit that exactly this ref names, if it exists. */
export async function readRef(place: Place, ref: string, signal?: AbortSignal): Promise<string | undefined> {
  const args = ["for-each-ref", "--format=%(objectname)%09%(refname)", ref];
  const listed = await queryGit(place, args, { signal, fatalWarning: `ignoring broken ref ${ref}\n` });
  return findRef(listed, ref);
}

/** Picks one ref from lines of a hash, a tab and a name. Git's patterns match other refs as well. */
export function findRef(listed: string, ref: string): string | undefined {
  return listed
    .split("\n")
    .map((line) => line.split("\t"))
    .find(([, name]) => name === ref)?.[0];
}
