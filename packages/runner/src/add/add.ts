// From an address to an entry of the configuration. Nothing is written until every check has passed.
import { statSync } from "node:fs";
import { resolve } from "node:path";
import { isWildcard, withTilde, type Config, type MirrorConfig } from "@x/config";
import { editConfig, loadConfigToEdit, ownKeysOf, type Edit, type Keys } from "@x/config/edit";
import { checkApiUrl } from "@x/forge-http";
import { checkDestination, unlessMissing, type Access, type ForgeProvider } from "@x/mirror";
import { RunnerError } from "../errors.js";
import { checkConfig } from "../schedule/check.js";
import { expandWildcard } from "../schedule/wildcard.js";
import { knownServer, loadSetups, type KnownForge, type ProbeOptions } from "../servers/probe.js";
import { parseAddress, type Address } from "./address.js";
import { hostBehindAlias, remoteOf } from "./clone.js";
import {
  configuredIn,
  isSameProject,
  wildcardsOver,
  wildcardThatTakes,
  type Configured,
} from "./configured.js";
import {
  closeToOthers,
  defaultDirectory,
  isEmptyDirectory,
  realDirectory,
  refuseMirrorOfOtherServer,
  refuseMirrorsOfOthers,
  requireWritable,
} from "./directory.js";
import { isAddressOf, locate, type Location } from "./locate.js";
import { offerLogin, refuseTokenOfOtherServer, type LoginOptions } from "./login.js";
import {
  changedKeys,
  checkedSettings,
  hasAll,
  hasLogin,
  overlay,
  settingsFor,
  withServer,
  type Chosen,
} from "./settings.js";

export interface AddOptions extends LoginOptions, ProbeOptions {
  forges: readonly ForgeProvider[];
  /** The configuration file. Default: the usual one. It is made if need be. */
  config?: string;
  /** It may be relative. Default: below the XDG data directory. */
  dir?: string;
  /** The entry's settings, in camel case, such as `tokenEnv` or `everything`. */
  settings?: Chosen;
  /** Where a clone and relative paths are looked for. Default: the process's. */
  cwd?: string;
}

export interface Added {
  /** As it is now. */
  config: Config;
  /** The project's own entry, or the wildcard that keeps it already. */
  entry: MirrorConfig;
  /** What the address stands for: the entry itself, or one of the wildcard's mirrors. */
  mirror: MirrorConfig;
  change: "added" | "changed" | "none";
  /** The keys that were written or taken out. */
  keys: string[];
}

/** What is to be in the configuration, now that the forge has been asked. */
interface Wanted {
  location: Location;
  access: Access;
  /** What the user chose in this call, and all that the entry is to have. */
  chosen: Chosen;
  settings: Chosen;
  dir: string | undefined;
}

async function addressOf(
  given: string | undefined,
  forges: readonly KnownForge[],
  { cwd = process.cwd(), signal, onNote }: AddOptions,
): Promise<Address> {
  const path = resolve(cwd, given ?? ".");
  const isClone = /^[./]/.test(given ?? ".") && unlessMissing(() => statSync(path))?.isDirectory();
  const remote = isClone ? await remoteOf(path, signal) : undefined;
  if (remote) onNote?.(`Using the remote ${remote.name}.`);
  const address = parseAddress(remote?.url ?? given ?? "");
  if (address.scheme !== "ssh" || !address.host || knownServer(address.host, forges)) return address;
  // A name with dots is kept unless it leads to a known server: ssh may map it to an inner address with no web pages.
  const host = await hostBehindAlias(address.host, signal);
  return knownServer(host, forges) || !/\.|^localhost$/.test(address.host) ? { ...address, host } : address;
}

/** A project may have several entries, and then `dir` chooses among them. */
function choose(matches: readonly Configured[], dir: string | undefined): Configured | undefined {
  const [first] = matches;
  const match = matches.find(({ mirror }) => dir === undefined || mirror.dir === dir);
  if (match || !first || first.mirror !== first.entry) return match;
  throw new RunnerError(
    "ERR_BAD_ARGUMENT",
    `${first.entry.project} is mirrored in ${first.entry.dir} already.`,
    {
      hint: 'Leave out --dir. To move it, move the directory and change "dir" in the configuration.',
    },
  );
}

/** An entry's `me` replaces the one at the top of the file, so it has to repeat that. */
function meKey({ me: learned }: Access, current: readonly string[]): Keys {
  const known = new Set(current.map((name) => name.toLowerCase()));
  const more = learned.filter((name) => !known.has(name.toLowerCase()));
  return more.length === 0 ? {} : { me: [...current, ...more] };
}

async function requireUsable(
  dir: string,
  { location, access, settings }: Wanted,
  options: AddOptions,
): Promise<void> {
  requireWritable(dir);
  if (isWildcard(access.project) || isEmptyDirectory(dir)) return;
  const { signal = new AbortController().signal, transport } = options;
  const account = await location.forge.provider.connect(settings, { signal, transport });
  await checkDestination(dir, account.project(access.project, settings), signal);
}

/** `member` is the wildcard's mirror that the address stands for, if any. */
interface Plan {
  edit: Edit | undefined;
  dir: string;
  member?: MirrorConfig;
}

