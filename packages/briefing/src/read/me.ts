// The logins that the user has typed into the reader. They count wherever neither a flag nor the configuration names any.
import { rmSync } from "node:fs";
import { join } from "node:path";
import { loose, readIntactJson, splitIdentity } from "@x/format";
import { hash } from "../cache/directory.js";
import { replaceFile } from "../cache/replace.js";
import { loginKey, type Mirror } from "../source/mirror.js";
import { stateDirectory, type StateOptions } from "./state-paths.js";

/** The name of the server that a mirror is of. A login holds for all its projects. */
export function serverOf({ manifest }: Mirror): string {
  const host =
    splitIdentity(manifest.identity).host || URL.parse(manifest.api_url ?? "")?.host.replace(/^api\./, "");
  return host ?? manifest.provider;
}

function pathOf(mirror: Mirror, stateDir: string | undefined): string {
  return join(
    stateDirectory(stateDir),
    "me",
    `${hash(`${mirror.manifest.provider} ${serverOf(mirror)}`)}.json`,
  );
}

/** An empty list forgets them. */
export function rememberMe(mirror: Mirror, logins: readonly string[], { stateDir }: StateOptions = {}): void {
  const path = pathOf(mirror, stateDir);
  if (logins.length === 0) rmSync(path, { force: true });
  else replaceFile(path, `${JSON.stringify({ version: 1, me: logins })}\n`);
}

/** The mirror with the remembered logins, unless it was opened with some. */
export function withRememberedMe(mirror: Mirror, { stateDir }: StateOptions = {}): Mirror {
  if (mirror.me.length > 0 && !mirror.isMeRemembered) return mirror;
  const { me } = loose.record(readIntactJson(pathOf(mirror, stateDir)));
  const logins = Array.isArray(me) ? me.map(loose.text).filter(Boolean) : [];
  return { ...mirror, me: logins.map(loginKey), isMeRemembered: true };
}
