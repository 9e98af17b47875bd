import { readdirSync, statSync } from "node:fs";
import { join } from "node:path";
import { MINUTE, startGitHub, type GitHubForge } from "@x/test-forge";
import { duration, times } from "../measure.js";
import type { Result } from "../result.js";
import { measureSync, type Measured } from "../sync/command.js";
import { withForge } from "../sync/site.js";

const MEMORY_MB = 400;
/** Per item, against the smallest project. */
const LINEAR_WITHIN = 1.25;

function describe({ ms, cpuMs, writtenMb, peakMb }: Measured): string {
  return `${duration(ms)}, ${duration(cpuMs)} of CPU, ${writtenMb.toFixed(0)} MB written, ${peakMb.toFixed(0)} MB of memory`;
}

function inodes(dir: string): Set<string> {
  const paths = readdirSync(dir, { recursive: true, encoding: "utf8" });
  return new Set(
    paths
      .filter((path) => /^(?!\.|manifest|changed-items).*\.json$/.test(path))
      .map((path) => `${path} ${statSync(join(dir, path)).ino}`),
  );
}

async function* cases(forge: GitHubForge, freshDir: () => string): AsyncGenerator<Result> {
  let smallest: { ms: number; writtenMb: number } | undefined;
  for (const [open, closed] of [
    [1000, 0],
    [10_000, 0],
    [10_000, 90_000],
  ] as const) {
    const total = open + closed;
    const project = forge
      .addProject(`acme/p${total}`)
      .seed({ issues: 0.7 * open, reviews: 0.3 * open, closed, seed: total });
    const dir = freshDir();
    const sync = (...flags: string[]): Promise<Measured> => {
      forge.clock.advance(10 * MINUTE);
      return measureSync(project, dir, {
        flags: ["--no-pacing", ...(closed > 0 ? ["--closed"] : []), ...flags],
      });
    };
    const name = `${total.toLocaleString("en")} items${closed > 0 ? ", 90% closed" : ""}`;
    const row = (title: string, measured: Measured, figure = "", target = "", met = true): Result => ({
      case: `${name}: ${title}`,
      ours: describe(measured),
      baseline: "",
      figure,
      target: `${target}${MEMORY_MB} MB`,
      met: met && measured.peakMb < MEMORY_MB,
    });

    const first = await sync();
    smallest ??= { ms: first.ms / total, writtenMb: first.writtenMb / total };
    const [time, bytes] = [first.ms / total / smallest.ms, first.writtenMb / total / smallest.writtenMb];
    const growth = `per item: time ${times(time)}, bytes ${times(bytes)}`;
    yield row("first sync", first, growth, "linear, ", Math.max(time, bytes) <= LINEAR_WITHIN);

    // The run after the first asks again for the mergeability that GitHub had not yet worked out.
    await sync();
    const before = inodes(dir);
    const idle = await sync();
    const rewritten = [...inodes(dir)].filter((entry) => !before.has(entry)).length;
    const cheap = rewritten === 0 && (closed > 0 || idle.cpuMs < 1000);
    yield row("idle", idle, `${rewritten} files rewritten`, closed > 0 ? "" : "1 s of CPU, ", cheap);

    for (const item of project.openItems().slice(0, 10)) project.comment(item, "A new comment");
    yield row("10 changed", await sync());
    if (closed === 0) yield row("reconciliation", await sync("--reconcile"));
  }
}

export function run(): AsyncGenerator<Result> {
  return withForge(startGitHub({ quota: false, keepRequests: false }), cases);
}
