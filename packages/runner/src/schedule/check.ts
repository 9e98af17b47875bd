import { existsSync } from "node:fs";
import { join } from "node:path";
import {
  entryLines,
  isWildcard,
  manifestsOf,
  mistakesIn,
  ownerOf,
  reservedNames,
  type Config,
  type HookConfig,
  type MirrorConfig,
  type MistakeAt,
} from "@x/config";
import { checkApiUrl, tokenFromCommand, tokenFromEnvironment, wordsOf } from "@x/forge-http";
import { ArgumentError, checkPath, MANIFEST_FILE, type ForgeProvider } from "@x/mirror";
import { checkBranch, checkRemote } from "@x/publish";
import { RunnerError } from "../errors.js";
import { failureOf } from "../outcome.js";

export function forgeOf({ provider }: MirrorConfig, forges: readonly ForgeProvider[]): ForgeProvider {
  const forge = forges.find(({ name }) => name === provider);
  if (forge) return forge;
  throw new RunnerError("ERR_BAD_ARGUMENT", `The option forges lacks "${provider}".`, {
    hint: "Pass the same forges as to loadConfig.",
  });
}

/** The commands' own checks suggest arguments. Here a suggestion is for a key. */
function hintFor(key: string, error: unknown): string | undefined {
  if (!(error instanceof ArgumentError)) return failureOf(error).hint ?? undefined;
  const [meant = "", , apiUrl] = error.corrected;
  return `Write: ${key} = ${JSON.stringify(meant)}${apiUrl ? ` and api_url = "${apiUrl}"` : ""}`;
}

/** Gives a function that tests a key's value, if it has one, and throws any failure as a mistake at that key. */
function checker(mistake: MistakeAt) {
  return <T>(key: string, value: T | undefined, test: (value: T) => unknown): void => {
    try {
      if (value !== undefined) test(value);
    } catch (error) {
      throw mistake(key, failureOf(error).message, hintFor(key, error));
    }
  };
}

/** A command that cannot be split into words would otherwise come to light only on the day that it is needed. */
function checkHooks({ onFailure, onSuccess }: HookConfig, mistake: MistakeAt): void {
  const check = checker(mistake);
  check("on_failure", onFailure, (command) => wordsOf(command, "The command"));
  check("on_success", onSuccess, (command) => wordsOf(command, "The command"));
}

function checkEntry(mirror: MirrorConfig, forge: ForgeProvider, mistake: MistakeAt): void {
  const { provider, project, dir, publish } = mirror;
  const check = checker(mistake);
  checkHooks(mirror, mistake);
  if (isWildcard(project)) check(provider, ownerOf(project), forge.check.owner);
  else check(provider, project, forge.check.project);
  if (forge.check.host) {
    // A default would send a company's token to a public server when the key is forgotten.
    if (mirror.host === undefined) {
      const [stored] = manifestsOf(mirror, []).values();
      const host = stored?.identity.split("/")[0] ?? `${provider}.example.com`;
      throw mistake("host", "It is missing.", `Add the server${stored ? "" : ", such as"}: host = "${host}"`);
    }
    check("host", mirror.host, forge.check.host);
  }
  check("dir", dir, checkPath);
  check("api_url", mirror.apiUrl, checkApiUrl);
  check("token_env", mirror.tokenEnv, tokenFromEnvironment);
  check("token_command", mirror.tokenCommand, tokenFromCommand);
  check("publish.remote", publish?.remote, checkRemote);
  check("publish.branch", publish?.branch, checkBranch);
  if (isWildcard(project) && existsSync(join(dir, MANIFEST_FILE)))
    throw mistake(
      "dir",
      "It is itself a mirror, but a wildcard needs a directory to put mirrors in.",
      "Choose another.",
    );
}

/** An entry deep below a wildcard's directory must not land inside one of the wildcard's mirrors. */
function checkNestedEntries(wildcard: MirrorConfig, entries: MirrorConfig[], mistake: MistakeAt): void {
  const outer = reservedNames(wildcard, entries)
    .map((name) => join(wildcard.dir, name))
    .find((dir) => existsSync(join(dir, MANIFEST_FILE)) && !entries.some((entry) => entry.dir === dir));
  if (outer === undefined) return;
  throw mistake(
    "dir",
    `Another entry's directory lies inside the mirror ${outer}.`,
    "Give that entry another.",
  );
}

/** Finds the mistakes that take the forges' rules, git's or the environment to see. It makes no request. */
export function checkConfig(
  config: Config,
  forges: readonly ForgeProvider[],
  only: readonly MirrorConfig[] = config.mirrors,
): void {
  const { path, mirrors } = config;
  checkHooks(config, mistakesIn(path));
  if (mirrors.length === 0)
    throw mistakesIn(path)(
      "",
      "It lists no mirror.",
      `Run "forge-sync add URL", or add ${entryLines(forges)}.`,
    );
  const branches = new Map<string, number>();
  for (const mirror of only) {
    const index = mirrors.indexOf(mirror);
    const mistake = mistakesIn(path, index);
    checkEntry(mirror, forgeOf(mirror, forges), mistake);
    if (isWildcard(mirror.project)) checkNestedEntries(mirror, mirrors, mistake);
    if (mirror.publish?.remote === undefined) continue;
    const target = `${mirror.publish.remote} ${checkBranch(mirror.publish.branch)}`;
    const other = branches.get(target);
    if (other !== undefined) {
      const problem = `Mirror ${other + 1} has the same remote and branch.`;
      throw mistake("publish", problem, "Give each mirror a remote or a branch of its own.");
    }
    branches.set(target, index);
  }
}
