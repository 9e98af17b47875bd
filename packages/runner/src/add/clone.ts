// Finds the address that a clone came from.
import { execFile } from "node:child_process";
import { promisify } from "node:util";
import { tryGit } from "@x/git";
import { RunnerError } from "../errors.js";

/** In a clone of a fork, the issues are those of `upstream`. */
const PREFERRED_REMOTES = ["upstream", "origin"];

export async function remoteOf(cwd: string, signal?: AbortSignal): Promise<{ name: string; url: string }> {
  const git = (...args: string[]): ReturnType<typeof tryGit> => tryGit({ cwd }, args, { signal });
  const refuse = (why: string): RunnerError =>
    new RunnerError("ERR_BAD_ARGUMENT", why, { hint: "Give the project's address: forge-sync add URL" });
  const { ok, stdout, stderr } = await git("remote");
  if (!ok) {
    const isNoClone = stderr.includes("not a git repository");
    throw refuse(
      isNoClone ? `${cwd} is not in a clone.` : `git cannot list the remotes of ${cwd}: ${stderr}`,
    );
  }
  const names = stdout.split("\n").filter(Boolean);
  const name = names.length === 1 ? names[0] : PREFERRED_REMOTES.find((each) => names.includes(each));
  if (name === undefined) {
    const which = names.length === 0 ? "no remote" : `several remotes (${names.join(", ")})`;
    throw refuse(`This clone has ${which}.`);
  }
  return { name, url: (await git("remote", "get-url", "--", name)).stdout.trim() };
}

/** The host behind an alias in ssh's configuration, such as `github-work`. `ssh -G` connects to nothing. */
export async function hostBehindAlias(alias: string, signal?: AbortSignal): Promise<string> {
  try {
    const { stdout } = await promisify(execFile)("ssh", ["-G", "--", alias], { signal, timeout: 10_000 });
    return /^hostname (\S+)$/m.exec(stdout)?.[1]?.toLowerCase() ?? alias;
  } catch {
    signal?.throwIfAborted();
    return alias;
  }
}
