import type { Command } from "commander";
import type { ListFlags } from "../commands/reading/list.js";
import type { SourceFlags } from "../commands/reading/sources.js";
import { collect, DIRS, parseCount, withSource } from "./reading-options.js";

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
