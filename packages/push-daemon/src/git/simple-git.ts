import { text } from "node:stream/consumers";
import { gitEnvironment, type GitContext, type GitOptions, type GitResult } from "./environment.js";

/** Runs a local command through simple-git, which is loaded on first use. */
export async function runWithSimpleGit(
  context: GitContext,
  args: string[],
  options: GitOptions,
): Promise<GitResult> {
  const { simpleGit } = await import("simple-git");
  const env = gitEnvironment(context, options);
  let output: Promise<[stdout: string, stderr: string]> = Promise.resolve(["", ""]);
  let failure: string | undefined;
  try {
    await simpleGit({
      baseDir: context.cwd,
      abort: options.signal,
      // The environment is the host's own, and is inherited on purpose.
      allowEnvironment: Object.keys(env),
      allowConfig: ["*"],
      unsafe: { allowUnsafeConfigEnvCount: true, allowUnsafeTemplateDir: true },
      // Left alone, simple-git takes a killed or silently failing git for a success.
      errors: (error, { exitCode }) => error ?? (exitCode === 0 ? undefined : Buffer.from("git was stopped")),
      // It may stop listening before all the output has come, and `onExit: false` leaks a promise for each
      // command. So the output is read here, to its end.
      completion: { onClose: true, onExit: true },
    })
      .outputHandler((_command, stdout, stderr) => {
        output = Promise.all([text(stdout), text(stderr)]);
      })
      .env(env)
      .raw(args);
  } catch (error) {
    failure = (error as Error).message;
  }
  if (failure?.includes("spawn git ENOENT"))
    return { ok: false, stdout: "", stderr: "git is not installed, or not on the PATH." };
  const [stdout, stderr] = await output;
  return { ok: failure === undefined, stdout, stderr: (stderr || (failure ?? "")).trim() };
}
