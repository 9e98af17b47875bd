// An entry that forgets `api_url` must not send a company's token, or its private names, to the default server.
import { isWildcard, ownerOf, type MirrorConfig } from "@x/config";
import { OtherServerError, refuseAssumedServer, type Account, type Manifest } from "@x/mirror";
import { RunnerError } from "../errors.js";

function addApiUrl(url: string): string {
  return `Add to its entry: api_url = ${JSON.stringify(url)}`;
}

/** `@x/mirror` suggests a flag. In the configuration, the fix is a key. */
export function withEntryHint(error: unknown): unknown {
  if (!(error instanceof OtherServerError)) return error;
  return Object.assign(error, { hint: addApiUrl(error.apiUrl) });
}

/** Another entry that uses the same token for a server of its own. No token is valid on two servers. */
function otherServerOfToken(entry: MirrorConfig, entries: readonly MirrorConfig[]): MirrorConfig | undefined {
  const tokenOf = ({ provider, host, tokenEnv, tokenCommand }: MirrorConfig): string =>
    JSON.stringify([provider, host?.toLowerCase(), tokenEnv && process.env[tokenEnv], tokenCommand]);
  if (entry.apiUrl !== undefined || (entry.tokenEnv ?? entry.tokenCommand) === undefined) return undefined;
  return entries.find((other) => other.apiUrl !== undefined && tokenOf(other) === tokenOf(entry));
}

/**
 * Throws if the entry's mirrors, given by directory, were fetched from another server than the one assumed.
 * While it has none, the other entries with its token tell which server was meant.
 */
export function refuseForgottenServer(
  entry: MirrorConfig,
  account: Account,
  manifests: ReadonlyMap<string, Manifest>,
  entries: readonly MirrorConfig[],
): void {
  // Only the address of this project is used, so for a wildcard any name will do.
  const name = isWildcard(entry.project) ? `${ownerOf(entry.project)}/any` : entry.project;
  const forge = account.project(name, entry);
  for (const [dir, manifest] of manifests) refuseAssumedServer(dir, manifest, forge);
  const meant = manifests.size === 0 ? otherServerOfToken(entry, entries)?.apiUrl : undefined;
  if (meant === undefined || new URL(meant).hostname === new URL(forge.apiUrl).hostname) return;
  throw new RunnerError(
    "ERR_BAD_ARGUMENT",
    `Its token would go to ${forge.apiUrl}, but another entry uses that token for ${meant}. No request was made.`,
    { hint: addApiUrl(meant) },
  );
}
