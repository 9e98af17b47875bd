import { InvalidArgumentError, Option, type Command } from "commander";
import type { ExportFlags } from "../commands/export-flags.js";
import type { ServeFlags } from "../commands/reading/serve.js";
import { collect, DIRS, withMirrors } from "./reading-options.js";

function parsePort(text: string): number {
  if (/^\d{1,5}$/.test(text) && Number(text) <= 65535) return Number(text);
  throw new InvalidArgumentError("It must be a whole number from 0 to 65535.");
}

export function declareReaderCommands(program: Command): void {
  withMirrors(program.command("serve"))
    .description("read mirrors in a browser, on this machine only")
    .argument(...DIRS)
    .option("--port <n>", "the port to listen on (default: 0, which picks a free one)", parsePort)
    .option("--me <login>", "your login; repeat it for more (default: from the configuration file)", collect)
    .option("--open", "open it in your browser")
    .action(async (dirs: string[], flags: ServeFlags) => {
      await (await import("../commands/reading/serve.js")).serveCommand(dirs, flags);
    });

  withMirrors(program.command("export"))
    .description("write mirrors as a static site, as Markdown files, or for restoring into Gitea or Forgejo")
    .argument(...DIRS)
    .requiredOption("--out <dir>", "a new or empty directory, or an earlier export as html or markdown")
    .addOption(new Option("--format <format>", "(default: html)").choices(["html", "markdown", "gitea"]))
    .option("--allow-private", "export a mirror that is not known to be public")
    .option(
      "--now-private",
      "with --allow-private, once for each --out: export a project that has turned private",
    )
    .option(
      "--everything",
      "for a private place: also private mirrors, confidential items and, but for gitea, deleted items and earlier texts",
    )
    .action(async (dirs: string[], flags: ExportFlags) => {
      const { format } = flags;
      if (format === "gitea")
        await (await import("../commands/export-gitea.js")).exportGiteaCommand(dirs, flags);
      else await (await import("../commands/reading/export.js")).exportCommand(dirs, { ...flags, format });
    });
}
