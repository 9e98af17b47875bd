import { execFile } from "node:child_process";
import { promisify } from "node:util";
import { messageOf } from "@x/mirror/read";
import { redact } from "@x/push-daemon";
import { PublishError } from "./errors.js";

/** Asks a local repository a question. */
export async function askGit(gitDir: string, args: string[]): Promise<string> {
  // A git hook that runs us passes on variables that point at its own repository.
  const env = Object.fromEntries(Object.entries(process.env).filter(([name]) => !name.startsWith("GIT_")));
  try {
    const command = ["--git-dir", gitDir, "--no-replace-objects", ...args];
    return (await promisify(execFile)("git", command, { env, cwd: "/" })).stdout.trim();
  } catch (error) {
    const { stderr = "" } = error as { stderr?: string };
    throw new PublishError(
      "ERR_HISTORY",
      `git cannot read ${gitDir}: ${redact(stderr || messageOf(error))}`,
      {
        hint: "Check that git is installed. If that repository is damaged, move it away.",
      },
    );
  }
}
