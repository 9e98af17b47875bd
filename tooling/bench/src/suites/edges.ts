import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import {
  startGitHub,
  startGitLab,
  writeRustMirror,
  type Fault,
  type Forge,
  type Project,
} from "@x/test-forge";
import { duration, interleave, timeMs, times } from "../measure.js";
import type { Result } from "../result.js";
import { BIN, measureNode, measureSync } from "../sync/command.js";
import { withForge } from "../sync/site.js";

const SHAPES: Record<string, (project: Project) => unknown> = {
  "one issue with 5,000 comments"(project) {
    const issue = project.openIssue();
    for (let n = 0; n < 5000; n++) project.comment(issue, `Comment ${n}. ${"Some words. ".repeat(20)}`);
  },
  "a review of 3,000 files": (project) => project.openReview({ files: 3000 }),
  "10 open and 90 closed items": (project) => project.seed({ issues: 7, reviews: 3, closed: 90, seed: 9 }),
};

async function* shapes(forge: Forge<Project>, freshDir: () => string): AsyncGenerator<Result> {
  for (const [at, [name, fill]] of Object.entries(SHAPES).entries()) {
    const project = forge.addProject(`acme/shape-${at}`);
    fill(project);
    forge.clock.advance(600_000);
    const { ours, baseline } = await interleave(1, {
      ours: async () => (await measureSync(project, freshDir())).ms,
      baseline: () => timeMs(() => writeRustMirror(project, freshDir())),
    });
    const title = `First sync from ${forge.provider}, 50 ms latency: ${name}`;
    yield { case: title, ours: duration(ours), baseline: duration(baseline), figure: times(baseline / ours) };
  }
}

/** A bot that rewrites its report in place leaves an earlier text with each sync. */
async function* earlierTexts(forge: Forge<Project>, freshDir: () => string): AsyncGenerator<Result> {
  const [project, dir] = [forge.addProject("acme/edited"), freshDir()];
  const issue = project.openIssue();
  const id = project.comment(issue, "The first report");
  async function sync(): Promise<number> {
    forge.clock.advance(600_000);
    return (await measureSync(project, dir)).ms;
  }
  await sync();
  project.editComment(issue, id, "The last report");
  await sync();
  const path = join(dir, ".forge-sync/earlier", `${issue.dir}.json`);
  const [first] = JSON.parse(readFileSync(path, "utf8")) as object[];
  const report = (n: number): string => `Report ${n} on #${n}. ${"Some words. ".repeat(80)}`;
  writeFileSync(
    path,
    JSON.stringify(Array.from({ length: 8000 }, (_, n) => ({ ...first, text: report(n) }))),
  );
  const { ours } = await interleave(3, {
    ours() {
      project.comment(issue, "A new comment");
      return sync();
    },
  });
  yield {
    case: "One new comment on an item with 8,000 earlier texts",
    ours: duration(ours),
    baseline: "",
    figure: "",
    target: "1 s",
    met: ours <= 1000,
  };
}

async function* starts(forge: Forge<Project>, freshDir: () => string): AsyncGenerator<Result> {
  const dir = freshDir();
  await measureSync(forge.addProject().seed({ issues: 14, reviews: 6 }), dir);
  for (const args of [["--help"], ["--version"], ["status", dir]]) {
    const { ours, bare } = await interleave(31, {
      ours: async () => (await measureNode([BIN, ...args])).ms,
      bare: async () => (await measureNode(["-e", ""])).ms,
    });
    yield {
      case: `\`${args[0] ?? ""}\`, against bare Node`,
      ours: duration(ours),
      baseline: duration(bare),
      figure: times(ours / bare),
      target: "2.5× at most",
      met: ours / bare <= 2.5,
    };
  }
}

async function* refusals(forge: Forge<Project>, freshDir: () => string): AsyncGenerator<Result> {
  const project = forge.addProject("acme/hostile").seed({ issues: 1 });
  const loop = { link: `<${forge.apiUrl}/repos/acme/hostile/issues/1/timeline>; rel="next"` };
  const faults: Record<string, Fault> = {
    "A response of 200 MiB with no length": {
      body: " ".repeat(200 * 2 ** 20),
      headers: { "content-length": null },
    },
    "A response that nests 10,000,000 levels": { body: "[".repeat(1e7) + "]".repeat(1e7) },
    "A chain of pages that loops": { headers: loop },
  };
  for (const [name, fault] of Object.entries(faults)) {
    const injected = forge.inject({ ...fault, match: "timeline", times: Infinity });
    const capped = {
      node: ["--max-old-space-size=128"],
      signal: AbortSignal.timeout(20_000),
    };
    const { ms, peakMb, stderr } = await measureSync(project, freshDir(), capped);
    injected.remove();
    const clear = /limit of|in a loop/.test(stderr);
    const ours = `${duration(ms)}, ${peakMb.toFixed(0)} MB`;
    yield {
      case: name,
      ours,
      baseline: "",
      figure: clear ? "refused" : "unclear",
      target: "refused",
      met: clear,
    };
  }
}

export async function* run(): AsyncGenerator<Result> {
  yield* withForge(startGitHub(), starts);
  yield* withForge(startGitHub(), refusals);
  yield* withForge(startGitHub(), earlierTexts);
  yield* withForge(startGitHub({ latencyMs: 50 }), shapes);
  yield* withForge(startGitLab({ latencyMs: 50 }), shapes);
}
