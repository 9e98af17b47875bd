import { readIndex } from "@x/mirror";
import {
  DAY,
  HOUR,
  MINUTE,
  startGitHub,
  writeRustMirror,
  type GitHubForge,
  type Project,
} from "@x/test-forge";
import { duration, interleave, timeMs, times } from "../measure.js";
import type { Result } from "../result.js";
import { measureSync } from "../sync/command.js";
import { withForge } from "../sync/site.js";

const UNPACED = { flags: ["--no-pacing"] };

/** The fewest requests that can give a project's files: one list, one change query, and each item's own. */
function floorOf(project: Project): number {
  const pages = (rows: unknown): number => Math.ceil((rows as unknown[]).length / 100);
  const items = project.openItems();
  return items.reduce(
    (sum, { kind, number }) => {
      const files = project.expectedBundle(kind, number);
      const always = kind === "issue" ? ["events"] : ["reviews", "commits", "files", "check-runs"];
      const ifAny = kind === "issue" ? [] : ["issue-comments", "review-comments"];
      const costs = [
        ...always.map((name) => Math.max(1, pages(files[`${name}.json`]))),
        ...ifAny.map((name) => pages(files[`${name}.json`])),
      ];
      return costs.reduce((a, b) => a + b, sum + (kind === "issue" ? 0 : 1));
    },
    1 + pages(items),
  );
}

async function* requests(forge: GitHubForge, freshDir: () => string): AsyncGenerator<Result> {
  const project = forge.addProject().seed({ issues: 700, reviews: 300 });
  const [dir, baselineDir] = [freshDir(), freshDir()];
  async function baseline(): Promise<number> {
    forge.log.clear();
    await writeRustMirror(project, baselineDir);
    return forge.log.charged;
  }
  function later(options: Parameters<typeof measureSync>[2] = {}): ReturnType<typeof measureSync> {
    forge.clock.advance(10 * MINUTE);
    return measureSync(project, dir, { ...UNPACED, ...options });
  }
  const row = (
    name: string,
    ours: number,
    theirs: number,
    figure: string,
    target: string,
    met: boolean,
  ): Result => ({
    case: name,
    ours: String(ours),
    baseline: String(theirs),
    figure,
    target,
    met,
  });

  const [first, floor] = [(await later()).requests, floorOf(project)];
  const over = `${(100 * (first / floor - 1)).toFixed(2)}% over the floor of ${floor}`;
  yield row(
    "First sync of 1,000 items, requests",
    first,
    await baseline(),
    over,
    "within 2%",
    first <= 1.02 * floor,
  );

  const [idle, baselineIdle] = [(await later({ anonymous: true })).charged, await baseline()];
  yield row("Idle run, anonymous, charged", idle, baselineIdle, String(idle), "2", idle <= 2);
  await later();
  const free = (await later()).charged;
  yield row("Repeated idle run with a token, charged", free, baselineIdle, String(free), "0", free === 0);

  const [issue] = project.openItems("issue");
  if (issue) project.comment(issue, "A new comment");
  const one = (await later({ anonymous: true })).charged;
  yield row(
    "One changed issue, charged",
    one,
    await baseline(),
    `idle + ${one - idle}`,
    "idle + 1",
    one === idle + 1,
  );

  await later();
  project.driftCounters();
  forge.clock.advance(7 * DAY);
  const [weekly, theirs] = [await later(), await baseline()];
  const share = (count: number): string => `${((100 * count) / theirs).toFixed(1)}%`;
  const { requests: made, charged } = weekly;
  yield row("Weekly reconciliation, requests", made, theirs, share(made), "50%", made <= theirs / 2);
  yield row("The same with a token, charged", charged, theirs, share(charged), "10%", charged <= theirs / 10);

  forge.options.quota = {};
  forge.clock.advance(HOUR);
  const [anonymousDir, rustDir] = [freshDir(), freshDir()];
  await measureSync(project, anonymousDir, { anonymous: true, expectedCode: 3 });
  forge.clock.advance(HOUR);
  await writeRustMirror(project, rustDir, { token: null });
  const [listed = 0, theirListed = 0] = [anonymousDir, rustDir].map((path) => readIndex(path)?.length);
  yield row(
    "First anonymous run, items in index.json",
    listed,
    theirListed,
    String(listed),
    "1000",
    listed === 1000,
  );
}

async function* speed(forge: GitHubForge, freshDir: () => string): AsyncGenerator<Result> {
  const project = forge.addProject().seed({ issues: 98, reviews: 42, seed: 2 });
  const { ours, baseline } = await interleave(2, {
    ours: async () => (await measureSync(project, freshDir())).ms,
    baseline: () => timeMs(() => writeRustMirror(project, freshDir())),
  });
  yield {
    case: "First sync of 140 items with a token, 50 ms latency",
    ours: duration(ours),
    baseline: duration(baseline),
    figure: times(baseline / ours),
    target: "5×",
    met: baseline / ours >= 5,
  };
}

export async function* run(): AsyncGenerator<Result> {
  yield* withForge(startGitHub({ quota: { token: 1e6 }, keepRequests: false }), requests);
  yield* withForge(startGitHub({ latencyMs: 50 }), speed);
}
