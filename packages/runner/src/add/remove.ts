// Takes an entry out of the configuration. The mirror's files are never touched.
import { basename } from "node:path";
import { loadConfig, type Config, type MirrorConfig } from "@x/config";
import { editConfig } from "@x/config/edit";
import { shellWord, withoutLinks, type ForgeProvider } from "@x/mirror";
import { RunnerError } from "../errors.js";
import { memberOf, pathBelowOwner } from "../schedule/wildcard.js";
import { loadSetups, type KnownForge } from "../servers/probe.js";
import { parseAddress } from "./address.js";
import { configuredIn, isWildcardOver, wildcardsOver, type Configured } from "./configured.js";
import { realDirectory } from "./directory.js";
import { isAddressOf, type Location } from "./locate.js";

export interface RemoveOptions {
  forges: readonly ForgeProvider[];
  /** The configuration file. Default: the usual one. */
  config?: string;
  /** Where a relative directory is looked for. Default: the process's. */
  cwd?: string;
  signal?: AbortSignal;
}

export interface Removed {
  /** As it is now. */
  config: Config;
  entry: MirrorConfig;
  /** The wildcard that takes the project from now on, if any. */
  wildcard: MirrorConfig | undefined;
}

/** An entry with a mistake in its address has no location, but it can still be removed. */
type Candidate = Omit<Configured, "location"> & { location?: Location };

function isAt(name: string, { location }: Candidate): boolean {
  try {
    return location !== undefined && isAddressOf(parseAddress(name), location);
  } catch {
    return false;
  }
}

/** The surest way of naming comes first, so that a short name never hides a full one. */
function matching(name: string, all: readonly Candidate[], cwd: string): Candidate[] {
  const [lower, dir] = [name.toLowerCase(), withoutLinks(realDirectory(name, cwd))];
  const ways: ((each: Candidate) => boolean)[] = [
    ({ mirror }) => mirror.project.toLowerCase() === lower,
    ({ mirror }) => withoutLinks(mirror.dir) === dir,
    (each) => isAt(name, each),
    ({ mirror }) => `/${mirror.project.toLowerCase().replace(/\/\*$/, "")}`.endsWith(`/${lower}`),
  ];
  const matches = ways.map((way) => all.filter(way)).find((found) => found.length > 0) ?? [];
  const entries = matches.filter(({ entry, mirror }) => entry === mirror);
  return entries.length > 0 ? entries : matches;
}

function excludeHint(wildcard: MirrorConfig, project: string): string {
  return `add "${pathBelowOwner(wildcard, project).join("/")}" to exclude in the entry for ${wildcard.project}`;
}

function findEntry(
  name: string,
  config: Config,
  forges: readonly KnownForge[],
  cwd: string,
): Omit<Removed, "config"> {
  const refuse = (message: string, hint: string): RunnerError =>
    new RunnerError("ERR_BAD_ARGUMENT", message, { hint });
  const all = configuredIn(config, forges);
  const mistaken = config.mirrors.filter((entry) => !all.some((each) => each.entry === entry));
  const matches = matching(name, [...all, ...mistaken.map((entry) => ({ entry, mirror: entry }))], cwd);
  const [match] = matches;
  if (!match) throw refuse(`${config.path} has no mirror of that name.`, '"forge-sync status" lists them.');
  if (matches.length > 1) {
    const dirs = matches.map(({ mirror }) => shellWord(mirror.dir)).join(" or ");
    throw refuse(`${matches.length} mirrors have that name.`, `Give its directory: ${dirs}`);
  }
  const { entry, mirror, location } = match;
  if (mirror !== entry)
    throw refuse(
      `${mirror.project} has no entry of its own.`,
      `To stop syncing it, ${excludeHint(entry, mirror.project)}.`,
    );
  const wildcards = location ? wildcardsOver(location, entry.project, all) : [];
  // Where either address has a mistake, the two may well be on one server.
  const doubtful = (location ? mistaken : config.mirrors).filter(
    (each) => each.provider === entry.provider && isWildcardOver(each, entry.project),
  );
  // An entry of its own is the way to keep a project from being published with the rest.
  const publishing = [...wildcards, ...doubtful].find((wildcard) => {
    const { publish } = memberOf(wildcard, entry.project, basename(entry.dir));
    // Keys that are not set are left out of the comparison.
    return publish?.remote !== undefined && JSON.stringify(publish) !== JSON.stringify(entry.publish);
  });
  if (publishing) {
    throw refuse(
      `Without its entry, ${entry.project} would be pushed to the remote of ${publishing.project}.`,
      `First ${excludeHint(publishing, entry.project)}. If it is to be pushed, delete its entry by hand.`,
    );
  }
  return { entry, wildcard: wildcards[0] };
}

/** `name` is a project as in the configuration, the end of that, a mirror's directory, or an address. */
export async function removeMirror(name: string, options: RemoveOptions): Promise<Removed> {
  const { cwd = process.cwd() } = options;
  if (name === "") throw new RunnerError("ERR_BAD_ARGUMENT", "The name is empty.");
  const forges = await loadSetups(options.forges);
  let found = findEntry(name, loadConfig(options.config, options), forges, cwd);
  const config = await editConfig(
    options.config,
    (current) => {
      found = findEntry(name, current, forges, cwd);
      return { action: "remove", index: current.mirrors.indexOf(found.entry) };
    },
    options,
  );
  return { ...found, config };
}
