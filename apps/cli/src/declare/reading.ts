import { FLAGS, QUALIFIERS, type Flag } from "@x/query";
import { Option, type Command } from "commander";
import type { DiffFlags } from "../commands/reading/diff.js";
import type { ForgetFlags } from "../commands/reading/forget.js";
import type { ListFlags } from "../commands/reading/list.js";
import type { SearchFlags } from "../commands/reading/search.js";
import type { ShowFlags } from "../commands/reading/show.js";
import { collect, DIRS, parseCount, repeated, withSource } from "./reading-options.js";

const ME = ["--me <login>", "your login (default: from the configuration file)", collect] as const;
const WHEN = "a span such as 3d, a date, a release's tag, or release for the last one";

function optionsOf({ name, short, help, form, valueName, choices }: Flag): Option[] {
  const flags = `${short ? `-${short}, ` : ""}--${name}`;
  if (form === "yes-or-no") return [new Option(flags, help), new Option(`--no-${name}`, "only the others")];
  const isPlain = !valueName.includes(" ");
  const takes = choices?.join(", ") ?? (isPlain ? undefined : valueName);
  const option = new Option(
    `${flags} <${isPlain ? valueName : "value"}>`,
    takes ? `${help}: ${takes}` : help,
  );
  // Commander would take --no-label for the opposite of --label, and store both in one place.
  option.negate = false;
  return [form === "texts" ? option.argParser(repeated) : option];
}

function queryHelp({ command }: { command: Command }): string {
  const help = command.createHelp();
  help.prepareContext({ helpWidth: process.stdout.columns });
  const rows = QUALIFIERS.map(({ name, takes, help: keeps }) =>
    help.formatItem(`${name}:`, 17, `${keeps} (${takes.replaceAll("|", ", ")})`, help),
  );
  return ['\nA query has words, "a phrase", a prefix*, -word, OR, NOT, parentheses and these:', ...rows].join(
    "\n",
  );
}

function withFilters(command: Command): Command {
  for (const option of FLAGS.flatMap(optionsOf)) command.addOption(option);
  return withSource(
    command
      .argument(...DIRS)
      .option("-L, --limit <n>", "at most this many items (default: 30)", parseCount)
      .option(...ME)
      .addHelpText("after", queryHelp),
  );
}

/** A query may begin with a minus. A space before it keeps Commander from reading `-label:bug` as `-l abel:bug`. */
export function withQueryAsText(argv: readonly string[]): string[] {
  const shortFlags = ["L", "h", ...FLAGS.map(({ short }) => short)];
  const isQuery = (word: string): boolean =>
    /^-[^-]/.test(word) &&
    (!shortFlags.includes(word.charAt(1)) ||
      /\s/.test(word) ||
      QUALIFIERS.some(({ name }) => word.startsWith(`-${name}:`)));
  return argv.map((word) => (argv[2] === "search" && isQuery(word) ? ` ${word}` : word));
}

function itemCommand(program: Command, name: string, description: string): Command {
  const format = new Option("--format <format>", "how to print it (default: text)");
  return program
    .command(name)
    .description(description)
    .usage("[options] [dir] <item>")
    .argument("<dir>", "a mirror; leave it out to use the configuration file")
    .argument("[item]", "12, '!12' for a merge request, PROJECT#12, or its URL")
    .addOption(format.choices(["text", "markdown", "json"]).conflicts("json"))
    .option(...ME);
}

function declareShow(program: Command): void {
  const show = itemCommand(program, "show", "print an item's whole conversation")
    .option("--since <when>", `only what came after your last word (mine), or after ${WHEN}`)
    .option("--new", "only what is new since you read it, with the threads that it is in")
    .option("--ack", "remember it as read; on a closed item, this also dismisses a mention")
    .option("--unresolved", "only the threads that are not resolved")
    .option("--diff", "add the changed files")
    .option("--earlier", "add the texts that were edited or deleted")
    .option("--max-chars <n>", "keep the description and the newest steps that fit", parseCount);
  withSource(show).action(async (first: string, second: string | undefined, flags: ShowFlags) => {
    await (await import("../commands/reading/show.js")).showCommand(first, second, flags);
  });
}

function declareDiff(program: Command): void {
  const diff = itemCommand(program, "diff", "print a pull or merge request's diff, or what is new in it")
    .option("--since <when>", `only what changed after your last review (mine), a commit's hash, or ${WHEN}`)
    .option("--path <file>", "only this file");
  withSource(diff).action(async (first: string, second: string | undefined, flags: DiffFlags) => {
    await (await import("../commands/reading/diff.js")).diffCommand(first, second, flags);
  });
}

export function declareReadingCommands(program: Command): void {
  withFilters(
    program.command("list").description("list mirrored items; by default the open ones, newest first"),
  )
    .option("-S, --search <query>", "only items that meet this query")
    .action(async (dirs: string[], flags: ListFlags) => {
      await (await import("../commands/reading/list.js")).listCommand(dirs, flags);
    });

  declareShow(program);
  declareDiff(program);

  const search = program
    .command("search")
    .description("search the titles, bodies, comments and reviews of all items, best first")
    .argument("<query>", "see below");
  withFilters(search)
    .option("--earlier", "also search the texts that were edited or deleted")
    .action(async (query: string, dirs: string[], flags: SearchFlags) => {
      await (await import("../commands/reading/search.js")).searchCommand(query, dirs, flags);
    });

  const forget = program
    .command("forget")
    .description("erase items' earlier texts, or deleted items, from the mirror and its caches")
    .argument("<item...>", "12, '!12' for a merge request, PROJECT#12, or its URL");
  withSource(forget).action(async (references: string[], flags: ForgetFlags) => {
    await (await import("../commands/reading/forget.js")).forgetCommand(references, flags);
  });
}
