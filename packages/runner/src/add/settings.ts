// Turns the options of `add` into the keys of an entry.
import { resolve } from "node:path";
import { expandHome, settingsOf } from "@x/config";
import type { Keys } from "@x/config/edit";
import { chosenToken, wordsOf } from "@x/forge-http";
import type { ForgeProvider, Settings } from "@x/mirror";
import { RunnerError } from "../errors.js";
import type { Location } from "./locate.js";

/** Settings by their names in camel case, a forge's own among them. */
export type Chosen = Settings & Record<string, unknown>;

export const flagOf = (key: string): string => `--${key.replaceAll("_", "-")}`;

/** Later syncs run in other directories, so every path is made absolute. An unset variable is refused here. */
export function checkedSettings(given: Chosen, forges: readonly ForgeProvider[], cwd: string): Chosen {
  const chosen: Chosen = {};
  for (const { property, type, onByDefault } of forges.flatMap(settingsOf)) {
    const value = given[property];
    if (value === undefined || (onByDefault && value === true)) continue;
    const isPath = typeof value === "string" && (type === "file" || type === "path");
    chosen[property] = isPath ? resolve(cwd, expandHome(value)) : value;
  }
  if (given.tokenCommand !== undefined) {
    const [program, ...args] = wordsOf(given.tokenCommand, "The token command");
    if (/^[^/].*\//.test(program)) chosen.tokenCommand = [resolve(cwd, program), ...args];
  }
  chosenToken(chosen);
  return chosen;
}

/** Drops the options that ask for what this forge always does, and refuses any other that is not its own. */
export function settingsFor(chosen: Chosen, { forge }: Location, forges: readonly ForgeProvider[]): Chosen {
  const own = new Set(settingsOf(forge.provider).map(({ property }) => property));
  const rest = Object.fromEntries(
    Object.entries(chosen).filter(([name]) => !forge.setup.alwaysOn?.includes(name)),
  );
  const foreign = forges.flatMap(settingsOf).find(({ property }) => property in rest && !own.has(property));
  if (!foreign) return rest;
  const flag = flagOf(foreign.onByDefault ? `no_${foreign.key}` : foreign.key);
  throw new RunnerError("ERR_BAD_ARGUMENT", `${flag} is not an option for ${forge.setup.title}.`, {
    hint: "Leave it out.",
  });
}

export function hasLogin(chosen: Chosen, provider: ForgeProvider): boolean {
  return settingsOf(provider).some(({ isLogin, property }) => isLogin && chosen[property]);
}

/** An entry's settings with others laid over them. A new login replaces the old one. */
export function overlay(entry: Chosen | undefined, chosen: Chosen, provider: ForgeProvider): Chosen {
  const kept = settingsOf(provider).filter(({ isLogin }) => !isLogin || !hasLogin(chosen, provider));
  return { ...Object.fromEntries(kept.map(({ property }) => [property, entry?.[property]])), ...chosen };
}

/** The keys that have to be written or taken out for an entry, or a new one, to have these settings. */
export function changedKeys(entry: Chosen | undefined, settings: Chosen, provider: ForgeProvider): Keys {
  const differs = (property: string): boolean =>
    JSON.stringify(entry?.[property]) !== JSON.stringify(settings[property]);
  const changed = settingsOf(provider).filter(({ property, forOneRun }) => !forOneRun && differs(property));
  return Object.fromEntries(changed.map(({ key, property }) => [key, settings[property] as Keys[string]]));
}

/**
 * Adds the host, and the API's address unless it is the default. A forge that takes that address only with a token
 * gets none for a borrowed login, since the program that lends the login knows where its server is.
 */
export function withServer(chosen: Chosen, { forge: { provider }, host, apiUrl }: Location): Chosen {
  const settings: Chosen = { ...chosen, host: provider.check.host?.(host) };
  const needsToken = provider.settings.api_url?.needsToken && !(chosen.tokenEnv ?? chosen.tokenCommand);
  const isNeeded =
    apiUrl !== provider.defaultApiUrl(settings) && !(needsToken && chosen.apiUrl === undefined);
  return { ...settings, apiUrl: isNeeded ? apiUrl : undefined };
}

/** Whether an entry has the chosen settings already. */
export function hasAll(entry: Chosen, chosen: Chosen, location: Location): boolean {
  const { provider } = location.forge;
  const wanted = withServer(overlay(entry, chosen, provider), location);
  return Object.keys(changedKeys(withServer(entry, location), wanted, provider)).length === 0;
}
