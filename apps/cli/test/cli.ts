import { spawn } from "node:child_process";
import { once } from "node:events";
import { tmpdir } from "node:os";
import { fileURLToPath } from "node:url";
import { onTestFinished } from "vitest";

export const BIN = fileURLToPath(new URL("../bin/forge-sync.js", import.meta.url));

/** Starts the built CLI, with nothing of this process's environment but PATH. `prefix` wraps the command. */
export function start(args, { env = {}, cwd = tmpdir(), prefix = [] } = {}) {
  const [command, ...rest] = [...prefix, process.execPath, BIN, ...args];
  const child = spawn(command, rest, { cwd, env: { PATH: process.env.PATH, ...env } });
  onTestFinished(() => void child.kill("SIGKILL"));
  const output = { stdout: "", stderr: "" };
  for (const name of ["stdout", "stderr"]) {
    child[name].setEncoding("utf8").on("data", (text) => (output[name] += text));
  }
  const done = once(child, "close").then(([code, signal]) => ({ code, signal, ...output }));
  return { child, output, done };
}

/** Runs the built CLI to its end. Gives `{code, stdout, stderr}`. */
export function run(args, options) {
  return start(args, options).done;
}
