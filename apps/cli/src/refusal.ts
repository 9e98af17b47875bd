// What to try after a one-project command has been refused.
import { readdirSync } from "node:fs";
import { settingsOf } from "@x/config/settings";
import { codeOf, field, MANIFEST_FILE, printable, shellWord } from "@x/format";
import type { ForgeProvider, Settings } from "@x/mirror/read";
import { addressFor } from "@x/runner/add";
import { failureOf, outcomeOf } from "@x/runner/outcome";
import type { Command } from "commander";
import { reportError, withoutLogins } from "./exit.js";
import { missingHostError } from "./missing-host.js";

const WRONG_COUNT = ["commander.missingArgument", "commander.excessArguments"];
/** A URL, a git remote, or an address that was pasted without its scheme. */
const PASTED = /^([a-z+]+:\/\/[^/]+\/|[^/@]+@[^/:]+:|[\w-]+(\.[\w-]+)+(:\d+)?\/[^/]+\/)[^/]/i;

/** The address that the arguments stand for, if that can be told, and the directory after it. */
async function readArguments(
  forge: ForgeProvider,
  args: readonly string[],
  settings: Settings,
): Promise<{ address?: string; dir?: string }> {
  const projectAt = forge.check.host ? 1 : 0;
  const pastedAt = args.slice(0, projectAt + 1).findIndex((word) => PASTED.test(word));
  // A password or a token in a pasted address is not repeated.
  if (pastedAt >= 0)
    return {
      address: args[pastedAt]?.replace(/(?<=^https?:\/\/)[^/]*@|[?#].*/gi, ""),
      dir: args[pastedAt + 1],
    };
  const [project = "", dir] = args.slice(projectAt);
  try {
    const [, scheme = "https://", typedHost = ""] =
      /^(http:\/\/)?(?:https:\/\/)?(.*?)\/*$/.exec(args[0] ?? "") ?? [];
    const host = forge.check.host?.(typedHost);
    const address = await addressFor(forge, forge.check.project(project), { ...settings, host });
    return { address: address.replace("https://", scheme), dir };
  } catch {
    return {};
  }
}

function holdsOtherFiles(dir: string): boolean {
  try {
    const names = readdirSync(dir);
    return names.length > 0 && !names.includes(MANIFEST_FILE);
  } catch (error) {
    return codeOf(error) !== "ENOENT";
  }
}

/** The options that were typed, as far as `add` takes them. */
function flagsOf(forge: ForgeProvider, command: Command): string[] {
  const taken = settingsOf(forge).map(({ property }) => property);
  return command.options.flatMap((option) => {
    const name = option.attributeName();
    if (!taken.includes(name) || command.getOptionValueSource(name) !== "cli") return [];
    const flag = option.long ?? "";
    if (!option.required) return flag;
    // A command may hold a secret, and so may what was given in place of a variable's name.
    const value = String(command.getOptionValue(name));
    const mayBeSecret =
      name === "tokenCommand" || (name === "tokenEnv" && !Object.hasOwn(process.env, value));
    return [flag, mayBeSecret ? (/<(\w+)/.exec(option.flags)?.[1] ?? "").toUpperCase() : value];
  });
}

export async function adviseOnRefusal(forge: ForgeProvider, command: Command, error: unknown): Promise<void> {
  const code = codeOf(error) ?? "";
  const isRefusal = WRONG_COUNT.includes(code) || outcomeOf(failureOf(error)) === "refused";
  if (!isRefusal && field(error, "name") !== "WrongAddressError") return;
  const noHost = code === "commander.missingArgument" && missingHostError(forge, command.args);
  if (noHost) reportError(noHost);
  // The address of the mirror's own server was forgotten, and the token must not go to the default one.
  const recorded = field(error, "apiUrl");
  if (typeof recorded === "string") command.setOptionValueWithSource("apiUrl", recorded, "cli");
  const { address = "URL", dir } = await readArguments(forge, command.args, command.opts());
  const isTaken = code === "ERR_OTHER_PROJECT" && recorded === undefined;
  const place = dir && !isTaken && !holdsOtherFiles(dir) ? ["--dir", dir] : [];
  const words = ["forge-sync", "add", address, ...place, ...flagsOf(forge, command)];
  console.error(
    `  Or set it up in one step: ${printable(words.map(withoutLogins).map(shellWord).join(" "))}`,
  );
}
