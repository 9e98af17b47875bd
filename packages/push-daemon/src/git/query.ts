import { text } from "node:stream/consumers";
import { gitEnvironment, type Place, type Setting } from "./environment.js";
import { gitFailed } from "./run.js";

interface QueryOptions {
  settings?: readonly Setting[];
  signal?: AbortSignal;
  /** A warning that counts as a failure. */
  fatalWarning?: string;
}

/** Runs an ordinary, local command through simple-git, which is loaded on first use. */
export async function queryGit(place: Place, args: string[], options: QueryOptions = {}): Promise<string> {
  const { simpleGit } = await import("simple-git");
  const env = gitEnvironment(place, options.settings);
  let output: Promise<[stdout: string, stderr: string]> = Promise.resolve(["", ""]);
  let failure: string | undefined;
  try {
    await simpleGit({
      baseDir: place.cwd,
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
    throw gitFailed(args, "git is not installed, or not on the PATH.");
  const [stdout, stderr] = await output;
  if (failure === undefined && !(options.fatalWarning && stderr.includes(options.fatalWarning)))
    return stdout;
  throw gitFailed(args, (stderr || (failure ?? "")).trim());
}
