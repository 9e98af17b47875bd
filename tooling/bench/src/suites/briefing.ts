import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { people, startGitHub, type GitHubProject } from "@x/test-forge";
import { Cli } from "../briefing/cli.js";
import { duration, interleave, median, timeMs, times, withScratch } from "../measure.js";
import type { Result } from "../result.js";

const ME = ["--me", people.maintainer];
/** A cache trusts no file that changed in the last two seconds. */
const SETTLE_MS = 2100;

type Commands = Record<string, string[]>;

/** Each command's median beyond bare Node's start, and likewise that of parsing the bundles of `dir`. */
async function race(
  cli: Cli,
  rounds: number,
  commands: Commands,
  dir?: string,
): Promise<(name: string) => number> {
  const timers = Object.entries(commands).map(([name, args]) => [name, () => cli.time(args)] as const);
  for (const [, warmUp] of timers) await warmUp();
  const ms = await interleave<string>(rounds, {
    ...Object.fromEntries(timers),
    bare: () => cli.timeBareNode(),
    ...(dir !== undefined && { parsing: () => cli.timeParsing(dir) }),
  });
  return (name) => (ms[name] ?? NaN) - (ms.bare ?? NaN);
}

async function* cold(cli: Cli, dir: string): AsyncGenerator<Result> {
  const parsing = await cli.timeParsing(dir);
  for (const args of [
    ["list", dir],
    ["search", "cache", dir],
  ]) {
    let stderr = "";
    const ms = await timeMs(async () => (stderr = await cli.run(args)));
    const reports = stderr.split("indexing").length - 1;
    yield {
      case: `\`${args[0] ?? ""}\`, 10,000 items, cold cache`,
      ours: duration(ms),
      baseline: `parsing the bundles: ${duration(parsing)}`,
      figure: `${reports} lines of progress`,
      target: "shows progress",
      met: reports > 1,
    };
  }
}

async function* warm(cli: Cli, dir: string, commands: Commands): AsyncGenerator<Result> {
  const ms = await race(cli, 7, commands, dir);
  for (const name of Object.keys(commands)) {
    const ratio = ms("parsing") / ms(name);
    const isBrief = name.startsWith("`brief`");
    yield {
      case: `${name}, 10,000 items`,
      ours: duration(ms(name)),
      baseline: `parsing the bundles: ${duration(ms("parsing"))}`,
      figure: times(ratio),
      target: isBrief ? "under 300 ms" : "10×, under 300 ms",
      met: (isBrief || ratio >= 10) && ms(name) < 300,
    };
  }
}

async function show(cli: Cli, large: GitHubProject, small: GitHubProject): Promise<Result> {
  const showing = async (project: GitHubProject): Promise<string[]> => {
    const ref = project.openReview({ commits: 3 });
    for (let count = 0; count < 10; count++) project.comment(ref);
    return ["show", await cli.sync(project), String(ref.number)];
  };
  const ms = await race(cli, 31, { large: await showing(large), small: await showing(small) });
  return {
    case: "`show`, 10,000 items",
    ours: duration(ms("large")),
    baseline: `100 items: ${duration(ms("small"))}`,
    figure: `${times(ms("large") / ms("small"))} the time`,
    target: "as fast, within 10%",
    met: ms("large") <= 1.1 * ms("small"),
  };
}

async function* afterChanges(cli: Cli, project: GitHubProject, dir: string): AsyncGenerator<Result> {
  const commands = [
    ["brief", dir, ...ME],
    ["search", "cache", dir],
  ].map((args) => ({ args, samples: [] as number[] }));
  const items = project.openItems();
  for (let round = 0; round < 3; round++) {
    for (const item of items.filter((_, at) => at % 1000 === round).slice(0, 10)) project.comment(item);
    await cli.sync(project);
    // The two have a cache each, so either is the first to meet the changes.
    for (const { args, samples } of commands)
      samples.push((await cli.time(args)) - (await cli.timeBareNode()));
  }
  for (const { args, samples } of commands) {
    const ms = median(samples);
    const name = `First \`${args[0] ?? ""}\` after 10 of 10,000 items changed`;
    yield {
      case: name,
      ours: duration(ms),
      baseline: "",
      figure: duration(ms),
      target: "under 1 s",
      met: ms < 1000,
    };
  }
}

