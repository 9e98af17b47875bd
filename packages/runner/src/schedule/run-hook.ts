// Runs one of the user's commands, in such a way that nothing it does can hold the syncs up.
import { spawn } from "node:child_process";
import { wordsOf } from "@x/forge-http";
import { codeOf, printable } from "@x/format";
import { RunnerError } from "../errors.js";

/** More is kept than is shown, so that a secret is still whole when it is looked for. */
const KEPT_STDERR = 10_000;
const SHOWN_STDERR = 300;
/** What a command wrote just before it exited may still be on its way. */
const LAST_WORDS_MS = 200;

interface HookOptions {
  timeoutMs: number;
  /** What the command can find in its environment, and no message may repeat. */
  tokens: readonly string[];
}

/** Arguments may hold a secret too, such as the address of a dead-man's switch, also inside a script for `sh -c`. */
function withoutSecrets(text: string, args: readonly string[], tokens: readonly string[]): string {
  const addresses = args.flatMap((arg) => arg.match(/\w+:\/\/[^\s"']+/g) ?? []);
  const secrets = [...tokens, ...args.filter((arg) => arg.length > 8), ...addresses];
  return secrets.reduce((rest, secret) => rest.replaceAll(secret, "…"), text);
}

/** Resolves when the command has ended well. `key` is its name in the configuration. */
export async function runHook(
  key: string,
  command: string | readonly string[],
  input: string,
  { timeoutMs, tokens }: HookOptions,
): Promise<void> {
  const [program, ...args] = wordsOf(command, `The command of ${key}`);
  // Its stdout would spoil `--log json`. Its own process group lets a timeout reach its children.
  const child = spawn(program, args, { detached: true, stdio: ["pipe", "ignore", "pipe"] });
  let stderr = "";
  child.stderr
    .setEncoding("utf8")
    .on("data", (text: string) => (stderr = (stderr + text).slice(-KEPT_STDERR)));
  // A command such as curl never reads the report.
  child.stdin.on("error", () => undefined).end(input);

  const problem = await new Promise<string | undefined>((resolve) => {
    let timer = setTimeout(() => {
      resolve(`did not end within ${timeoutMs / 1000} s, and was killed`);
      try {
        if (child.pid !== undefined) process.kill(-child.pid, "SIGKILL");
      } catch {
        // The whole group has ended already.
      }
    }, timeoutMs);
    child.on("error", (error) => {
      clearTimeout(timer);
      resolve(codeOf(error) === "ENOENT" ? "was not found" : `could not start (${codeOf(error) ?? ""})`);
    });
    child.on("exit", (code, signal) => {
      clearTimeout(timer);
      const end = (): void => {
        clearTimeout(timer);
        resolve(code === 0 ? undefined : signal ? `was killed by ${signal}` : `exited with ${String(code)}`);
      };
      // A program that it left in the background keeps stderr open, so that "close" may never come.
      timer = setTimeout(end, LAST_WORDS_MS);
      child.on("close", end);
    });
  });
  child.stdin.destroy();
  child.stderr.destroy();
  if (problem === undefined) return;
  const said = printable(withoutSecrets(stderr, args, tokens).slice(-SHOWN_STDERR));
  const message = `The command of ${key}, ${program.replace(/=.*/s, "=…")}, ${problem}${said ? `: ${said}` : "."}`;
  throw new RunnerError("ERR_HOOK", message, {
    hint: "It stopped nothing. No shell runs it, so write a pipe or a variable as: sh -c 'COMMAND'",
  });
}
