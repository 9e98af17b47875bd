import { InvalidArgumentError, type Command } from "commander";

export const DIRS = ["[dir...]", "mirrors (default: those in the configuration file)"] as const;

export const CONFIG = [
  "--config <file>",
  "the configuration file (default: ~/.config/forge-sync/config.toml)",
] as const;

export function parseCount(text: string): number {
  if (/^[1-9]\d{0,14}$/.test(text)) return Number(text);
  throw new InvalidArgumentError("It must be a whole number, 1 or more.");
}

export function repeated(text: string, earlier: string[] = []): string[] {
  return [...earlier, text];
}

export function collect(text: string, earlier: string[] = []): string[] {
  return [...earlier, ...text.split(",").flatMap((each) => each.trim() || [])];
}

/** Every reading command chooses its mirrors in these ways. */
export function withMirrors(command: Command): Command {
  return command
    .option(
      "--dir <dir>",
      "a mirror; repeat it for more (default: those in the configuration file)",
      repeated,
    )
    .option(...CONFIG);
}

export function withSource(command: Command): Command {
  return withMirrors(command).option("--json", "print JSON");
}
