import { Option, type Command } from "commander";
import type { BriefFlags } from "../commands/reading/brief.js";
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
    .option("--max-chars <n>", "keep the most urgent items that fit", parseCount)
    .option("-L, --limit <n>", "at most this many items in each section", parseCount)
    .addOption(new Option("--all", "leave nothing out").conflicts(["limit", "maxChars"]));
  withSource(brief).action(async (dirs: string[], flags: BriefFlags) => {
    await (await import("../commands/reading/brief.js")).briefCommand(dirs, flags);
  });
}
