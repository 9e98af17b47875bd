import { Argument, type Command } from "commander";
import type { Shell } from "../completion/scripts.js";

const SHELLS: readonly Shell[] = ["bash", "zsh", "fish"];

export function declareCompletionCommands(program: Command): void {
  program
    .command("completion")
    .description("print the script that completes commands and options in a shell")
    .addArgument(new Argument("<shell>", "the shell").choices(SHELLS))
    .action(async (shell: Shell) => {
      process.stdout.write((await import("../completion/scripts.js")).SCRIPTS[shell]);
    });

  // The scripts call this at each Tab, so that they need no change when a command or an option is added.
  program
    .command("__complete", { hidden: true })
    .argument("[words...]")
    .action(async (words: string[]) => {
      const { complete } = await import("../completion/complete.js");
      for (const line of await complete(program, words)) console.log(line);
    });
}