async function planEdit(
  config: Config,
  forges: readonly KnownForge[],
  wanted: Wanted,
  options: AddOptions,
): Promise<Plan> {
  const { location, access, chosen } = wanted;
  const { provider } = location.forge;
  const matches = configuredIn(config, forges).filter((each) => isSameProject(each, location, access));
  const { entry, mirror } = choose(matches, wanted.dir) ?? {};
  const member = mirror === entry ? undefined : mirror;
  const settings = entry ? withServer(overlay(entry, chosen, provider), location) : wanted.settings;
  if (entry) {
    if (hasAll(entry, chosen, location)) return { edit: undefined, dir: entry.dir, member };
    const changed = changedKeys(entry, settings, provider);
    const keys = { ...changed, ...(hasLogin(chosen, provider) && meKey(access, entry.me)) };
    if (!member)
      return { edit: { action: "change", index: config.mirrors.indexOf(entry), keys }, dir: entry.dir };
  }
  const dir = wanted.dir ?? member?.dir ?? defaultDirectory({ ...access, host: location.host }, config);
  await requireUsable(dir, { ...wanted, settings }, options);
  const keys = {
    [provider.name]: access.project,
    host: settings.host,
    dir: withTilde(dir),
    ...changedKeys(undefined, settings, provider),
    // Asking for one more option must not end a mirror's backup, or its alarm.
    ...(member && ownKeysOf(member, config)),
    ...meKey(access, (member ?? config).me),
  };
  return { edit: { action: "add", keys }, dir, member };
}

async function write(forges: readonly KnownForge[], wanted: Wanted, options: AddOptions): Promise<Added> {
  const { location, access } = wanted;
  let plan: Plan | undefined;
  const entryIn = ({ mirrors }: Config): MirrorConfig =>
    mirrors.find(({ dir }) => dir === plan?.dir) as MirrorConfig;
  function verify(next: Config): void {
    const entry = entryIn(next);
    checkConfig(next, options.forges, [entry]);
    if (plan?.edit?.action === "add" && isWildcard(entry.project)) refuseMirrorsOfOthers(entry, next);
  }
  const config = await editConfig(
    options.config,
    async (current) => (plan = await planEdit(current, forges, wanted, options)).edit,
    { ...options, verify },
  );
  const entry = entryIn(config);
  const { edit, member } = plan ?? {};
  if (!edit || edit.action === "remove")
    return { config, entry, mirror: member ?? entry, change: "none", keys: [] };
  const written = { config, entry, mirror: entry, keys: Object.keys(edit.keys) };
  if (edit.action === "change") return { ...written, change: "changed" };
  if (!isWildcard(entry.project) && isEmptyDirectory(entry.dir) && closeToOthers(entry.dir))
    options.onNote?.(`Only you can read ${entry.dir} now, since a mirror can hold private data.`);
  for (const wildcard of wildcardsOver(location, access.project, configuredIn(config, forges))) {
    const settings = member ? "It starts with the same settings." : "It has none of that entry's settings.";
    const unpublished =
      wildcard.publish && !entry.publish ? " It is not published until you give it a publish key." : "";
    options.onNote?.(
      `With an entry of its own, it is no longer part of ${wildcard.project}. ${settings}${unpublished}`,
    );
  }
  return { ...written, change: "added" };
}

/**
 * Puts the project or owner at an address into the configuration, or gives its entry the settings that it lacks.
 * Without an address, it takes the remote of the clone around `cwd`. It syncs nothing.
 */
export async function addMirror(given: string | undefined, options: AddOptions): Promise<Added> {
  const { cwd = process.cwd(), transport, signal } = options;
  let chosen = checkedSettings(options.settings ?? {}, options.forges, cwd);
  const dir = options.dir === undefined ? undefined : realDirectory(options.dir, cwd);
  const config = loadConfigToEdit(options.config, options);
  const forges = await loadSetups(options.forges);
  const address = await addressOf(given, forges, options);

  const configured = configuredIn(config, forges);
  const isMeant = ({ location }: Configured): boolean =>
    isAddressOf(address, location) && checkApiUrl(chosen.apiUrl ?? location.apiUrl) === location.apiUrl;
  const known = choose(configured.filter(isMeant), dir);
  const location = known?.location ?? (await locate(address, forges, chosen, options));
  const { provider, setup } = location.forge;
  chosen = settingsFor(chosen, location, options.forges);
  if (dir !== undefined && !known && chosen.apiUrl === undefined)
    refuseMirrorOfOtherServer(dir, location.apiUrl);

  if (known && hasAll(known.entry, chosen, location))
    return { config, entry: known.entry, mirror: known.mirror, change: "none", keys: [] };
  // A project that is new to a wildcard gets no entry, which would keep it out of that wildcard's backup.
  const over = known || dir ? undefined : wildcardThatTakes(location, location.projects[0], configured);
  const wildcard = over && hasAll(over, chosen, location) ? over : undefined;

  let settings = withServer(overlay(known?.entry ?? wildcard, chosen, provider), location);
  if (!known && !wildcard && !hasLogin(settings, provider)) {
    const borrowed = await offerLogin(settings, location, options);
    chosen = { ...chosen, ...borrowed };
    settings = { ...settings, ...borrowed };
  }
  refuseTokenOfOtherServer(settings, location, configured);
  const access = await setup.checkAccess(location.projects, settings, { transport, signal });
  // The address may have led to a subgroup, or to a project that has moved to another owner.
  if (wildcard && wildcard === wildcardThatTakes(location, access.project, configured)) {
    const isNew = !configured.some((each) => isSameProject(each, location, access));
    const listed = { id: access.id ?? 0, name: access.project, fork: false, archived: false };
    const [mirror] = expandWildcard(wildcard, [listed], config.mirrors);
    if (isNew && mirror) return { config, entry: wildcard, mirror, change: "none", keys: [] };
  }
  for (const note of access.notes) options.onNote?.(note);
  return write(forges, { location, access, chosen, settings, dir }, options);
}
