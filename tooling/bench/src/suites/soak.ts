import { execFileSync } from "node:child_process";
import { symlinkSync, writeFileSync } from "node:fs";
import { setTimeout } from "node:timers/promises";
import { seededRng, startGitHub, startGitLab, type GitHubForge, type GitLabForge } from "@x/test-forge";
import type { Result } from "../result.js";
import { compare } from "../runner/compare.js";
import { Troubles, type Subject } from "../runner/troubles.js";
import { Watcher, type Sample } from "../runner/watcher.js";
import { withForge } from "../sync/site.js";

const ROUNDS = 500;
/** The kills come early, so that one process lives long enough to show a leak. */
const ROUNDS_WITH_KILLS = 150;
const KILL_EVERY = 15;
const QUIET_ROUNDS = 3;

function entry({ project, dir, remote }: Subject): string {
  const { provider, apiUrl } = project.forge;
  return `[[mirror]]
${provider} = "${project.path}"
${provider === "github" ? "closed = true\npacing = false" : 'host = "localhost"'}
dir = "${dir}"
api_url = "${apiUrl}"
token_env = "${provider}"
publish = { remote = "${remote}", allow_private = true }
`;
}

/**
 * Compares the second fifth of the samples, when the code has warmed up, with the last.
 * It takes the lowest of each, since a sample may fall in the middle of a push.
 */
function flatness(title: string, samples: Sample[], key: keyof Sample, allowance: number): Result {
  const fifth = Math.floor(samples.length / 5);
  const [early, late] = [samples.slice(fifth, 2 * fifth), samples.slice(-fifth)].map((part) =>
    Math.min(...part.map((sample) => sample[key])),
  ) as [number, number];
  return {
    case: title,
    ours: `${late.toFixed(1)} at the end`,
    baseline: `${early.toFixed(1)} early on`,
    figure: (late - early).toFixed(1),
    target: `at most ${allowance} more`,
    met: late - early <= allowance,
  };
}

function agreement(title: string, files: number, unlike: string[]): Result {
  const figure = `${unlike.length} differ ${unlike.slice(0, 3).join(" ")}`.trim();
  return { case: title, ours: `${files} files`, baseline: "", figure, target: "0", met: unlike.length === 0 };
}

async function* soak(
  github: GitHubForge,
  gitlab: GitLabForge,
  freshDir: () => string,
): AsyncGenerator<Result> {
  const subjects = [github, github, gitlab].map((forge, seed): Subject => {
    const remote = freshDir();
    execFileSync("git", ["init", "--quiet", "--bare", "--initial-branch=main", `${remote}.real`]);
    symlinkSync(`${remote}.real`, remote);
    return {
      project: forge.addProject(`acme/p${seed}`).seed({ issues: 8, reviews: 4, closed: 4, seed }),
      dir: freshDir(),
      remote,
    };
  });
  const config = freshDir();
  writeFileSync(config, `interval = "50ms"\n${subjects.map(entry).join("")}`);
  const env = { NODE_EXTRA_CA_CERTS: github.caFile, github: github.token, gitlab: gitlab.token };
  const rng = seededRng(Number(process.env.SEED ?? 1));
  const troubles = new Troubles(subjects, rng);
  let [kills, failures, pushFailures] = [0, 0, 0];

  let watcher = new Watcher(config, env);
  try {
    for (let round = 1; round <= ROUNDS; round++) {
      for (const event of await watcher.round()) {
        if (event.event === "mirror" && event.outcome !== "complete") failures++;
        if (event.event === "push-failed") pushFailures++;
      }
      troubles.stir();
      if (round > ROUNDS_WITH_KILLS) watcher.sample();
      else if (round % KILL_EVERY === 0) {
        await setTimeout(rng() * 400);
        await watcher.end("SIGKILL");
        kills++;
        watcher = new Watcher(config, env);
      }
    }
    troubles.end();
    for (let quiet = 0, tries = 0; quiet < QUIET_ROUNDS && tries < ROUNDS; tries++) {
      const idle = (await watcher.round()).filter(
        (event) => event.event === "mirror" && event.outcome === "complete" && event.items_changed === 0,
      );
      quiet = idle.length === subjects.length ? quiet + 1 : 0;
    }
    const code = await watcher.end("SIGTERM");
    const { changes, faults, outages } = troubles.counts;
    yield {
      case: `${ROUNDS} rounds of 3 mirrors: ${changes} changes, ${faults} faults, ${outages} outages, ${kills} kills`,
      ours: `${failures} syncs and ${pushFailures} pushes failed`,
      baseline: "",
      figure: `exit code ${String(code)}`,
      target: "0",
      met: code === 0,
    };
  } finally {
    await watcher.end("SIGKILL");
  }

  const results = subjects.map(compare);
  const files = results.reduce((sum, result) => sum + result.files, 0);
  yield agreement(
    "The mirrors equal the forges",
    files,
    results.flatMap(({ unlikeForge }) => unlikeForge),
  );
  yield agreement(
    "The remotes hold the mirrors' items",
    files,
    results.flatMap(({ unlikeMirror }) => unlikeMirror),
  );
  yield flatness("Heap after collection, MB", watcher.samples, "heapMb", 2);
  yield flatness("Resident memory, MB", watcher.samples, "rssMb", 20);
  yield flatness("Descriptors", watcher.samples, "descriptors", 2);
}

export function run(): AsyncGenerator<Result> {
  return withForge(startGitHub({ quota: false, keepRequests: false }), (github, freshDir) =>
    withForge(startGitLab({ keepRequests: false }), (gitlab) => soak(github, gitlab, freshDir)),
  );
}
