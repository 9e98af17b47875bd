import { spanMs } from "@x/config/span";
import { InvalidArgumentError, type Command } from "commander";
import type { StatusFlags } from "../commands/status.js";
import { DIRS, withSource } from "./reading-options.js";

function parseSpan(text: string): number {
  const ms = spanMs(text);
  if (ms) return ms;
  throw new InvalidArgumentError("It must be a span of time with its unit, such as 90m, 12h or 1d.");
}

export function declareStatusCommand(program: Command): void {
  withSource(program.command("status"))
    .description("check mirrors, without the network")
    .argument(...DIRS)
    .option(
      "--max-age <span>",
      "fail if a last complete sync or publish is older than this, such as 1d",
      parseSpan,
    )
    .option("--deep", "also parse every file, and check the saved files and the repositories")
    .action(async (given: string[], flags: StatusFlags) => {
      const dirs = [...given, ...(flags.dir ?? [])];
      const [only] = dirs;
      process.exitCode =
        only !== undefined && dirs.length === 1
          ? await (await import("../commands/status.js")).status(only, flags)
          : await (await import("../commands/status-table.js")).statusTable(dirs, flags);
    });
}
