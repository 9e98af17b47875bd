import { statSync } from "node:fs";
import { dirname } from "node:path";
import type { ForgeProvider } from "@x/mirror/read";
import * as v from "valibot";
import { isWildcard } from "./directories.js";
import { toMirror } from "./entry.js";
import { ConfigError, mistakesIn } from "./errors.js";
import { configPath } from "./places.js";
import { fileSchema, HOOK_KEYS } from "./schema.js";
import { entryLines } from "./settings.js";
import { decode, parseToml, readConfigBytes } from "./text.js";
import type { Config, MirrorConfig } from "./types.js";

const DEFAULT_INTERVAL_MS = 10 * 60_000;

export interface LoadOptions {
  /** The forges that an entry may name. */
  forges: readonly ForgeProvider[];
}

function mistakeFor(file: string, issue: v.GenericIssue): ConfigError {
  const [problem = "", hint] = issue.message.split("\n");
  const keys = issue.path?.map(({ key }) => key) ?? [];
  const index = keys[0] === "mirror" ? (keys[1] as number | undefined) : undefined;
  const names = keys.slice(index === undefined ? 0 : 2).filter((key) => typeof key === "string");
  return mistakesIn(file, index)(names.join("."), problem, hint);
}

/** Two entries must not write to one directory. Only a wildcard's may hold others, which it then leaves alone. */
function checkOverlaps(mirrors: MirrorConfig[], file: string): void {
  const dirs = new Map(mirrors.map(({ dir }, index) => [dir, index]));
  for (const [index, { dir }] of mirrors.entries()) {
    for (let path = dir; path !== dirname(path); path = dirname(path)) {
      const other = dirs.get(path) ?? index;
      if (other === index || (path !== dir && isWildcard(mirrors[other]?.project ?? ""))) continue;
      const problem = `It ${path === dir ? "is also" : "lies inside"} the directory of mirror ${other + 1}.`;
      throw mistakesIn(file, index)("dir", problem, "Give each mirror a directory of its own.");
    }
  }
}

/** Checks the content of the file at `path`. */
export function parseConfig(bytes: Buffer, path: string, { forges }: LoadOptions): Config {
  const decoded = v.safeParse(fileSchema(forges), parseToml(bytes, path), { abortEarly: true });
  if (!decoded.success) throw mistakeFor(path, decoded.issues[0]);
  const { interval = DEFAULT_INTERVAL_MS, mirror: entries = [], ...rest } = decoded.output;
  const inherited = { me: [], maintainers: [], ...rest };
  const mirrors = entries.map((entry, index) =>
    toMirror({ ...inherited, ...entry }, forges, mistakesIn(path, index)),
  );
  checkOverlaps(mirrors, path);
  return { path, interval, ...inherited, mirrors };
}

/** Reads and checks a configuration file. It throws `ERR_NO_CONFIG` or `ERR_BAD_CONFIG`. */
export function loadConfig(file: string | undefined, options: LoadOptions): Config {
  const path = configPath(file);
  const bytes = readConfigBytes(path);
  if (bytes) return parseConfig(bytes, path, options);
  throw new ConfigError("ERR_NO_CONFIG", `There is no configuration file at ${path}.`, {
    hint: `Run "forge-sync add URL", create it with ${entryLines(options.forges)}, or give --config FILE.`,
  });
}

/** For a file that `loadConfig` refuses: no mirrors, but the `on_failure` at its top if that much can be read. */
export function salvageConfig(file: string | undefined): Config {
  const path = configPath(file);
  const empty = { path, interval: DEFAULT_INTERVAL_MS, me: [], maintainers: [], mirrors: [] };
  try {
    // A pipe has been used up, and a second read would wait for ever.
    if (!statSync(path).isFile()) return empty;
    const [top = ""] = decode(readConfigBytes(path) ?? Buffer.alloc(0)).split(/^[\t ]*\[+[\t ]*mirror/m, 1);
    const onFailure = v.parse(HOOK_KEYS.on_failure, parseToml(Buffer.from(top), path).on_failure);
    return { ...empty, onFailure };
  } catch {
    return empty;
  }
}
