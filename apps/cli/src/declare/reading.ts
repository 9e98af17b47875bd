import { InvalidArgumentError, Option, type Command } from "commander";
import type { BriefFlags } from "../commands/reading/brief.js";
import type { ListFlags } from "../commands/reading/list.js";
import type { SourceFlags } from "../commands/reading/sources.js";

const DIRS = ["[dir...]", "mirrors (default: those in the configuration file)"] as const;

function parseCount(text: string): number {
  if (/^[1-9]\d{0,14}$/.test(text)) return Number(text);
  throw new InvalidArgumentError("It must be a whole number, 1 or more.");
}

function collect(text: string, earlier: string[] = []): string[] {
  return [...earlier, ...text.split(",").flatMap((each) => each.trim() || [])];
}

function withSource(command: Command): Command {
  return command.option("--config <file>", "the configuration file").option("--json", "print JSON");
}

function withFilters(command: Command, state: string): Command {
  return withSource(
    command
      .argument(...DIRS)
      .option("-s, --state <state>", `open, closed, merged or all (default: ${state})`)
      .option("-k, --kind <kind>", "issue, pull, merge-request, or review for both of these")
      .option("-l, --label <name>", "only with this label; repeat it for more", collect)
      .option("-A, --author <login>", "only by this login, or @me")
      .option("-a, --assignee <login>", "only assigned to this login, or @me")
      .option("-L, --limit <n>", "at most this many items (default: 30)", parseCount),
  );
}

export function declareReadingCommands(program: Command): void {
  const format = new Option("--format <format>", "(default: text)").choices([
    "text",
    "markdown",
    "html",
    "json",
  ]);
  const brief = program
    .command("brief")
    .description("tell what needs you, without the network")
    .argument(...DIRS)
    .option("--me <login...>", "your logins and teams (default: from the configuration file)", collect)
    .option("--since <when>", "a span such as 3d, or a date (default: the last --ack, or a week)")
    .option("--ack", "remember what is shown as read")
    .addOption(format.conflicts("json"))
    .option("--max-chars <n>", "keep the most urgent items that fit", parseCount)
    .option("-L, --limit <n>", "at most this many items in each section", parseCount)
    .addOption(new Option("--all", "leave nothing out").conflicts(["limit", "maxChars"]));
  withSource(brief).action(async (dirs: string[], flags: BriefFlags) => {
    await (await import("../commands/reading/brief.js")).briefCommand(dirs, flags);
  });

  withFilters(program.command("list").description("list mirrored items, newest first"), "open").action(
    async (dirs: string[], flags: ListFlags) => {
      await (await import("../commands/reading/list.js")).listCommand(dirs, flags);
    },
  );

  const show = program
    .command("show")
    .description("print an item's whole conversation")
    .usage("[options] [dir] <number>")
    .argument("<dir>", "a mirror; leave it out to use the configuration file")
    .argument("[number]", "12, '!12' for a merge request, or PROJECT#12 without a directory");
  withSource(show).action(async (first: string, second: string | undefined, flags: SourceFlags) => {
    await (await import("../commands/reading/show.js")).showCommand(first, second, flags);
  });

  const search = program
    .command("search")
    .description("search titles, bodies, comments and reviews")
    .argument("<query>", 'words, "a phrase" or a prefix*');
  withFilters(search, "all").action(async (query: string, dirs: string[], flags: ListFlags) => {
    await (await import("../commands/reading/search.js")).searchCommand(query, dirs, flags);
  });
}
