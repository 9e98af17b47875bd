import { Option, type Command } from "commander";
import type { PublishFlags } from "../commands/publish.js";
import type { RunsFlags } from "../commands/runs.js";
import type { ScheduleFlags } from "../commands/schedule.js";
import { CONFIG, DIRS, withMirrors } from "./reading-options.js";

function withConfig(command: Command): Command {
  return command
    .option(...CONFIG)
    .addOption(new Option("--log <format>", "json prints one event a line").choices(["text", "json"]));
}

export function declareRunnerCommands(program: Command): void {
  withConfig(program.command("sync").description("sync and publish each configured mirror once")).action(
    async (flags: ScheduleFlags) => {
      process.exitCode = await (await import("../commands/schedule.js")).syncCommand(flags);
    },
  );

  withConfig(program.command("watch").description("keep the configured mirrors fresh until stopped")).action(
    async (flags: ScheduleFlags) => {
      await (await import("../commands/schedule.js")).watchCommand(flags);
    },
  );

  program
    .command("publish")
    .description("commit a mirror to its git history and, given a remote, push it")
    .argument("<dir>", "the mirror's absolute path")
    .option("--remote <url>", "a git URL or a path (default: nothing leaves this machine)")
    .option("--branch <name>", "the remote's branch (default: main)")
    .option("--allow-private", "push even if the mirror is not known to be public")
    .option("--now-private", "with --allow-private, once: go on pushing a project that has turned private")
    .option("--attachments", "commit the saved attachments too")
    .option("--everything", "for a private remote: also confidential and deleted items, and earlier texts")
    .action(async (dir: string, flags: PublishFlags) => {
      await (await import("../commands/publish.js")).publishCommand(dir, flags);
    });

  withMirrors(program.command("runs"))
    .description("list the syncs and publishes of mirrors, newest first")
    .argument(...DIRS)
    .option("--json", "print JSON")
    .addOption(new Option("--repair", "salvage a damaged record of runs").conflicts("json"))
    .action(async (dirs: string[], flags: RunsFlags) => {
      process.exitCode = await (
        await import("../commands/runs.js")
      ).runsCommand([...dirs, ...(flags.dir ?? [])], flags);
    });
}
