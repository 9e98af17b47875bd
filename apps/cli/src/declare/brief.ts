import { Option, type Command } from "commander";
import type { BriefFlags } from "../commands/reading/brief.js";
import type { SnoozeFlags } from "../commands/reading/snooze.js";
import { collect, DIRS, parseCount, withSource } from "./reading-options.js";

export function declareBriefCommands(program: Command): void {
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
    .option("--max-chars <n>", "share this many characters among the sections", parseCount)
    .option("-L, --limit <n>", "at most this many items in each section", parseCount)
    .addOption(new Option("--all", "leave nothing out").conflicts(["limit", "maxChars"]));
  withSource(brief).action(async (dirs: string[], flags: BriefFlags) => {
    await (await import("../commands/reading/brief.js")).briefCommand(dirs, flags);
  });

  const snooze = program
    .command("snooze")
    .description("hide items from briefings for a while")
    .argument("[ref...]", "items, as a briefing names them, or their URLs")
    .option("--until <when>", "a span such as 3d, or a date (default: until it is next your turn)")
    .addOption(new Option("--undo", "show the items again").conflicts("until"))
    .addOption(new Option("--list", "list what is snoozed").conflicts(["until", "undo"]))
    .option("--me <login>", "your logins, by which --list knows the snoozes that have ended", collect);
  withSource(snooze).action(async (references: string[], flags: SnoozeFlags) => {
    await (await import("../commands/reading/snooze.js")).snoozeCommand(references, flags);
  });
}
