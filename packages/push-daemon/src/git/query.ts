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
  try {
    return await simpleGit({
      baseDir: place.cwd,
      abort: options.signal,
      // The environment is the host's own, and is inherited on purpose.
      allowEnvironment: Object.keys(env),
      allowConfig: ["*"],
      unsafe: { allowUnsafeConfigEnvCount: true, allowUnsafeTemplateDir: true },
      // Left alone, simple-git takes a killed or silently failing git for a success,
      // and under load may stop listening before all the output has come.
      errors(error, { exitCode, stdErr }) {
        if (error) return error;
        if (exitCode !== 0) return Buffer.from("git was stopped");
        const warnings = Buffer.concat(stdErr);
        return options.fatalWarning && warnings.includes(options.fatalWarning) ? warnings : undefined;
      },
      completion: { onClose: true, onExit: false },
    })
      .env(env)
      .raw(args);
  } catch (error) {
    const { message } = error as Error;
    const isMissing = message.includes("spawn git ENOENT");
    throw gitFailed(args, isMissing ? "git is not installed, or not on the PATH." : message.trim());
  }
}
