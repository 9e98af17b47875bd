import { Option, type Command } from "commander";
import type { ForgetFlags } from "../commands/reading/forget.js";
import type { ListFlags } from "../commands/reading/list.js";
import type { SearchFlags } from "../commands/reading/search.js";
import type { ShowFlags } from "../commands/reading/show.js";
import { collect, DIRS, parseCount, withSource } from "./reading-options.js";

const ME = ["--me <login>", "your login (default: from the configuration file)", collect] as const;
const WHEN = "a span such as 3d, a date, a release's tag, or release for the last one";

function withFilters(command: Command, state: string): Command {
  const noLabel = new Option("--no-label <name>", "only without this label; repeat it for more").argParser(
    collect,
  );
  // Commander would take it for the opposite of --label, and store both in one place.
  noLabel.negate = false;
  return withSource(
    command
      .argument(...DIRS)
      .option("-s, --state <state>", `open, closed, merged or all (default: ${state})`)
      .option("-k, --kind <kind>", "issue, pull, merge-request, review for both of these, discussion, or all")
      .option("-l, --label <name>", "only with this label; repeat it for more", collect)
      .addOption(noLabel)
      .option("-A, --author <login>", "only by this login, or @me")
      .option("-a, --assignee <login>", "only assigned to this login, or @me")
      .option("--reviewer <login>", "only those that this login, or @me, has reviewed or is asked to")
      .option("--involves <login>", "only those that this login, or @me, took part or is named in")
      .option("--review <state>", "approved, changes-requested or none")
      .option("--draft", "only drafts")
      .option("--no-draft", "no drafts")
      .option("--milestone <title>", "only in this milestone")
      .option("--since <when>", `only updated (or with --state, merged or closed) since ${WHEN}`)
      .option("-L, --limit <n>", "at most this many items (default: 30)", parseCount)
      .option(...ME),
  );
}

function declareShow(program: Command): void {
  const format = new Option("--format <format>", "how to print it (default: text)");
  const show = program
    .command("show")
    .description("print an item's whole conversation")
    .usage("[options] [dir] <item>")
    .argument("<dir>", "a mirror; leave it out to use the configuration file")
    .argument("[item]", "12, '!12' for a merge request, PROJECT#12, or its URL")
    .option("--since <when>", `only what came after your last word (mine), or after ${WHEN}`)
    .option("--unresolved", "only the threads that are not resolved")
    .option("--diff", "add the changed files")
    .option("--earlier", "add the texts that were edited or deleted")
    .option("--max-chars <n>", "keep the description and the newest steps that fit", parseCount)
    .addOption(format.choices(["text", "markdown", "json"]).conflicts("json"))
    .option(...ME);
  withSource(show).action(async (first: string, second: string | undefined, flags: ShowFlags) => {
    await (await import("../commands/reading/show.js")).showCommand(first, second, flags);
  });
}

export function declareReadingCommands(program: Command): void {
  withFilters(program.command("list").description("list mirrored items, newest first"), "open")
    .option("--sort <order>", "created, updated or comments (default: created)")
    .action(async (dirs: string[], flags: ListFlags) => {
      await (await import("../commands/reading/list.js")).listCommand(dirs, flags);
    });

  declareShow(program);

  const search = program
    .command("search")
    .description("search titles, bodies, comments and reviews")
    .argument(
      "<query>",
      'words, "a phrase", a prefix*, and qualifiers such as author:, label:, is: and involves:',
    );
  withFilters(search, "all")
    .option("--earlier", "also search the texts that were edited or deleted")
    .action(async (query: string, dirs: string[], flags: SearchFlags) => {
      await (await import("../commands/reading/search.js")).searchCommand(query, dirs, flags);
    });

  const forget = program
    .command("forget")
    .description("erase items' edited and deleted texts from the mirror and its caches")
    .argument("<item...>", "12, '!12' for a merge request, PROJECT#12, or its URL")
    .option("--dir <dir>", "the mirror (default: those in the configuration file)");
  withSource(forget).action(async (references: string[], flags: ForgetFlags) => {
    await (await import("../commands/reading/forget.js")).forgetCommand(references, flags);
  });
}
