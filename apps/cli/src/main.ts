import { Command, CommanderError } from "commander";
import manifest from "../package.json" with { type: "json" };
import { declareBriefCommands } from "./declare/brief.js";
import { declareCompletionCommands } from "./declare/completion.js";
import { declareForgeCommand } from "./declare/forge.js";
import { declareMcpCommand } from "./declare/mcp.js";
import { declareReaderCommands } from "./declare/reader.js";
import { declareReadingCommands, withQueryAsText } from "./declare/reading.js";
import { declareRestoreCommand } from "./declare/restore.js";
import { declareRunnerCommands } from "./declare/runner.js";
import { declareAddCommands, declareServiceCommand } from "./declare/setup.js";
import { declareStatusCommand } from "./declare/status.js";
import { EXIT, reportError, withoutLogins } from "./exit.js";
import { FORGES } from "./forges.js";

// A reader such as `head` may leave early. That is no failure, and no reason to stop a sync.
for (const stream of [process.stdout, process.stderr]) {
  stream.on("error", (error: NodeJS.ErrnoException) => {
    if (error.code !== "EPIPE") throw error;
  });
}

const program = new Command("forge-sync")
  .description("Keep a true local copy of a project's issues and code reviews.")
  .version(manifest.version)
  .showHelpAfterError("Add --help to see the usage.")
  .configureOutput({ outputError: (text, write) => write(withoutLogins(text)) })
  .exitOverride();
declareAddCommands(program);
for (const forge of FORGES) declareForgeCommand(program, forge);
declareStatusCommand(program);
declareBriefCommands(program);
declareReadingCommands(program);
declareReaderCommands(program);
declareRestoreCommand(program);
declareMcpCommand(program);
declareRunnerCommands(program);
declareServiceCommand(program);
declareCompletionCommands(program);

program.parseAsync(withQueryAsText(process.argv)).catch(async (error: unknown) => {
  if (error instanceof CommanderError) process.exitCode = error.exitCode === 0 ? 0 : EXIT.refused;
  else process.exitCode = reportError(error);
  // Help ends in an error too, and should not wait for the code that gives advice.
  if (process.exitCode === 0) return;
  const command = program.commands.find((each) =>
    [each.name(), ...each.aliases()].includes(program.args[0] ?? ""),
  );
  const forge = FORGES.find(({ name }) => name === command?.name());
  if (command && forge) await (await import("./refusal.js")).adviseOnRefusal(forge, command, error);
});
