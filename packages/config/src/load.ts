import { homedir } from "node:os";
import { dirname, isAbsolute, join, resolve } from "node:path";
import type { ForgeProvider } from "@x/mirror/read";
import * as v from "valibot";
import { isWildcard } from "./directories.js";
import { toMirror } from "./entry.js";
import { ConfigError, mistakesIn } from "./errors.js";
import { fileSchema } from "./schema.js";
import { entryLines } from "./settings.js";
import { readToml } from "./text.js";
import type { Config, MirrorConfig } from "./types.js";
import { expandHome } from "./values.js";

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

/** `forge-sync/config.toml` in the XDG configuration directory. */
export function defaultConfigPath(): string {
  const { XDG_CONFIG_HOME: base = "" } = process.env;
  return join(isAbsolute(base) ? base : join(homedir(), ".config"), "forge-sync", "config.toml");
}

/** Reads and checks a configuration file. It throws `ERR_NO_CONFIG` or `ERR_BAD_CONFIG`. */
export function loadConfig(file: string | undefined, { forges }: LoadOptions): Config {
  const path = resolve(expandHome(file ?? defaultConfigPath()));
  const toml = readToml(path);
  if (!toml) {
    throw new ConfigError("ERR_NO_CONFIG", `There is no configuration file at ${path}.`, {
      hint: `Create it with ${entryLines(forges)}, or give --config FILE.`,
    });
  }
  const decoded = v.safeParse(fileSchema(forges), toml, { abortEarly: true });
  if (!decoded.success) throw mistakeFor(path, decoded.issues[0]);
  const { interval = DEFAULT_INTERVAL_MS, mirror: entries = [], ...rest } = decoded.output;
  const reading = { me: [], maintainers: [], ...rest };
  const mirrors = entries.map((entry, index) =>
    toMirror({ ...reading, ...entry }, forges, mistakesIn(path, index)),
  );
  checkOverlaps(mirrors, path);
  return { path, interval, ...reading, mirrors };
}
