import { createRequire } from "node:module";
import { text } from "node:stream/consumers";
import { gitEnvironment, type GitContext, type GitOptions, type GitResult } from "./environment.js";

/**
 * Two of simple-git's dependencies call `require`. In a bundle of ES modules, esbuild replaces that name with
 * a function that throws unless there is a global `require`. So there, and only there, one is lent while they load.
 */
async function loadSimpleGit(): Promise<typeof import("simple-git")> {
  if (typeof require !== "function" || "require" in globalThis) return import("simple-git");
  Object.assign(globalThis, { require: createRequire(process.execPath) });
  return import("simple-git").finally(() => Reflect.deleteProperty(globalThis, "require"));
}

let loading: ReturnType<typeof loadSimpleGit> | undefined;

/** Runs a local command through simple-git, which is loaded on first use. */
export async function runWithSimpleGit(
  context: GitContext,
  args: string[],
  options: GitOptions,
): Promise<GitResult> {
  const { simpleGit } = await (loading ??= loadSimpleGit());
  const env = gitEnvironment(context, options);
  let output: Promise<[stdout: string, stderr: string]> = Promise.resolve(["", ""]);
  let failure: string | undefined;
  try {
    await simpleGit({
      baseDir: context.cwd,
      abort: options.signal,
      input: () => options.input,
      // The environment is the host's own, and is inherited on purpose.
      allowEnvironment: Object.keys(env),
      allowConfig: ["*"],
      unsafe: { allowUnsafeConfigEnvCount: true },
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
