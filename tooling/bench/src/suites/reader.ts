// With READER_MIRROR=/abs/dir, only the export is measured, on that mirror of a GitHub repository.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { readdirSync, rmSync, statSync } from "node:fs";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { setTimeout as sleep } from "node:timers/promises";
import { fileURLToPath } from "node:url";
import { people, startGitHub, type GitHubProject } from "@x/test-forge";
import { duration, interleave, median, timeMs, times, withScratch } from "../measure.js";
import { measureMcp } from "../reader/mcp.js";
import type { Result } from "../result.js";
import { BIN, measureNode, measureSync } from "../sync/command.js";

const RENDER_BODIES = fileURLToPath(new URL("../reader/render-bodies.js", import.meta.url));
/** A cache trusts no file that changed in the last two seconds. */
const SETTLE_MS = 2100;

async function mirrorOf(project: GitHubProject, scratch: string): Promise<string> {
  const dir = join(scratch, project.path.replace("/", "-"));
  await measureSync(project, dir, { flags: ["--no-pacing", "--concurrency", "16"] });
  return dir;
}

async function pageResult(name: string, url: string, targetMs?: number): Promise<Result> {
  const load = async (): Promise<void> => {
    const response = await fetch(url);
    const html = await response.text();
    if (!response.ok || !html.includes("stop")) throw new Error(`${name} shows no item or comment.`);
  };
  const samples = [];
  for (let round = 0; round < 22; round++) samples.push(await timeMs(load));
  const [first = NaN, ...warm] = samples;
  const ms = median(warm);
  return {
    case: `\`serve\`, 10,000 items: ${name}`,
    ours: duration(ms),
    baseline: `the first request: ${duration(first)}`,
    figure: duration(ms),
    ...(targetMs !== undefined && { target: `${targetMs} ms`, met: ms <= targetMs }),
  };
}

async function measureServe(project: GitHubProject, scratch: string): Promise<Result[]> {
  const [usual, long] = [project.openReview({ commits: 3 }), project.openReview({ commits: 20, files: 30 })];
  const body = (at: number): string =>
    `@user-${at % 40} see #${at + 1}. ${"The **cache** is read before `load()` has ended. ".repeat(6)}${at % 10 ? "" : "\n\n```js\nawait load(cache);\n```"}`;
  for (let at = 0; at < 10; at++) project.comment(usual, body(at));
  for (let at = 0; at < 500; at++) {
    project.comment(long, body(at));
    project.reviewComment(long, body(at));
  }
  const dir = await mirrorOf(project, scratch);
  await sleep(SETTLE_MS);
  const server = spawn(process.execPath, [BIN, "serve", dir, "--me", people.maintainer], {
    env: { HOME: scratch },
    stdio: ["ignore", "pipe", "ignore"],
  });
  try {
    const [root] = (await once(createInterface(server.stdout), "line")) as [string];
    const pages: [string, string, number?][] = [
      ["a list", "list", 50],
      ["a filtered list, sorted by comments", "list?label=bug&sort=comments&page=3", 50],
      ["a search for a rare word", "search?q=baceko", 50],
      ["a search for a word in most items", "search?q=cache", 50],
      ["a usual item", `acme-large/${usual.dir}`, 50],
      ["a review with 1,000 comments", `acme-large/${long.dir}`, 500],
      ["its diff", `acme-large/${long.dir}-files`, 500],
      ["the briefing", ""],
    ];
    const results = [];
    for (const [name, path, targetMs] of pages) results.push(await pageResult(name, root + path, targetMs));
    return results;
  } finally {
    server.kill();
    await once(server, "close");
  }
}

async function measureExport(dir: string, name: string, scratch: string): Promise<Result[]> {
  const out = join(scratch, "site");
  const cpuMs = async (args: string[]): Promise<number> =>
    (await measureNode(args, { env: { HOME: scratch } })).cpuMs;
  const exporting = [BIN, "export", dir, "--out", out, "--allow-private"];
  const ms = await interleave(3, {
    first() {
      rmSync(out, { recursive: true, force: true });
      return cpuMs(exporting);
    },
    again: () => cpuMs(exporting),
    floor: () => cpuMs([RENDER_BODIES, join(dir, "issues"), join(dir, "pulls")]),
  });
  const files = readdirSync(out, { recursive: true, withFileTypes: true }).filter((entry) => entry.isFile());
  const mb = files.reduce((sum, file) => sum + statSync(join(file.parentPath, file.name)).size, 0) / 1e6;
  const cpuResult = (what: string, ours: number): Result => ({
    case: `\`export\`, ${name}: ${what}`,
    ours: duration(ours),
    baseline: `parsing, and rendering each body: ${duration(ms.floor)}`,
    figure: `${times(ours / ms.floor)} the time`,
  });
  const size = `${mb.toFixed(1)} MB`;
  return [
    { ...cpuResult("CPU time", ms.first), target: "2×", met: ms.first <= 2 * ms.floor },
    cpuResult("CPU time when nothing changed", ms.again),
    {
      case: `\`export\`, ${name}: size`,
      ours: size,
      baseline: "",
      figure: `${files.length} files`,
      target: "40 MB",
      met: mb <= 40,
    },
  ];
}

export async function* run(): AsyncGenerator<Result> {
  const given = process.env.READER_MIRROR;
  if (given) return yield* await withScratch((scratch) => measureExport(given, "the given mirror", scratch));
  const forge = await startGitHub({ quota: false, keepRequests: false });
  try {
    const large = forge.addProject("acme/large").seed({ issues: 7000, reviews: 3000 });
    yield* await withScratch(async (scratch) => [
      ...(await measureServe(large, scratch)),
      ...(await measureMcp(join(scratch, "acme-large"), scratch)),
    ]);
    const medium = forge.addProject("acme/medium").seed({ issues: 1260, reviews: 540 });
    yield* await withScratch(async (scratch) =>
      measureExport(await mirrorOf(medium, scratch), "1,800 generated items", scratch),
    );
  } finally {
    await forge.close();
  }
}
