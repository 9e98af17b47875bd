import { settingsOfAll } from "@x/config/settings";
import type { Command } from "commander";
import type { AddFlags } from "../commands/add.js";
import type { ServiceFlags } from "../commands/service.js";
import { FORGES } from "../forges.js";
import { withSettings } from "./forge.js";
import { CONFIG } from "./reading-options.js";

export function declareAddCommands(program: Command): void {
  const add = program
    .command("add")
    .description("set up a mirror from its address, and run the first sync")
    .argument("[url]", "of a project, an item, an owner or a git remote (default: this clone's remote)")
    .option("--dir <dir>", "where to keep it (default: below ~/.local/share/forge-sync)")
    .option(...CONFIG);
  withSettings(add, settingsOfAll(FORGES)).action(async (url: string | undefined, flags: AddFlags) => {
    process.exitCode = await (await import("../commands/add.js")).addCommand(url, flags);
  });

  program
    .command("remove")
    .description("take a mirror out of the configuration, and leave its files")
    .argument("<mirror>", "its project, address or directory")
    .option(...CONFIG)
    .action(async (name: string, flags: { config?: string }) => {
      await (await import("../commands/add.js")).removeCommand(name, flags.config);
    });
}

export function declareServiceCommand(program: Command): void {
  program
    .command("service")
    .description("print a systemd unit that keeps watch running")
    .option("--launchd", "print a launch agent for macOS instead")
    .option(...CONFIG)
    .action(async (flags: ServiceFlags) => {
      (await import("../commands/service.js")).serviceCommand(flags);
    });
}
