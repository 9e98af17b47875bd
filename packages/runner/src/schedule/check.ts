import { existsSync } from "node:fs";
import { join } from "node:path";
import { checkOwner, checkRepository } from "@x/forge-github";
import { checkGroup, checkHost, checkProject } from "@x/forge-gitlab";
import { checkApiUrl, tokenFromEnvironment } from "@x/forge-http";
import { ArgumentError, checkPath, MANIFEST_FILE } from "@x/mirror";
import { isWildcard } from "@x/config";
import { Place } from "@x/config";
import type { Config, MirrorConfig } from "@x/config";
import { failureOf } from "../outcome.js";
import { checkBranch, checkRemote } from "@x/publish";

/** The commands' own checks suggest arguments. Here a suggestion is for a key. */
function hintFor(key: string, error: unknown): string | undefined {
  if (!(error instanceof ArgumentError)) return failureOf(error).hint ?? undefined;
  const [meant = "", , apiUrl] = error.corrected;
  return `Write: ${key} = ${JSON.stringify(meant)}${apiUrl ? ` and api_url = "${apiUrl}"` : ""}`;
}

function checkEntry(mirror: MirrorConfig, place: Place): void {
  const { provider, project, dir, publish } = mirror;
  function check(key: string, value: string | undefined, test: (value: string) => unknown): void {
    try {
      if (value !== undefined) test(value);
    } catch (error) {
      throw place.key(key).mistake(failureOf(error).message, hintFor(key, error));
    }
  }
  const [checkOne, checkMany] =
    provider === "github" ? [checkRepository, checkOwner] : [checkProject, checkGroup];
  if (isWildcard(project)) check(provider, project.slice(0, -2), checkMany);
  else check(provider, project, checkOne);
  // A default would send a company's token to gitlab.com when the key is forgotten.
  if (provider === "gitlab" && mirror.host === undefined)
    throw place.key("host").mistake("It is missing.", 'Add the server, such as: host = "gitlab.com"');
  check("host", mirror.host, checkHost);
  check("dir", dir, checkPath);
  check("api_url", mirror.apiUrl, checkApiUrl);
  check("token_env", mirror.tokenEnv, tokenFromEnvironment);
  check("publish.remote", publish?.remote, checkRemote);
  check("publish.branch", publish?.branch, checkBranch);
  if (isWildcard(project) && existsSync(join(dir, MANIFEST_FILE))) {
    throw place
      .key("dir")
      .mistake(
        "It is itself a mirror, but a wildcard needs a directory to put mirrors in.",
        "Choose another.",
      );
  }
}

/** Finds the mistakes that take the forges' rules or the environment to see. It makes no request. */
export function checkConfig({ path, mirrors }: Config): void {
  const file = new Place(path);
  if (mirrors.length === 0)
    throw file.mistake(
      "It lists no mirror.",
      'Add the lines [[mirror]], github = "OWNER/REPOSITORY" and dir = "~/mirrors/NAME".',
    );
  for (const [index, mirror] of mirrors.entries()) checkEntry(mirror, file.mirror(index));
}
