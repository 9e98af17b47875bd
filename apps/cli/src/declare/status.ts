import type { Command } from "commander";
import type { StatusFlags } from "../commands/status.js";

export function declareStatusCommand(program: Command): void {
  program
    .command("status")
    .description("check a mirror, without the network")
    .argument("<dir>", "the mirror's absolute path")
    .option("--json", "print JSON")
    .option("--deep", "also parse every file, and check the saved files and the repositories")
    .action(async (dir: string, flags: StatusFlags) => {
      process.exitCode = await (await import("../commands/status.js")).status(dir, flags);
    });
}
