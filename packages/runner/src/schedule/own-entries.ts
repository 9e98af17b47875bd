// A project with an entry of its own is never a wildcard's, since that entry may forbid what the wildcard publishes.
import { dirname } from "node:path";
import { isWildcard, manifestsOf, ownerOf, type MirrorConfig } from "@x/config";
import { checkApiUrl } from "@x/forge-http";
import { codeOf, type Account, type ForgeProvider, type OwnedProject } from "@x/mirror";

export interface WildcardListing {
  wildcard: MirrorConfig;
  forge: ForgeProvider;
  account: Account;
  projects: readonly OwnedProject[];
  /** All of the configuration's. */
  entries: readonly MirrorConfig[];
  signal?: AbortSignal;
}

export interface WithoutOwnEntries {
  projects: OwnedProject[];
  /** The entries that may be about one of `projects` under an earlier name, as the forge would not say. */
  unresolved: MirrorConfig[];
}

function isBelow(name: string, owner: string): boolean {
  return name.toLowerCase().startsWith(`${owner.toLowerCase()}/`);
}

function serverOf(entry: MirrorConfig, forge: ForgeProvider): string {
  return entry.host?.toLowerCase() ?? checkApiUrl(entry.apiUrl ?? forge.defaultApiUrl(entry));
}

/** The entries for single projects on the wildcard's server, and the wildcards for its subgroups. */
function narrowerEntries({ wildcard, forge, entries }: WildcardListing): MirrorConfig[] {
  const server = serverOf(wildcard, forge);
  return entries.filter((entry) => {
    const { provider, project, dir } = entry;
    if (provider !== wildcard.provider) return false;
    if (isWildcard(project) && !isBelow(ownerOf(project), ownerOf(wildcard.project))) return false;
    // The last two hold for an entry that forgot to name the server.
    return (
      serverOf(entry, forge) === server ||
      dirname(dir) === wildcard.dir ||
      [...manifestsOf(entry, entries).values()].some((manifest) => manifest.api_url === server)
    );
  });
}

/** The forge redirects from an earlier name. Gives undefined if the wildcard's login sees no such project. */
async function askForId(
  name: string,
  { account, wildcard, signal }: WildcardListing,
): Promise<number | undefined> {
  const connection = account.project(name, wildcard).connect({
    signal: signal ?? new AbortController().signal,
    cache: { get: () => undefined, set: () => undefined },
  });
  try {
    return (await connection.project()).id;
  } catch (error) {
    if (codeOf(error) === "ERR_NO_ACCESS") return undefined;
    throw error;
  }
}

/** The ids of the listed projects that one entry stands for, by name or from before a rename. */
async function idsOf(entry: MirrorConfig, listing: WildcardListing): Promise<number[]> {
  const { wildcard, projects, entries } = listing;
  const stored = [...manifestsOf(entry, entries).values()].flatMap(({ project }) => project?.id ?? []);
  if (isWildcard(entry.project)) {
    const below = projects.filter(({ name }) => isBelow(name, ownerOf(entry.project)));
    // With none, the subgroup may have been renamed.
    return below.length > 0 ? below.map(({ id }) => id) : stored;
  }
  const named = projects.filter(({ name }) => name.toLowerCase() === entry.project.toLowerCase());
  const known = [...named.map(({ id }) => id), ...stored];
  // A project of another owner is rarely one of these, so it is worth a request only to prevent a push.
  const worthAsking = isBelow(entry.project, ownerOf(wildcard.project)) || wildcard.publish?.remote;
  if (known.length > 0 || !worthAsking) return known;
  const id = await askForId(entry.project, listing);
  return id === undefined ? [] : [id];
}

export async function withoutOwnEntries(listing: WildcardListing): Promise<WithoutOwnEntries> {
  const unresolved: MirrorConfig[] = [];
  const found = await Promise.all(
    narrowerEntries(listing).map((entry) =>
      idsOf(entry, listing).catch((error: unknown) => {
        if (listing.signal?.aborted || codeOf(error) === "ERR_RATE_LIMITED") throw error;
        unresolved.push(entry);
        return [];
      }),
    ),
  );
  const taken = new Set(found.flat());
  return { projects: listing.projects.filter(({ id }) => !taken.has(id)), unresolved };
}
