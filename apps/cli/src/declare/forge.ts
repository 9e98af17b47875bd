import { settingsOf, type NamedSetting } from "@x/config/settings";
import type { ForgeProvider } from "@x/mirror/read";
import { InvalidArgumentError, Option, type Command } from "commander";

function parseCount(text: string): number {
  if (/^(100|[1-9]\d?)$/.test(text)) return Number(text);
  throw new InvalidArgumentError("It must be a whole number from 1 to 100.");
}

function optionFor({ key, type, help, onByDefault }: NamedSetting): Option {
  const flag = key.replaceAll("_", "-");
  if (type === "boolean") return new Option(onByDefault ? `--no-${flag}` : `--${flag}`, help);
  if (type === "count") return new Option(`--${flag} <n>`, help).argParser(parseCount);
  // A key's last word says what its value is, as in `--api-url <url>`.
  const value = type === "path" || type === "file" ? type : key.replace(/.*_/, "");
  return new Option(`--${flag} <${value === "env" ? "name" : value}>`, help);
}

/** Gives a command a flag for each setting. Of the ways to log in, it takes only one. */
export function withSettings(command: Command, settings: readonly NamedSetting[]): Command {
  for (const setting of settings) {
    const rivals = settings.filter((other) => other !== setting && other.isLogin && setting.isLogin);
    command.addOption(optionFor(setting).conflicts(rivals.map(({ property }) => property)));
  }
  return command;
}

/** Declares the command that mirrors one project of a forge. */
export function declareForgeCommand(program: Command, forge: ForgeProvider): void {
  const command = program
    .command(forge.name)
    .aliases(forge.aliases ?? [])
    .description(forge.help);
  if (forge.check.host) command.argument("<host>");
  command.argument(`<${forge.projectForm.toLowerCase()}>`).argument("<dir>", "the mirror's absolute path");
  withSettings(command, settingsOf(forge))
    .option("--request-id <id>", "for a scheduler's retry: do nothing if a run with this id has completed")
    .action(async () => {
      const [dir = "", project = "", host] = command.args.toReversed();
      const { mirrorCommand } = await import("../commands/mirror.js");
      process.exitCode = await mirrorCommand(forge, { ...command.opts(), host, project, dir });
    });
}
