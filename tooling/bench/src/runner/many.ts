import { writeFileSync } from "node:fs";
import type { GitHubForge } from "@x/test-forge";
import { duration, interleave, times } from "../measure.js";
import type { Result } from "../result.js";
import { BIN, measureNode, measureSync } from "../sync/command.js";

const MIRRORS = 50;

/** One idle `sync` against a command for each mirror, with the default concurrency and pacing on both sides. */
export async function idleSync(forge: GitHubForge, freshDir: () => string): Promise<Result> {
  const mirrors = Array.from({ length: MIRRORS }, (_, seed) => ({
    project: forge.addProject(`acme/small${seed}`).seed({ issues: 4, reviews: 1, seed }),
    dir: freshDir(),
  }));
  const config = `${freshDir()}.toml`;
  const access = `api_url = "${forge.apiUrl}"\ntoken_env = "TOKEN"\n`;
  const entries = mirrors.map(
    ({ project, dir }) => `[[mirror]]\ngithub = "${project.path}"\ndir = "${dir}"\n${access}`,
  );
  writeFileSync(config, entries.join(""));
  const env = { NODE_EXTRA_CA_CERTS: forge.caFile, TOKEN: forge.token };
  const ours = async (): Promise<number> =>
    (await measureNode([BIN, "sync", "--config", config], { env })).ms;
  async function separate(): Promise<number> {
    let ms = 0;
    for (const { project, dir } of mirrors) ms += (await measureSync(project, dir)).ms;
    return ms;
  }

  await ours();
  await ours();
  forge.latencyMs = 50;
  const ms = await interleave(3, { ours, separate });
  forge.latencyMs = 0;
  return {
    case: `Idle sync of ${MIRRORS} small mirrors, 50 ms latency`,
    ours: duration(ms.ours),
    baseline: `${duration(ms.separate)} (${MIRRORS} commands)`,
    figure: times(ms.separate / ms.ours),
    target: "4×",
    met: ms.separate / ms.ours >= 4,
  };
}
