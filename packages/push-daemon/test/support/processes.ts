import { spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import { defer } from "./git.js";

export const canTrace = spawnSync("strace", ["-o", "/dev/null", "true"]).status === 0;

function table() {
  const { stdout, pid: own } = spawnSync("ps", ["-A", "-o", "pid=,ppid=,stat=,args="], { encoding: "utf8" });
  return Array.from(
    stdout.matchAll(/^ *(\d+) +(\d+) +(\S+) +(.*)$/gm),
    ([, pid, parent, state, command]) => ({
      pid: Number(pid),
      parent: Number(parent),
      state,
      command,
    }),
  ).filter(({ pid, state }) => pid !== own && !state.startsWith("Z"));
}

export function descendants(root = process.pid, all = table()) {
  return all
    .filter(({ parent }) => parent === root)
    .flatMap((child) => [child, ...descendants(child.pid, all)]);
}

export const survivors = (processes) => table().filter(({ pid }) => processes.some((old) => old.pid === pid));

/** Runs a program that uses the built package, as `lib`. Its arguments are in `args`. */
export function host(source, args, shellSetup = ":") {
  const entry = JSON.stringify(new URL("../../dist/index.js", import.meta.url));
  const program = `import * as lib from ${entry}; const args = process.argv.slice(1);\n${source}`;
  const node = [process.execPath, "--input-type=module", "-e", program, ...args];
  const child = spawn("sh", ["-c", `${shellSetup}; exec "$@"`, "sh", ...node]);
  const output = { stdout: "", stderr: "" };
  child.stdout.on("data", (text) => (output.stdout += text));
  child.stderr.on("data", (text) => (output.stderr += text));
  const ended = once(child, "close").then(([code]) => ({ code, ...output }));
  defer(() => {
    child.kill("SIGKILL");
    return ended;
  });
  return { child, output, ended };
}
