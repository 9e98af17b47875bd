import { Option, type Command } from "commander";
import type { RestoreFlags } from "../commands/restore.js";

export function declareRestoreCommand(program: Command): void {
  program
    .command("restore")
    .description("put a mirror into an empty project on GitHub, GitLab, Forgejo or Gitea, and check it")
    .argument("<dir>", "the mirror")
    .requiredOption("--to <url>", "the target's address, such as https://codeberg.org/acme/widgets")
    .option("--token-env <name>", "the environment variable that holds a token for the target")
    .addOption(
      new Option("--token-command <command>", "a command that prints such a token").conflicts("tokenEnv"),
    )
    .option("--yes", "write; without it, only the plan is printed")
    .addOption(
      new Option("--check", "only read the target back, after this command or an import").conflicts("yes"),
    )
    .option("--no-code", "leave the mirror's code out")
    .option("--allow-private", "restore a mirror that is not known to be public into a public target")
    .option("--now-private", "with --allow-private: do so for a project that has turned private")
    .option(
      "--everything",
      "for a private target: also confidential items, internal notes and draft releases",
    )
    .option("--api-url <url>", "the API's whole root, if it is not where the address suggests")
    .option("--allow-http", "take plain HTTP beyond this machine")
    .option("--client-cert <file>", "a PEM certificate for a server that demands one")
    .option("--client-key <file>", "its key, if that is in another file")
    .action(async (dir: string, flags: RestoreFlags) => {
      process.exitCode = await (await import("../commands/restore.js")).restoreCommand(dir, flags);
    });
}
