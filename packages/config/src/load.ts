import { homedir } from "node:os";
import { dirname, isAbsolute, join, resolve } from "node:path";
import { isWildcard } from "./directories.js";
import { MIRROR_KEYS, readEntry } from "./entry.js";
import { Place } from "./mistake.js";
import { readToml } from "./text.js";
import { DEFAULT_BRANCH, type Config, type MirrorConfig } from "./types.js";
import { duration, expandHome, logins, table, type Reader } from "./values.js";

const DEFAULT_INTERVAL_MS = 10 * 60_000;

const entries: Reader<unknown[]> = (value, place) => {
  if (Array.isArray(value)) return value as unknown[];
  throw place.mistake(
    "It must be a list of tables.",
    "Begin each mirror with [[mirror]], in double brackets.",
  );
};

const top = table(
  { interval: duration, me: logins, maintainers: logins, mirror: entries },
  new Map(MIRROR_KEYS.map((key) => [key, "It belongs to one mirror: put it below a line [[mirror]]."])),
);

/** Two entries must not write to one place. A project may have an entry of its own right below a wildcard. */
function checkOverlaps(mirrors: MirrorConfig[], file: Place): void {
  const dirs = new Map(mirrors.map(({ dir }, index) => [dir, index]));
  const branches = new Map<string, number>();
  for (const [index, { dir, project, publish }] of mirrors.entries()) {
    const place = file.mirror(index);
    for (let path = dir; path !== dirname(path); path = dirname(path)) {
      const other = dirs.get(path) ?? index;
      const overrides =
        path === dirname(dir) && isWildcard(mirrors[other]?.project ?? "") && !isWildcard(project);
      if (other === index || overrides) continue;
      const problem = `It ${path === dir ? "is also" : "lies inside"} the directory of mirror ${other + 1}.`;
      throw place.key("dir").mistake(problem, "Give each mirror a directory of its own.");
    }
    if (publish?.remote === undefined) continue;
    const target = `${publish.remote} ${publish.branch ?? DEFAULT_BRANCH}`;
    const other = branches.get(target);
    if (other !== undefined) {
      const problem = `Mirror ${other + 1} has the same remote and branch.`;
      throw place.key("publish").mistake(problem, "Give each mirror a remote or a branch of its own.");
    }
    branches.set(target, index);
  }
}

/** `forge-sync/config.toml` in the XDG configuration directory. */
export function defaultConfigPath(): string {
  const { XDG_CONFIG_HOME: base = "" } = process.env;
  return join(isAbsolute(base) ? base : join(homedir(), ".config"), "forge-sync", "config.toml");
}

/** Reads and checks a configuration file. It throws `ERR_NO_CONFIG` or `ERR_BAD_CONFIG`. */
export function loadConfig(file: string = defaultConfigPath()): Config {
  const path = resolve(expandHome(file));
  const place = new Place(path);
  const {
    interval = DEFAULT_INTERVAL_MS,
    me = [],
    maintainers = [],
    mirror = [],
  } = top(readToml(path), place);
  const mirrors = mirror.map((entry, index) => readEntry(entry, place.mirror(index), { me, maintainers }));
  checkOverlaps(mirrors, place);
  return { path, interval, me, maintainers, mirrors };
}
