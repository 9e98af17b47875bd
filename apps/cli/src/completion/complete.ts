// What may come next on a command line, as the commands' own declarations tell.
import { printable } from "@x/format";
import type { Command, Option } from "commander";
import { FILES } from "./scripts.js";

/** The names that declarations give to a value that is a path. */
const PATHS = ["dir", "file", "path"];

interface Line {
  command: Command;
  /** How many of the command's arguments are there already. */
  position: number;
  /** The option whose value comes next. */
  awaiting?: Option;
  config?: string;
}

function optionsOf(command: Command): Option[] {
  return command.createHelp().visibleOptions(command);
}

function optionNamed(command: Command, flag: string): Option | undefined {
  return optionsOf(command).find(({ long, short }) => flag === long || flag === short);
}

/** bash also ends a word at `:` and `@`, and hands `localhost:3000` over as three words. */
function rejoined(words: readonly string[]): string[] {
  const isBreak = (word = ""): boolean => /^[:@]+$/.test(word);
  const whole: string[] = [];
  for (const [at, word] of words.entries())
    whole.push(isBreak(word) || isBreak(words[at - 1]) ? (whole.pop() ?? "") + word : word);
  return whole;
}

function read(program: Command, words: readonly string[]): Line {
  const line: Line = { command: program, position: 0 };
  // bash makes three words of `--format=json`, and the other shells one.
  const parts = rejoined(words)
    .filter((word) => word !== "=")
    .flatMap((word) => /^(--[^=]+)=(.*)$/.exec(word)?.slice(1) ?? word);
  for (const word of parts) {
    const named = line.command.commands.find((each) => [each.name(), ...each.aliases()].includes(word));
    if (line.awaiting) {
      if (line.awaiting.long === "--config") line.config = word;
      line.awaiting = undefined;
    } else if (word.startsWith("-")) {
      const option = optionNamed(line.command, word);
      if (option?.required) line.awaiting = option;
    } else if (named) Object.assign(line, { command: named, position: 0 });
    else line.position++;
  }
  return line;
}

function commandsOf(program: Command): string[] {
  const commands = program.createHelp().visibleCommands(program);
  return commands.flatMap((each) =>
    [each.name(), ...each.aliases()].map((name) => `${name}\t${each.description()}`),
  );
}

/** `remove` refuses a name that several entries have, so those are offered by their directories. */
async function configuredProjects(config: string | undefined): Promise<string[]> {
  const { configuredEntries } = await import("../commands/configured.js");
  const entries = configuredEntries(config);
  return entries.map(({ project, dir }) => {
    const isShared = entries.filter((each) => each.project === project).length > 1;
    return (isShared ? [dir, project] : [project, dir]).map((text) => printable(text)).join("\t");
  });
}

async function candidatesFor(
  { command, position, awaiting, config }: Line,
  current: string,
): Promise<string[]> {
  if (awaiting) {
    const isPath = PATHS.includes(/<(\w+)/.exec(awaiting.flags)?.[1] ?? "");
    return awaiting.argChoices ?? (isPath ? [FILES] : []);
  }
  if (current.startsWith("-"))
    return optionsOf(command).flatMap(({ long, description }) => (long ? `${long}\t${description}` : []));
  if (command.commands.length > 0) return commandsOf(command);
  const last = command.registeredArguments.at(-1);
  const argument = command.registeredArguments[position] ?? (last?.variadic ? last : undefined);
  if (argument?.name() === "mirror") return configuredProjects(config);
  return argument?.argChoices ?? (PATHS.includes(argument?.name() ?? "") ? [FILES] : []);
}

/** `words` are those after the program's name, and the last is the one at the cursor. Gives the lines to print. */
export async function complete(program: Command, words: readonly string[]): Promise<string[]> {
  const [, flag, current = ""] = /^(?:(--[^=]+)=)?(.*)$/s.exec(words.at(-1) ?? "") ?? [];
  const line = read(program, [...words.slice(0, -1), ...(flag ? [flag] : [])]);
  const candidates = await candidatesFor(line, current);
  if (candidates[0] === FILES) return candidates;
  return candidates
    .filter((each) => each.startsWith(current))
    .map((each) => (flag ? `${flag}=${each}` : each));
}
