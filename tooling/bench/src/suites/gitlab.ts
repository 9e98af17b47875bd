import { existsSync } from "node:fs";
import { join } from "node:path";
import {
  MINUTE,
  setUpGlab,
  startGitLab,
  writeRustMirror,
  type GitLabForge,
  type GitLabProject,
} from "@x/test-forge";
import { duration, timeMs, times } from "../measure.js";
import type { Result } from "../result.js";
import { measureSync } from "../sync/command.js";
import { withForge } from "../sync/site.js";

/** `REAL_GLAB=/abs/path/glab` adds the rows for a real glab. */
const GLABS = [
  { name: "the stand-in glab", binary: undefined, targets: { glab: 3, https: 7 } },
  ...(process.env.REAL_GLAB
    ? [{ name: "a real glab", binary: process.env.REAL_GLAB, targets: { glab: 2, https: 15 } }]
    : []),
];

async function* speed(
  forge: GitLabForge,
  project: GitLabProject,
  freshDir: () => string,
): AsyncGenerator<Result> {
  for (const { name, binary, targets } of GLABS) {
    const glab = setUpGlab(forge, { binary });
    const throughGlab = await measureSync(project, freshDir(), { glab });
    forge.log.clear();
    const baselineMs = await timeMs(() => writeRustMirror(project, freshDir(), { glab }));
    const baseline = `${duration(baselineMs)}, ${forge.log.total} calls`;
    for (const [title, { ms, requests }, target] of [
      [`First sync through ${name}`, throughGlab, targets.glab],
      [`First sync over HTTPS, against ${name}`, await measureSync(project, freshDir()), targets.https],
    ] as const) {
      const ours = `${duration(ms)}, ${requests} calls`;
      yield {
        case: title,
        ours,
        baseline,
        figure: times(baselineMs / ms),
        target: `${target}×`,
        met: baselineMs / ms >= target,
      };
    }
  }
}

async function* calls(
  forge: GitLabForge,
  project: GitLabProject,
  freshDir: () => string,
): AsyncGenerator<Result> {
  const dir = freshDir();
  const stop = new AbortController();
  forge.beforeRequest = () => (forge.log.total === 350 ? stop.abort() : undefined);
  await measureSync(project, dir, { signal: stop.signal, expectedCode: 3 });
  forge.beforeRequest = undefined;
  const finished = project.items().filter((item) => existsSync(join(dir, item.dir, "sync-meta.json")));
  await measureSync(project, dir);
  const again = finished.filter(
    (item) => forge.log.matching(`/${item.dir.replace("-", "_")}/`).length > 0,
  ).length;
  yield {
    case: "Run after an interruption, finished bundles fetched again",
    ours: `${again} of ${finished.length}`,
    baseline: "",
    figure: String(again),
    target: "0",
    met: again === 0,
  };

  const baselineDir = freshDir();
  forge.latencyMs = 0;
  await writeRustMirror(project, baselineDir);
  forge.clock.advance(10 * MINUTE);
  const { requests } = await measureSync(project, dir);
  forge.log.clear();
  await writeRustMirror(project, baselineDir);
  const ours = String(requests);
  yield {
    case: "Idle run, calls",
    ours,
    baseline: String(forge.log.total),
    figure: ours,
    target: "7",
    met: requests <= 7,
  };

  project.pushToTargetBranch();
  const afterPush = (await measureSync(project, dir)).requests;
  yield {
    case: "Run after a push to the target branch, calls",
    ours: String(afterPush),
    baseline: "",
    figure: String(afterPush),
    target: "7",
    met: afterPush <= 7,
  };
}

/** The floor is the round trips alone, at the 8 downloads that run side by side. */
async function* attachments(forge: GitLabForge, freshDir: () => string): AsyncGenerator<Result> {
  const project = forge.addProject("acme/screenshots");
  const links = Array.from({ length: 400 }, (_, at) => project.upload(`${at}.png`, "x".repeat(200_000)));
  project.openIssue({ body: links.join("\n") });
  forge.latencyMs = 50;
  const [without, saved] = [
    await measureSync(project, freshDir()),
    await measureSync(project, freshDir(), { flags: ["--attachments"] }),
  ];
  const floorMs = (links.length / 8) * forge.latencyMs;
  yield {
    case: "400 attachments of 200 kB, against their round trips alone",
    ours: `${duration(saved.ms - without.ms)}, ${saved.requests - without.requests} calls, ${Math.round(saved.peakMb)} MB`,
    baseline: duration(floorMs),
    figure: times(floorMs / (saved.ms - without.ms)),
  };
}

export function run(): AsyncGenerator<Result> {
  return withForge(startGitLab({ latencyMs: 50 }), async function* (forge, freshDir) {
    const project = forge.addProject().seed({ issues: 100, reviews: 50 });
    yield* speed(forge, project, freshDir);
    yield* calls(forge, project, freshDir);
    yield* attachments(forge, freshDir);
  });
}
