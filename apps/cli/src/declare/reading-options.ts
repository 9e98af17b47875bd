import { InvalidArgumentError, type Command } from "commander";

export const DIRS = ["[dir...]", "mirrors (default: those in the configuration file)"] as const;

export function parseCount(text: string): number {
  if (/^[1-9]\d{0,14}$/.test(text)) return Number(text);
  throw new InvalidArgumentError("It must be a whole number, 1 or more.");
}

export function collect(text: string, earlier: string[] = []): string[] {
  return [...earlier, ...text.split(",").flatMap((each) => each.trim() || [])];
}

export function withSource(command: Command): Command {
  return command.option("--config <file>", "the configuration file").option("--json", "print JSON");
}
