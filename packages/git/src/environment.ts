import { devNull } from "node:os";
import { join } from "node:path";

export type Setting = readonly [key: string, value: string];

/** Where a git command runs. */
export interface GitContext {
  cwd: string;
  gitDir?: string;
}

export interface GitOptions {
  /** Configuration for this command alone. It goes through the environment, to stay off the command line. */
  settings?: readonly Setting[];
  /** Laid over the process's own. Undefined takes a variable away. */
  env?: Record<string, string | undefined>;
  /** What git reads on its standard input. */
  input?: string;
  /** Of the input and the output. "latin1" keeps every byte of a name that is not UTF-8. Default: "utf8". */
  encoding?: "utf8" | "latin1";
  /** Ends git and everything that it started. */
  signal?: AbortSignal;
}

export interface GitResult {
  ok: boolean;
  stdout: string;
  stderr: string;
}

/** A host that is itself run by a git hook inherits these, and they point at another repository. */
const REPOSITORY_VARIABLE =
  /^GIT_(DIR|COMMON_DIR|(IMPLICIT_)?WORK_TREE|INDEX_FILE|OBJECT_DIRECTORY|ALTERNATE_OBJECT_DIRECTORIES|QUARANTINE_PATH|NAMESPACE|PREFIX|SHALLOW_FILE|CONFIG)$/;
/** Traces would copy command lines and headers into our errors. */
const TRACE_VARIABLE = /^GIT_(TRACE|CURL_VERBOSE)/;

/** The process's environment for git. It keeps everything that git may need to log in. */
export function gitEnvironment(context: GitContext, options: GitOptions = {}): NodeJS.ProcessEnv {
  const env: Record<string, string> = { GCM_INTERACTIVE: "never" };
  for (const [name, value = ""] of Object.entries(process.env)) {
    if (!REPOSITORY_VARIABLE.test(name) && !TRACE_VARIABLE.test(name)) env[name] = value;
  }
  let count = Number(env.GIT_CONFIG_COUNT ?? 0);
  for (const [key, value] of options.settings ?? []) {
    env[`GIT_CONFIG_KEY_${count}`] = key;
    env[`GIT_CONFIG_VALUE_${count}`] = value;
    env.GIT_CONFIG_COUNT = String(++count);
  }
  return {
    ...env,
    ...(context.gitDir === undefined ? {} : { GIT_DIR: context.gitDir }),
    LC_ALL: "C",
    GIT_TERMINAL_PROMPT: "0",
    // Replacements and grafts fake ancestry, so that git would take an overwrite for a fast-forward.
    GIT_NO_REPLACE_OBJECTS: "1",
    GIT_GRAFT_FILE: join(devNull, "none"),
    ...options.env,
  };
}