async function* hugeItems(cli: Cli, project: GitHubProject): AsyncGenerator<Result> {
  const [issue, pull] = [project.openIssue(), project.openReview({ files: 3000, commits: 250 })];
  for (let count = 1; count <= 5000; count++) {
    const body = `@user-${count - 1} ${"The same happens here after the upgrade. ".repeat(8)}Attempt ${count}.`;
    project.comment(issue, body, { by: `user-${count}` });
  }
  const dir = await cli.sync(project);
  await sleep(SETTLE_MS);
  const commands = {
    "`show` of the issue": ["show", dir, String(issue.number)],
    "`show` of the pull request": ["show", dir, String(pull.number)],
    "`search` for its last comment": ["search", '"attempt 5000"', dir],
    "`brief`": ["brief", dir, ...ME],
  };
  const ms = await race(cli, 5, commands, dir);
  const row = (name: string, ours: number): Result => ({
    case: `An issue of 5,000 comments and a pull request of 3,000 files: ${name}`,
    ours: duration(ours),
    baseline: `parsing both bundles: ${duration(ms("parsing"))}`,
    figure: `${times(ours / ms("parsing"))} the time`,
  });
  for (const name of Object.keys(commands)) yield row(name, ms(name));
  cli.clearCache();
  yield row("`brief`, cold cache", (await cli.time(commands["`brief`"])) - (await cli.timeBareNode()));
}

/** No forge takes a body this long, so it is written into the mirror. */
async function hugeBody(cli: Cli, project: GitHubProject): Promise<Result> {
  const ref = project.openIssue();
  const dir = await cli.sync(project);
  const path = join(dir, ref.dir, "issue.json");
  const body = `${"Une très longue ligne de journal. ".repeat(1_430_000)}needle`;
  writeFileSync(path, JSON.stringify({ ...(JSON.parse(readFileSync(path, "utf8")) as object), body }));
  await sleep(SETTLE_MS);
  const ms = await race(cli, 3, { search: ["search", "needle", dir] }, dir);
  return {
    case: "`search` for the last word of a 50 MB body",
    ours: duration(ms("search")),
    baseline: `parsing the bundles: ${duration(ms("parsing"))}`,
    figure: `${times(ms("search") / ms("parsing"))} the time`,
  };
}

async function* measure(
  cli: Cli,
  projects: Record<"large" | "small" | "huge", GitHubProject>,
): AsyncGenerator<Result> {
  const { large, small, huge } = projects;
  const dir = await cli.sync(large);
  await sleep(SETTLE_MS);
  yield* cold(cli, dir);
  yield* warm(cli, dir, {
    "`list`": ["list", dir],
    "`list` with a rare filter": ["list", dir, "--author", "sample-user-40", "--label", "bug", "--json"],
    "`list --sort comments`": ["list", dir, "--sort", "comments"],
    "`brief`": ["brief", dir, ...ME],
    "`search` for a rare word": ["search", "baceko", dir],
    "`search` for a word in most items": ["search", "cache", dir],
    "`search` for a phrase": ["search", '"the parser"', dir],
  });
  await cli.run(["brief", dir, ...ME, "--all", "--ack"]);
  yield* warm(cli, dir, { "`brief` after `--ack`": ["brief", dir, ...ME] });
  yield await show(cli, large, small);
  yield* afterChanges(cli, large, dir);
  yield* hugeItems(cli, huge);
  yield await hugeBody(cli, small);
}

/** All the items are open, which is the most work for a briefing. */
export async function* run(): AsyncGenerator<Result> {
  const forge = await startGitHub({ quota: false, keepRequests: false });
  try {
    const projects = {
      large: forge.addProject("acme/large").seed({ issues: 7000, reviews: 3000 }),
      small: forge.addProject("acme/small").seed({ issues: 70, reviews: 30 }),
      huge: forge.addProject("acme/huge"),
    };
    yield* await withScratch(async (scratch) => {
      const results = [];
      for await (const result of measure(new Cli(scratch), projects)) results.push(result);
      return results;
    });
  } finally {
    await forge.close();
  }
}
