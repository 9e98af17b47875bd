import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, readdirSync, readFileSync, realpathSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { onTestFinished } from "vitest";

export const ROOT = resolve(import.meta.dirname, "../../..");

export function readJson(...path) {
  return JSON.parse(readFileSync(join(...path), "utf8"));
}

function packagesIn(parent) {
  return readdirSync(join(ROOT, parent), { withFileTypes: true })
    .filter((entry) => entry.isDirectory())
    .map((entry) => join(parent, entry.name))
    .map((path) => ({ ...readJson(ROOT, path, "package.json"), path }));
}

/** Each package's manifest, with its `path` from the root. */
export const libraries = packagesIn("packages");
export const published = [...libraries, ...packagesIn("apps")];

/** A directory that is removed when the test ends. */
export function scratch() {
  const dir = realpathSync(mkdtempSync(join(tmpdir(), "forge-sync-release-")));
  onTestFinished(() => rmSync(dir, { recursive: true, force: true }));
  return dir;
}

/** Gives a command's standard output, or throws with all that it printed. */
export async function run([command, ...args], options) {
  const child = spawn(command, args, { stdio: ["ignore", "pipe", "pipe"], timeout: 600_000, ...options });
  const output = { stdout: "", stderr: "" };
  for (const name of ["stdout", "stderr"]) {
    child[name].setEncoding("utf8").on("data", (text) => (output[name] += text));
  }
  const [code, signal] = await once(child, "close");
  if (code === 0) return output.stdout;
  throw new Error(
    `${command} ${args.join(" ")} ended with ${code ?? signal}\n${output.stdout}${output.stderr}`,
  );
}
