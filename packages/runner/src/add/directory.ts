// Chooses a new entry's directory, and makes sure that a sync will take it.
import { accessSync, chmodSync, constants, existsSync, readdirSync, statSync } from "node:fs";
import { dirname, join, resolve, sep } from "node:path";
import { dataDirectory, expandHome, isWildcard, manifestIn, manifestsOf, ownerOf } from "@x/config";
import type { Config, MirrorConfig } from "@x/config";
import { checkPath, messageOf, withoutLinks } from "@x/format";
import { ROOT_MODES } from "@x/mirror";
import { RunnerError } from "../errors.js";
import { projectOf } from "../schedule/wildcard.js";

/** A mirror's path may go through no link below the home directory, so any such link is resolved here. */
export function realDirectory(given: string, cwd: string): string {
  if (given === "") throw new RunnerError("ERR_BAD_ARGUMENT", "The directory's name is empty.");
  const path = resolve(cwd, expandHome(given));
  try {
    checkPath(path);
    return path;
  } catch {
    return withoutLinks(path);
  }
}

export function isEmptyDirectory(dir: string): boolean {
  return existsSync(dir) && statSync(dir).isDirectory() && readdirSync(dir).length === 0;
}

/** `HOST/OWNER/NAME` in the data directory, or with a number after it if that is another project's. */
export function defaultDirectory(
  { host, project, id }: { host: string; project: string; id?: number },
  { mirrors }: Config,
): string {
  const parts = [host.replace(/[^\w.-]/g, "_"), ...project.split("/").filter((part) => part !== "*")];
  const usual = realDirectory(join(dataDirectory(), ...parts), "/");
  function isFree(dir: string): boolean {
    if (mirrors.some((entry) => entry.dir === dir)) return false;
    const manifest = manifestIn(dir);
    if (isWildcard(project)) return manifest === undefined;
    if (mirrors.some((entry) => entry.dir.startsWith(dir + sep))) return false;
    // A mirror that `remove` left behind is taken up again.
    return manifest ? (manifest.project?.id ?? id) === id : !existsSync(dir) || isEmptyDirectory(dir);
  }
  let dir = usual;
  for (let number = 2; !isFree(dir); number++) dir = `${usual}-${number}`;
  return dir;
}

/** A mirror's directory says where its token belongs, so another address is refused before any token is sent. */
export function refuseMirrorOfOtherServer(dir: string, apiUrl: string): void {
  const manifest = manifestIn(dir);
  const recorded = manifest?.project && URL.parse(manifest.api_url ?? "");
  if (!recorded || recorded.hostname === new URL(apiUrl).hostname) return;
  throw new RunnerError(
    "ERR_BAD_ARGUMENT",
    `${dir} mirrors a project on ${recorded.host}, not on ${new URL(apiUrl).host}. No token was sent.`,
    { hint: "Give its address there, or another --dir. If the server has moved, give --api-url too." },
  );
}

/** A wildcard takes every mirror in its directory for its own, and would mark another owner's as failed. */
export function refuseMirrorsOfOthers(wildcard: MirrorConfig, { mirrors }: Config): void {
  const owner = ownerOf(wildcard.project);
  for (const [dir, { provider, identity }] of manifestsOf(wildcard, mirrors)) {
    const isOwn = projectOf(wildcard, identity).toLowerCase().startsWith(`${owner.toLowerCase()}/`);
    if (isOwn && provider === wildcard.provider) continue;
    throw new RunnerError(
      "ERR_BAD_ARGUMENT",
      `${dir} mirrors ${provider} ${identity}, which is not among ${wildcard.project}.`,
      {
        hint: `Give the owner's projects a directory of their own, such as ${join(wildcard.dir, owner)}.`,
      },
    );
  }
}

export function requireWritable(dir: string): void {
  let nearest = dir;
  while (!existsSync(nearest)) nearest = dirname(nearest);
  try {
    if (!statSync(nearest).isDirectory()) throw new Error(`${nearest} is not a directory.`);
    accessSync(nearest, constants.W_OK);
  } catch (cause) {
    throw new RunnerError("ERR_BAD_ARGUMENT", `A mirror cannot be made in ${dir}: ${messageOf(cause)}`, {
      hint: "Choose another place with --dir.",
      cause,
    });
  }
}

/** `mkdir` makes a directory that others can read, which no sync takes. Gives whether it had to be changed. */
export function closeToOthers(dir: string): boolean {
  const { mode } = statSync(dir);
  if (ROOT_MODES.includes(mode & 0o777)) return false;
  chmodSync(dir, 0o700);
  return true;
}
