import { InvalidArgumentError, Option, type Command } from "commander";
import type { MirrorFlags } from "../commands/mirror.js";
import type { StatusFlags } from "../commands/status.js";

function parseConcurrency(text: string): number {
  if (/^(100|[1-9]\d?)$/.test(text)) return Number(text);
  throw new InvalidArgumentError("It must be a whole number from 1 to 100.");
}

function withSyncOptions(command: Command, concurrency: number): Command {
  return command
    .argument("<dir>", "the mirror's absolute path")
    .option("--concurrency <n>", `requests at once (default: ${concurrency})`, parseConcurrency)
    .option("--reconcile", "fetch every open item again now, and repair damaged files")
    .option("--wait", "when the quota runs out, sleep until it is back and go on")
    .option("--request-id <id>", "for a scheduler's retry: do nothing if a run with this id has completed");
}

export function declareMirrorCommands(program: Command): void {
  const github = program
    .command("github")
    .description("mirror a GitHub repository")
    .argument("<owner/repository>")
    .option("--token-env <name>", "use the token in this environment variable (default: anonymous)")
    .addOption(new Option("--gh", "use the GitHub CLI's login").conflicts("tokenEnv"))
    .option("--api-url <url>", "for Enterprise Server: https://HOST/api/v3")
    .option("--closed", "also mirror the items that were closed before the first sync")
    .option("--no-pacing", "lift the limits per minute, for a server that has none");
  withSyncOptions(github, 4).action(async (repository: string, dir: string, flags: MirrorFlags) => {
    process.exitCode = await (await import("../commands/mirror.js")).mirrorGitHub(repository, dir, flags);
  });

  const gitlab = program
    .command("gitlab")
    .description("mirror a GitLab project")
    .argument("<host>")
    .argument("<group/project>")
    .option("--glab <path>", "the absolute path of glab (default: the one on PATH)")
    .option("--token-env <name>", "speak HTTPS with the token in this environment variable, without glab")
    .option("--api-url <url>", "with --token-env: https://HOST:PORT/api/v4");
  withSyncOptions(gitlab, 8).action(
    async (host: string, project: string, dir: string, flags: MirrorFlags) => {
      process.exitCode = await (
        await import("../commands/mirror.js")
      ).mirrorGitLab(host, project, dir, flags);
    },
  );

  program
    .command("status")
    .description("check a mirror, without the network")
    .argument("<dir>", "the mirror's absolute path")
    .option("--json", "print JSON")
    .option("--deep", "also parse every file")
    .action(async (dir: string, flags: StatusFlags) => {
      process.exitCode = (await import("../commands/status.js")).status(dir, flags);
    });
}
