import { spawn } from "node:child_process";
import { once } from "node:events";
import type { Readable } from "node:stream";
import { text } from "node:stream/consumers";
import { fileURLToPath } from "node:url";
import type { Glab, Project } from "@x/test-forge";

export const BIN = fileURLToPath(new URL("../../../../apps/cli/bin/forge-sync.js", import.meta.url));
const USAGE = fileURLToPath(new URL("usage.cjs", import.meta.url));

export interface Measured {
  stderr: string;
  ms: number;
  cpuMs: number;
  peakMb: number;
  /** As the kernel counts them, in whole blocks. */
  writtenMb: number;
}

export interface MeasureOptions {
  env?: Record<string, string>;
  /** Default: 0. */
  expectedCode?: number;
  signal?: AbortSignal;
}

/** Runs Node with these arguments and a bare environment, and tells what it used. */
export async function measureNode(args: string[], options: MeasureOptions = {}): Promise<Measured> {
  const { env, expectedCode = 0, signal } = options;
  const start = performance.now();
  const child = spawn(process.execPath, ["--require", USAGE, ...args], {
    env: { PATH: process.env.PATH, ...env },
    stdio: ["ignore", "ignore", "pipe", "pipe"],
  });
  signal?.addEventListener("abort", () => child.kill("SIGINT"));
  const [stderr, report] = await Promise.all([
    text(child.stdio[2] as Readable),
    text(child.stdio[3] as Readable),
    once(child, "close"),
  ]);
  const ms = performance.now() - start;
  if (child.exitCode !== expectedCode)
    throw new Error(`${args.join(" ")} exited with ${String(child.exitCode)}: ${stderr}`);
  const usage = JSON.parse(report) as NodeJS.ResourceUsage;
  return {
    stderr,
    ms,
    cpuMs: (usage.userCPUTime + usage.systemCPUTime) / 1000,
    peakMb: (usage.maxRSS * 1024) / 1e6,
    writtenMb: (usage.fsWrite * 512) / 1e6,
  };
}

export interface SyncOptions extends MeasureOptions {
  flags?: string[];
  anonymous?: boolean;
  glab?: Glab;
  /** Options of Node itself. */
  node?: string[];
}

/** Runs the CLI's sync of a project, and counts what reached the forge. */
export async function measureSync(
  project: Project,
  dir: string,
  options: SyncOptions = {},
): Promise<Measured & { requests: number; charged: number }> {
  const { flags = [], anonymous, glab, node = [] } = options;
  const { forge } = project;
  const name = forge.provider === "github" ? [project.path] : ["localhost", project.path];
  const access = glab ? [] : ["--api-url", forge.apiUrl, ...(anonymous ? [] : ["--token-env", "TOKEN"])];
  const env = glab?.env ?? { NODE_EXTRA_CA_CERTS: forge.caFile, TOKEN: forge.token };
  forge.log.clear();
  const args = [...node, BIN, forge.provider, ...name, dir, ...access, ...flags];
  const measured = await measureNode(args, { ...options, env });
  return { ...measured, requests: forge.log.total, charged: forge.log.charged };
}
