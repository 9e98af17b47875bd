import { existsSync, realpathSync } from "node:fs";
import { join } from "node:path";
import {
  BriefingError,
  locate,
  openMirror,
  removeOrphanCaches,
  withRememberedMe,
  type Briefing,
  type Mirror,
  type People,
} from "@x/briefing";
import { codeOf, MANIFEST_FILE, messageOf } from "@x/format";
import type { Config } from "@x/config";
import { FORGES, NORMALISERS } from "../../forges.js";
import { warn } from "./output.js";

export interface SourceFlags {
  config?: string;
  dir?: string[];
  json?: boolean;
  me?: string[];
}

export interface Sources {
  mirrors: Mirror[];
  unreadable: Briefing["unreadable"];
}

export function isMirror(dir: string): boolean {
  return existsSync(join(dir, MANIFEST_FILE));
}

type Entry = People & { dir: string };

function noMirrors(message: string): BriefingError {
  const hint = "Give a mirror's directory, or list your mirrors in the configuration file and sync them.";
  return new BriefingError("ERR_BAD_ARGUMENT", message, hint);
}

/** Gives undefined if the default file cannot be used and is not `required`. */
async function readConfig(
  path: string | undefined,
  required: boolean,
): Promise<(Config & { entries: Entry[] }) | undefined> {
  const { loadConfig, mirrorDirectories } = await import("@x/config");
  try {
    const config = loadConfig(path, { forges: FORGES });
    return { ...config, entries: mirrorDirectories(config) };
  } catch (error) {
    const isAbsent = codeOf(error) === "ERR_NO_CONFIG";
    if (path !== undefined || (required && !isAbsent)) throw error;
    if (required) throw noMirrors(messageOf(error));
    if (!isAbsent) warn(`The configuration was not used: ${messageOf(error)}`);
    return undefined;
  }
}

function once(mirrors: Mirror[]): Mirror[] {
  return [...new Map(mirrors.map((mirror) => [mirror.dir, mirror])).values()];
}

/** Opens mirrors with their settings: the given directories, or else the configured ones. Of those, one that cannot be read stops no other. */
export async function openSources(given: string[], flags: SourceFlags): Promise<Sources> {
  const dirs = [...given, ...(flags.dir ?? [])];
  // This comes first, because the command may be about to fail for the very mirror that was removed.
  removeOrphanCaches({
    onCacheError: (error) => warn(`An old cache could not be deleted: ${messageOf(error)}`),
  });
  const config = await readConfig(flags.config, dirs.length === 0);
  const open = (dir: string, people: People | undefined): Mirror =>
    withRememberedMe(openMirror(dir, NORMALISERS, { ...people, me: flags.me ?? people?.me }));
  if (!config || dirs.length > 0) {
    const real = (dir: string): string => (existsSync(dir) ? realpathSync(dir) : dir);
    const peopleOf = (dir: string): People | undefined =>
      config?.entries.find((entry) => real(entry.dir) === real(dir)) ?? config;
    return { mirrors: once(dirs.map((dir) => open(dir, peopleOf(dir)))), unreadable: [] };
  }
  if (config.entries.length === 0) throw noMirrors(`${config.path} names no mirror that is on disk.`);
  const unreadable: Sources["unreadable"] = [];
  const mirrors = config.entries.flatMap((entry) => {
    try {
      return open(entry.dir, entry);
    } catch (error) {
      unreadable.push({ dir: entry.dir, problem: messageOf(error) });
      return [];
    }
  });
  if (mirrors.length === 0) throw noMirrors(unreadable.map(({ problem }) => problem).join(" "));
  return { mirrors: once(mirrors), unreadable };
}

/** For the arguments `[dir] <item>`. */
export async function openItem(
  first: string,
  second: string | undefined,
  flags: SourceFlags,
): Promise<{ mirror: Mirror; reference: string }> {
  if (second === undefined && !/^\d+$/.test(first) && isMirror(first)) {
    throw new BriefingError(
      "ERR_BAD_ARGUMENT",
      "The item's number is missing.",
      "Give it as 12, or in quotes as '!12' for a merge request. A shell drops #12 as a comment.",
    );
  }
  const { mirrors } = await openSources(second === undefined ? [] : [first], flags);
  return locate(mirrors, second ?? first);
}
