import { execFile } from "node:child_process";
import { promisify } from "node:util";
import { updateRepository } from "@x/code";
import { HOUR, startGitHub, type GitHubForge, type GitHubProject } from "@x/test-forge";
import { addHistory } from "../code/history.js";
import { duration, interleave, timeMs, times } from "../measure.js";
import type { Result } from "../result.js";
import { BIN, measureNode, measureSync } from "../sync/command.js";
import { withForge } from "../sync/site.js";

const FETCH_WITHIN = 1.2;
const DIFF_MS = 300;

async function* fetching(
  project: GitHubProject,
  name: string,
  freshDir: () => string,
): AsyncGenerator<Result> {
  const remote = { url: `${project.forge.origin}/${project.path}.git`, caFile: project.forge.caFile };
  const env = { PATH: process.env.PATH, GIT_SSL_CAINFO: remote.caFile };
  const git = (...args: string[]): Promise<unknown> => promisify(execFile)("git", args, { env });
  const update = (dir: string): Promise<unknown> =>
    updateRepository(dir, remote, { reviewRefs: "refs/pull/*/head" });
  const row = (what: string, { ours, peer }: { ours: number; peer: number }): Result => ({
    case: `${name}: ${what}`,
    ours: duration(ours),
    baseline: duration(peer),
    figure: `${times(ours / peer)} the time`,
  });

  let [own, mirror] = ["", ""];
  const first = await interleave(5, {
    ours: () => timeMs(() => update((own = freshDir()))),
    peer: () => timeMs(() => git("clone", "--quiet", "--mirror", remote.url, (mirror = freshDir()))),
  });
  yield {
    ...row("first copy", first),
    target: `at most ${FETCH_WITHIN}×`,
    met: first.ours <= FETCH_WITHIN * first.peer,
  };

  const again = (change: () => unknown): Promise<{ ours: number; peer: number }> =>
    interleave(5, {
      ours: () => (change(), timeMs(() => update(own))),
      peer: () => (change(), timeMs(() => git("-C", mirror, "fetch", "--quiet", "--prune"))),
    });
  yield row("nothing new, against git fetch", await again(() => undefined));
  yield row(
    "a new commit, against git fetch",
    await again(() => project.code.add("main", { "NEWS.md": `${Math.random()}` })),
  );
}

/** The review began 5,000 commits ago, and was then rebased and changed. */
async function diffSince(project: GitHubProject, dir: string): Promise<Result> {
  const { code, forge } = project;
  const pull = project.openReviewOf(
    code.commit(code.git(["rev-parse", "main~5000"]), { "cache.js": "limit(10);\n" }),
  );
  project.approve(pull, { by: forge.login });
  forge.clock.advance(HOUR);
  project.pushCommit(pull, code.commit(code.git(["rev-parse", "main"]), { "cache.js": "limit(20);\n" }));
  await measureSync(project, dir, { flags: ["--code"] });
  const args = [BIN, "diff", dir, String(pull.number), "--since", "mine", "--me", forge.login];
  const { ours } = await interleave(7, {
    ours: async () => (await measureNode(args, { env: { HOME: `${dir}-home` } })).ms,
  });
  const name = "100,000 commits: diff --since mine after a rebase, the whole process";
  return {
    case: name,
    ours: duration(ours),
    baseline: "",
    figure: "",
    target: `${DIFF_MS} ms`,
    met: ours < DIFF_MS,
  };
}

async function* cases(forge: GitHubForge, freshDir: () => string): AsyncGenerator<Result> {
  for (const [commits, refs] of [
    [2000, 100],
    [2000, 50_000],
    [100_000, 0],
  ] as const) {
    const project = forge.addProject(`acme/p${commits}-${refs}`);
    addHistory(project.code, commits, refs);
    if (refs === 0) yield await diffSince(project, freshDir());
    yield* fetching(
      project,
      `${commits.toLocaleString("en")} commits, ${refs.toLocaleString("en")} further refs`,
      freshDir,
    );
  }
}

export function run(): AsyncGenerator<Result> {
  return withForge(startGitHub({ keepRequests: false }), cases);
}
