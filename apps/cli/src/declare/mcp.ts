import type { Command } from "commander";
import type { McpFlags } from "../commands/reading/mcp.js";
import { collect, DIRS, parseCount, withMirrors } from "./reading-options.js";

export function declareMcpCommand(program: Command): void {
  withMirrors(program.command("mcp"))
    .description("serve mirrors to a coding assistant, read-only, over stdio")
    .argument(...DIRS)
    .option("--me <login>", "your login; repeat it for more (default: from the configuration file)", collect)
    .option("--max-chars <n>", "the length of one page of an answer (default: 10000)", parseCount)
    .action(async (dirs: string[], flags: McpFlags) => {
      await (await import("../commands/reading/mcp.js")).mcpCommand(dirs, flags, program.version());
    });
}
