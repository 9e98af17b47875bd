import { InvalidArgumentError, Option, type Command } from "commander";
import type { ExportFlags } from "../commands/reading/export.js";
import type { ServeFlags } from "../commands/reading/serve.js";
import { collect, DIRS } from "./reading-options.js";

function parsePort(text: string): number {
  if (/^\d{1,5}$/.test(text) && Number(text) <= 65535) return Number(text);
  throw new InvalidArgumentError("It must be a whole number from 0 to 65535.");
}

export function declareReaderCommands(program: Command): void {
  program
    .command("serve")
    .description("read mirrors in a browser, on this machine only")
    .argument(...DIRS)
    .option("--port <n>", "the port to listen on (default: 0, which picks a free one)", parsePort)
    .option("--me <login>", "your login; repeat it for more (default: from the configuration file)", collect)
    .option("--open", "open it in your browser")
    .option("--config <file>", "the configuration file")
    .action(async (dirs: string[], flags: ServeFlags) => {
      await (await import("../commands/reading/serve.js")).serveCommand(dirs, flags);
    });

  program
    .command("export")
    .description("write mirrors as a static site, or as Markdown files")
    .argument(...DIRS)
    .requiredOption("--out <dir>", "a new or empty directory, or an earlier export")
    .addOption(new Option("--format <format>", "(default: html)").choices(["html", "markdown"]))
    .option("--allow-private", "export a mirror that is not known to be public")
    .option("--config <file>", "the configuration file")
    .action(async (dirs: string[], flags: ExportFlags) => {
      await (await import("../commands/reading/export.js")).exportCommand(dirs, flags);
    });
}
