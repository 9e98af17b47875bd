// What 700 issues and 300 pull requests cost: first, when idle, and weekly.
import { readIndex } from "@x/mirror";
import {
  DAY,
  HOUR,
  MINUTE,
  seededRng,
  writeRustMirror,
  type GitHubForge,
  type GitHubProject,
} from "@x/test-forge";
import type { Result } from "../result.js";
import { atMost, computeMergeabilityOnDemand, countSync, type Counts } from "./counts.js";

const SOON = 10 * MINUTE;
const WEEK = 7 * DAY;
const ANONYMOUS = { anonymous: true };

/** The fewest REST requests for the Rust tool's files: one list, one change query, and each item's own. */
function floorOf(project: GitHubProject): number {
  const pages = (rows: unknown): number => Math.ceil((rows as unknown[]).length / 100);
  const items = project.openItems();
  const costs = items.flatMap(({ kind, number }) => {
    const files = project.expectedBundle(kind, number);
    if (kind === "issue") return Math.max(1, pages(files["events.json"]));
    return [
      1,
      ...["reviews", "commits", "files", "check-runs"].map((name) =>
        Math.max(1, pages(files[`${name}.json`])),
      ),
      ...["issue-comments", "review-comments"].map((name) => pages(files[`${name}.json`])),
    ];
  });
  return costs.reduce((a, b) => a + b, 1 + pages(items));
}

/** The requests for the items that a pass takes through REST whatever their pulse, unless they changed too. */
function rotationRequests({ forge }: GitHubProject, pass: number, changed: ReadonlySet<number>): number {
  return forge.log.matching(({ path }) => {
    // The test forge ends a commit's name with the number of its pull request.
    const [, number, hex] = /\/(?:issues|pulls)\/(\d+)|\/commits\/\w+(\w{6})\//.exec(path) ?? [];
    const item = Number(number ?? `0x${hex ?? ""}`);
    return item % 13 === pass && !changed.has(item);
  }).length;
}

/** Changes 5% of the items in ways that move no `updated_at`, and gives their numbers. */
function changeSilently(project: GitHubProject): Set<number> {
  const rng = seededRng(5);
  const shuffled = project
    .openItems()
    .map((item) => ({ item, key: rng() }))
    .sort((a, b) => a.key - b.key);
  const chosen = shuffled.slice(0, shuffled.length / 20).map(({ item }) => item);
  project.silently(() => {
    for (const [at, item] of chosen.entries()) {
      if (at % 3 === 0) project.react(item);
      else if (at % 3 === 1) project.crossReference(item, chosen[0] ?? item);
      else project.comment(item, "Unnoticed");
    }
  });
  return new Set(chosen.map(({ number }) => number));
}

async function* weeklyPasses(project: GitHubProject, dir: string, baseline: number): AsyncGenerator<Result> {
  for (const [pass, name, limit] of [
    [0, "nothing changed", 100],
    [1, "5% changed silently", 200],
  ] as const) {
    const changed = pass === 0 ? new Set<number>() : changeSilently(project);
    project.driftCounters();
    const { requests, charged, points } = await countSync(project, dir, WEEK);
    const rotation = rotationRequests(project, pass, changed);
    yield atMost(
      `Weekly pass, ${name}: requests`,
      requests - rotation,
      limit,
      baseline,
      `and ${rotation} for a thirteenth of the items`,
    );
    yield atMost(
      "The same, charged, the thirteenth included",
      charged,
      limit,
      baseline,
      `${points} are GraphQL points`,
    );
  }
  project.forge.options.graphql = false;
  project.driftCounters();
  const { requests, charged } = await countSync(project, dir, WEEK);
  yield {
    case: "Weekly pass without GraphQL: requests",
    ours: String(requests),
    baseline: String(baseline),
    figure: `${charged} charged`,
  };
}

export async function* openItems(forge: GitHubForge, freshDir: () => string): AsyncGenerator<Result> {
  const project = forge.addProject().seed({ issues: 700, reviews: 300 });
  const [dir, baselineDir] = [freshDir(), freshDir()];
  const sync = (afterMs: number, options = {}): Promise<Counts> => countSync(project, dir, afterMs, options);
  async function baseline(): Promise<number> {
    forge.log.clear();
    await writeRustMirror(project, baselineDir);
    return forge.log.charged;
  }

  const [floor, whole] = [floorOf(project), await baseline()];
  computeMergeabilityOnDemand(project);
  const first = await sync(SOON);
  const extra = `the floor is ${floor}; and ${first.queries} queries for ${first.points} points`;
  yield atMost(
    "First sync with a token: REST requests",
    first.requests - first.queries,
    Math.floor(1.02 * floor),
    whole,
    extra,
  );

  const idle = await sync(SOON, ANONYMOUS);
  yield atMost("Idle run without a token: charged", idle.charged, 2, await baseline());
  await sync(SOON);
  const again = await sync(SOON);
  yield atMost("Repeated idle run with a token: requests", again.requests, 2, "", `${again.charged} charged`);
  const hourly = await sync(HOUR);
  yield {
    case: "Idle run with the hourly pulse: requests",
    ours: String(hourly.requests),
    baseline: "",
    figure: `${hourly.charged} charged`,
  };

  const [issue] = project.openItems("issue");
  if (issue) project.comment(issue, "A new comment");
  const one = await sync(SOON, ANONYMOUS);
  yield atMost("One changed issue without a token: charged", one.charged, 3, await baseline());
  await sync(SOON);
  yield* weeklyPasses(project, dir, whole);

  forge.options.quota = {};
  const [anonymousDir, rustDir] = [freshDir(), freshDir()];
  await countSync(project, anonymousDir, HOUR, { ...ANONYMOUS, expectedCode: 3 });
  forge.clock.advance(HOUR);
  await writeRustMirror(project, rustDir, { token: null });
  const [listed = 0, theirs = 0] = [anonymousDir, rustDir].map((path) => readIndex(path)?.length);
  yield {
    case: "First run without a token: items in index.json",
    ours: String(listed),
    baseline: String(theirs),
    figure: "",
    target: "1000",
    met: listed === 1000,
  };
}
