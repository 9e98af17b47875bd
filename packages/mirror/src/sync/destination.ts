import { existsSync, readdirSync } from "node:fs";
import { join } from "node:path";
import {
  codeOf,
  EXTRA_GAPS,
  findManifest,
  INDEX_FILE,
  isWrittenByRustTool,
  messageOf,
  MirrorError,
  optionalFiles,
  requiredFiles,
  shellWord,
  unlessMissing,
  WARNING_FILE,
  type Layout,
  type Manifest,
} from "@x/format";
import type { Forge } from "../forge.js";
import { modesOf } from "../store/permissions.js";
import { checkpointPath, CHECKPOINTS } from "./checkpoint.js";
import { isSameProject, otherProject } from "./identity.js";

/** The manifest of a mirror that holds something. After a first run that fetched nothing, the directory is still free for any project. */
export function findUsedManifest(dir: string): Manifest | undefined {
  const manifest = findManifest(dir);
  if (!manifest) return undefined;
  const untouched = !isWrittenByRustTool(manifest) && !manifest.project && manifest.last_complete_at === null;
  return untouched && !existsSync(join(dir, INDEX_FILE)) ? undefined : manifest;
}

export function namesSameProject(manifest: Manifest, forge: Forge): boolean {
  return (
    manifest.provider === forge.normaliser.layout.provider &&
    manifest.identity.toLowerCase() === forge.identity.toLowerCase() &&
    (manifest.api_url ?? forge.apiUrl) === forge.apiUrl
  );
}

function refuseUnrelatedFiles(dir: string, layout: Layout): void {
  const own = [
    ...requiredFiles(layout),
    ...layout.personalFiles,
    ...optionalFiles(layout),
    ...Object.values(EXTRA_GAPS),
    ...layout.kinds.map(({ directory }) => directory),
    ...CHECKPOINTS.map((name) => checkpointPath(layout, name)),
    WARNING_FILE,
    "lost+found",
  ];
  const stranger = unlessMissing(() => readdirSync(dir))?.find(
    (name) => !name.startsWith(".") && !own.includes(name),
  );
  if (stranger === undefined) return;
  throw new MirrorError(
    "ERR_UNSAFE_DESTINATION",
    `${dir} is no mirror and holds other files, such as "${stranger}".`,
    {
      hint: `Choose a new or empty directory, such as ${join(dir, "mirror")}.`,
    },
  );
}

/** The mirror is of another server than the default one, and no address was given. */
export class OtherServerError extends MirrorError {
  /** The address that the mirror was fetched from. */
  readonly apiUrl: string;

  constructor(dir: string, recorded: string, assumed: string) {
    super(
      "ERR_OTHER_PROJECT",
      `${dir} mirrors a project on ${recorded}, not on ${assumed}. No request was made.`,
      {
        hint: `Add: --api-url ${shellWord(recorded)}`,
      },
    );
    this.apiUrl = recorded;
  }
}

/** Forgetting the address must not send a company's token, or a private name, to the default server. */
export function refuseAssumedServer(
  dir: string,
  { api_url: recorded, identity }: Manifest,
  forge: Forge,
): void {
  if (!forge.apiUrlAssumed || recorded === undefined || recorded === forge.apiUrl) return;
  // Where the host is part of the name, typing another host is a choice and no oversight.
  const hostIn = (name: string): string => name.split("/")[0]?.toLowerCase() ?? "";
  const typedHost = hostIn(forge.identity);
  if (typedHost === new URL(forge.apiUrl).host && typedHost !== hostIn(identity)) return;
  throw new OtherServerError(dir, recorded, forge.apiUrl);
}

/** Asks the forge whether a mirror under another name or address is of the same project. It stores nothing. */
async function confirmRename(
  dir: string,
  manifest: Manifest,
  forge: Forge,
  signal: AbortSignal,
): Promise<void> {
  const moved = (manifest.api_url ?? forge.apiUrl) !== forge.apiUrl;
  const [from, to] = moved ? [` on ${manifest.api_url ?? ""}`, ` on ${forge.apiUrl}`] : ["", ""];
  const refusal = `${dir} mirrors ${manifest.provider} ${manifest.identity}${from}, not ${forge.normaliser.provider} ${forge.identity}${to}.`;
  if (manifest.provider !== forge.normaliser.layout.provider) throw otherProject(refusal);
  refuseAssumedServer(dir, manifest, forge);
  const connection = forge.connect({ signal, cache: { get: () => undefined, set: () => undefined } });
  try {
    if (await isSameProject(dir, manifest, forge, connection, await connection.project())) return;
  } catch (error) {
    if (signal.aborted || codeOf(error) === "ERR_RATE_LIMITED") throw error;
    throw otherProject(`${refusal} It could not be confirmed as a new name: ${messageOf(error)}`, error);
  }
  throw otherProject(refusal);
}

/** Refuses a directory that must not be written to, without changing it. Gives the manifest that it accepted. */
export async function checkDestination(
  dir: string,
  forge: Forge,
  signal: AbortSignal,
): Promise<Manifest | undefined> {
  let manifest;
  try {
    manifest = findUsedManifest(dir);
  } catch (error) {
    if (!(error instanceof MirrorError) || error.code === "ERR_NEWER_SCHEMA") throw error;
    throw new MirrorError("ERR_UNSAFE_DESTINATION", error.message, { hint: error.hint });
  }
  if (!manifest) refuseUnrelatedFiles(dir, forge.normaliser.layout);
  modesOf(dir);
  if (manifest && !namesSameProject(manifest, forge)) await confirmRename(dir, manifest, forge, signal);
  return manifest;
}
