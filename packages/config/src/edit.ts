// Changes the configuration file. It is an entry point of its own, so that reading needs no second parser.
import { hash } from "node:crypto";
import { accessSync, constants, mkdirSync, statSync } from "node:fs";
import { dirname, join } from "node:path";
import { acquire } from "@x/dirlock";
import { messageOf, withoutLinks } from "@x/format";
import writeFileAtomic from "write-file-atomic";
import { ConfigError } from "./errors.js";
import { parseConfig, type LoadOptions } from "./load.js";
import { configPath, stateDirectory } from "./places.js";
import { applyEdit, type Edit } from "./splice.js";
import { decode, encodeLike, MAX_BYTES, readConfigBytes } from "./text.js";
import type { Config } from "./types.js";

export { ownKeysOf } from "./own-keys.js";
export type { Edit, Keys } from "./splice.js";

const LOCK_WAIT_MS = 60_000;

export interface EditOptions extends LoadOptions {
  /** Sees the configuration as it would be. If it throws, nothing is written. */
  verify?: (config: Config) => void;
  signal?: AbortSignal;
}

function cannotWrite(path: string, why: string, hint: string, cause?: unknown): ConfigError {
  return new ConfigError("ERR_CONFIG_WRITE", `Cannot change ${path}: ${why}.`, { hint, cause });
}

/** A file that does not exist yet counts as an empty one. */
function contentOf(path: string): Buffer {
  // Reading would use up a pipe, and writing would put a file in its place.
  if (statSync(path, { throwIfNoEntry: false })?.isFIFO())
    throw cannotWrite(path, "it is a pipe", "Give --config a file.");
  return readConfigBytes(path) ?? Buffer.alloc(0);
}

function edited(path: string, bytes: Buffer, edit: Edit): Buffer {
  const text = applyEdit(decode(bytes), edit);
  if (text === undefined) {
    const hint = "Edit it by hand, or begin each mirror with a line of its own: [[mirror]]";
    throw cannotWrite(path, "its mirrors are written as one list, mirror = […]", hint);
  }
  const result = encodeLike(bytes, text);
  if (result.length <= MAX_BYTES) return result;
  throw cannotWrite(path, "it would be larger than 1 MiB", "Replace some entries with a wildcard.");
}

/** The library keeps an existing file's mode and owner. A new file is private, since remotes may hold passwords. */
function replace(path: string, bytes: Buffer): void {
  const exists = statSync(path, { throwIfNoEntry: false }) !== undefined;
  // A rename would get past a file that was made read-only on purpose.
  if (exists) accessSync(path, constants.W_OK);
  else mkdirSync(dirname(path), { recursive: true, mode: 0o700 });
  writeFileAtomic.sync(path, bytes, exists ? {} : { mode: 0o600 });
}

async function writing<T>(path: string, work: () => T | Promise<T>): Promise<T> {
  try {
    return await work();
  } catch (error) {
    const hint = "It is as it was. Check the permissions and the free space, or give --config FILE.";
    throw cannotWrite(path, messageOf(error).replace(/\.$/, ""), hint, error);
  }
}

/** Like `loadConfig`, but a file that does not exist yet is one without mirrors. */
export function loadConfigToEdit(file: string | undefined, options: LoadOptions): Config {
  const path = configPath(file);
  return parseConfig(contentOf(path), path, options);
}

/**
 * Makes the change that `decide` asks for, if any, and gives the configuration as it then is. `decide` sees the
 * file as it is once other callers are done with it, and is asked again if an editor saves it meanwhile.
 */
export async function editConfig(
  file: string | undefined,
  decide: (config: Config) => Edit | undefined | Promise<Edit | undefined>,
  options: EditOptions,
): Promise<Config> {
  const path = configPath(file);
  const target = withoutLinks(path);
  // A lock's directory stays, and the file's own directory is often under version control.
  const lockPath = join(stateDirectory(), "locks", hash("sha256", target).slice(0, 16));
  const lock = await writing(path, () => {
    mkdirSync(dirname(lockPath), { recursive: true, mode: 0o700 });
    return acquire(lockPath, { timeoutMs: LOCK_WAIT_MS, signal: options.signal });
  }).catch((error: unknown) => {
    options.signal?.throwIfAborted();
    throw error;
  });
  try {
    for (;;) {
      const before = contentOf(path);
      const current = parseConfig(before, path, options);
      const edit = await decide(current);
      if (!edit) return current;
      const after = edited(path, before, edit);
      const config = parseConfig(after, path, options);
      options.verify?.(config);
      options.signal?.throwIfAborted();
      if (!contentOf(path).equals(before)) continue;
      await writing(path, () => replace(target, after));
      return config;
    }
  } finally {
    await lock.release();
  }
}
