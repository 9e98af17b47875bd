import { startGitHub, writeRustMirror, type GitHubForge } from "@x/test-forge";
import { closedItems, discussions } from "../github/history.js";
import { openItems } from "../github/open-items.js";
import { duration, interleave, timeMs, times } from "../measure.js";
import type { Result } from "../result.js";
import { measureSync } from "../sync/command.js";
import { withForge } from "../sync/site.js";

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
  for (const cases of [openItems, closedItems, discussions])
    yield* withForge(startGitHub({ quota: { token: 1e6 } }), cases);
  yield* withForge(startGitHub({ latencyMs: 50 }), speed);
}
