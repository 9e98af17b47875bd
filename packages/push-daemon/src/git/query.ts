import { TransactionError } from "../errors.js";
import { gitEnvironment, type Place, type Setting } from "./environment.js";

/** Asks git an ordinary, local question through simple-git, which is loaded on first use. */
export async function queryGit(
  place: Place,
  args: string[],
  options: { settings?: readonly Setting[]; signal?: AbortSignal } = {},
): Promise<string> {
  const { simpleGit } = await import("simple-git");
  const env = gitEnvironment(place, options.settings);
  try {
    return await simpleGit({
      baseDir: place.cwd,
      abort: options.signal,
      // The environment is the host's own, and is inherited on purpose.
      allowEnvironment: Object.keys(env),
      allowConfig: ["*"],
      unsafe: { allowUnsafeConfigEnvCount: true },
      // Left alone, simple-git takes a killed or silently failing git for a success,
      // and under load may stop listening before all the output has come.
      errors: (error, { exitCode }) => error ?? (exitCode === 0 ? undefined : Buffer.from("git was stopped")),
      completion: { onClose: true, onExit: false },
    })
      .env(env)
      .raw(args);
  } catch (error) {
    throw new TransactionError(
      "git_failed",
      `git ${args[0] ?? ""} failed: ${(error as Error).message.trim()}`,
    );
  }
}
