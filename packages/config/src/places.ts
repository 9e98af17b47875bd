// Where the program keeps things, and how paths below the home directory are written.
import { homedir } from "node:os";
import { join, resolve, sep } from "node:path";
import { xdgDirectory } from "@x/format";

export function expandHome(path: string): string {
  return /^~(\/|$)/.test(path) ? join(homedir(), path.slice(1)) : path;
}

/** The reverse of `expandHome`, so that a file can move to a machine with another home directory. */
export function withTilde(path: string): string {
  const home = resolve(homedir());
  return path.startsWith(home + sep) ? `~${path.slice(home.length)}` : path;
}

/** `forge-sync/config.toml` in the XDG configuration directory. */
export function defaultConfigPath(): string {
  return join(xdgDirectory("XDG_CONFIG_HOME", ".config"), "config.toml");
}

export function configPath(file: string | undefined): string {
  return resolve(expandHome(file ?? defaultConfigPath()));
}

/** `forge-sync` in the XDG data directory, where mirrors go unless the user chooses a place. */
export function dataDirectory(): string {
  return xdgDirectory("XDG_DATA_HOME", ".local/share");
}

export function stateDirectory(): string {
  return xdgDirectory("XDG_STATE_HOME", ".local/state");
}
