import { execFile } from "node:child_process";
import { mkdirSync, writeFileSync } from "node:fs";
import { devNull } from "node:os";
import { join } from "node:path";
import { promisify } from "node:util";
import { MINUTE, seededRng, type GitHubForge } from "@x/test-forge";
import { duration, median, timeMs, times } from "../measure.js";
import type { Result } from "../result.js";
import { BIN, measureNode, measureSync } from "../sync/command.js";

const ITEMS = 10_000;
const CHANGED = 10;
const ROUNDS = 7;
const GIT_ENV = {
  PATH: process.env.PATH,
  GIT_CONFIG_GLOBAL: devNull,
  GIT_CONFIG_PARAMETERS: "'user.name=Bench' 'user.email=bench@example.com' 'gc.auto=0'",
};

/** `publish` against `git add -A` and `git commit` on the same files. Both must end with the same tree. */
export async function* publishRows(
  forge: GitHubForge,
  freshDir: () => string,
  open: number,
): AsyncGenerator<Result> {
  const seed = { issues: 0.7 * open, reviews: 0.3 * open, closed: ITEMS - open };
  const project = forge.addProject(`acme/open${open}`).seed(seed);
  const [dir, gitDir] = [freshDir(), freshDir()];
  const sync = (): Promise<unknown> => measureSync(project, dir, { flags: ["--no-pacing", "--closed"] });
  const git = async (repo: string, ...args: string[]): Promise<string> =>
    (await promisify(execFile)("git", ["--git-dir", repo, ...args], { cwd: dir, env: GIT_ENV })).stdout;
  const contenders = {
    ours: async () => (await measureNode([BIN, "publish", dir])).ms,
    node: async () => (await measureNode(["-e", ""])).ms,
    plain: () =>
      timeMs(async () => {
        await git(gitDir, "--work-tree=.", "add", "-A");
        await git(gitDir, "--work-tree=.", "commit", "--quiet", "-m", "Update");
      }),
  };

  await sync();
  await git(gitDir, "init", "--quiet", "--bare", "--template=");
  mkdirSync(join(gitDir, "info"));
  writeFileSync(join(gitDir, "info/exclude"), "/.forge-sync\n/README-PRIVATE.txt\n");
  const name = `${ITEMS.toLocaleString("en")} items, ${open.toLocaleString("en")} open`;
  const first = { ours: await contenders.ours(), plain: await contenders.plain() };
  yield {
    case: `${name}: first publish`,
    ours: duration(first.ours),
    baseline: duration(first.plain),
    figure: times(first.plain / first.ours),
  };

  const samples = { ours: [] as number[], node: [] as number[], plain: [] as number[] };
  const rng = seededRng(open);
  const order = ["ours", "node", "plain"] as const;
  for (let round = 0; round < ROUNDS; round++) {
    const items = project.openItems();
    const at = Math.floor(rng() * (items.length / CHANGED));
    forge.clock.advance(10 * MINUTE);
    for (const item of items.filter((_, index) => index % (items.length / CHANGED) === at))
      project.comment(item, "A new comment");
    forge.clock.advance(10 * MINUTE);
    await sync();
    for (const each of round % 2 ? order.toReversed() : order) samples[each].push(await contenders[each]());
  }
  const trees = await Promise.all(
    [gitDir, join(dir, ".forge-sync/history.git")].map((repo) => git(repo, "rev-parse", "HEAD^{tree}")),
  );
  if (trees[0] !== trees[1]) throw new Error("publish and git add -A made different trees.");

  const [ours, plain] = [median(samples.ours) - median(samples.node), median(samples.plain)];
  yield {
    case: `${name}: publish of ${CHANGED} changed`,
    ours: `${duration(ours)} beyond Node's ${duration(median(samples.node))}`,
    baseline: duration(plain),
    figure: times(plain / ours),
    target: "2×",
    met: plain / ours >= 2,
  };
}
