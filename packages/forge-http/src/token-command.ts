import { execFile, type ExecFileException } from "node:child_process";
import { promisify } from "node:util";
import { wordsOf } from "./command.js";
import { HttpError } from "./errors.js";
import { isToken, tokenFromEnvironment } from "./options.js";
import { TokenSource } from "./token-source.js";

/** Long enough to unlock a password manager. */
const TIMEOUT_MS = 120_000;
const HINT =
  "Run it yourself to see why. No shell runs it, so write a pipe or a variable as: sh -c 'COMMAND'";

function describeFailure({ code, killed, signal }: ExecFileException): string {
  if (code === "ENOENT") return "was not found";
  if (code === "EACCES") return "is not executable";
  if (typeof code === "string") return `failed with ${code}`;
  if (killed) return `did not end within ${TIMEOUT_MS / 1000} s`;
  return signal ? `was killed by ${signal}` : `exited with ${String(code)}`;
}

async function runForToken(program: string, args: string[], signal: AbortSignal): Promise<string> {
  const name = program.replace(/=.*/s, "=…");
  const failure = (what: string): HttpError =>
    new HttpError("ERR_NO_ACCESS", `The token command, ${name}, ${what}.`, { hint: HINT });
  const running = promisify(execFile)(program, args, { signal, timeout: TIMEOUT_MS, killSignal: "SIGKILL" });
  running.child.stdin?.end();
  // The error holds what the command printed, so it is not kept as the cause.
  const { stdout } = await running.catch((error: unknown) => {
    throw failure(describeFailure(error as ExecFileException));
  });
  const token = stdout.trim();
  // `echo $TOKEN` prints the variable's name, since no shell expands it.
  if (isToken(token) && !token.startsWith("$")) return token;
  throw failure(token === "" ? "printed nothing" : "printed something other than a token alone");
}

/** The token that a command prints. The command is a line as typed, or its words. No shell runs it. */
export function tokenFromCommand(command: string | readonly string[]): TokenSource {
  const [program, ...args] = wordsOf(command, "The token command");
  return new TokenSource((signal) => runForToken(program, args, signal));
}

/** The token that a user chose with `--token-command` or `--token-env`, if any. */
export function chosenToken(settings: {
  tokenCommand?: string | readonly string[];
  tokenEnv?: string;
}): string | TokenSource | undefined {
  const { tokenCommand, tokenEnv } = settings;
  if (tokenCommand !== undefined) return tokenFromCommand(tokenCommand);
  return tokenEnv === undefined ? undefined : tokenFromEnvironment(tokenEnv);
}
