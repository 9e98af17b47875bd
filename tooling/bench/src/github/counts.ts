import type { GitHubProject } from "@x/test-forge";
import type { Result } from "../result.js";
import { measureSync, type SyncOptions } from "../sync/command.js";

export interface Counts {
  /** REST requests and GraphQL queries. */
  requests: number;
  queries: number;
  /** REST requests that were charged, and GraphQL points. */
  charged: number;
  points: number;
}

/** Runs the CLI's sync `afterMs` from now, and counts what it cost. */
export async function countSync(
  project: GitHubProject,
  dir: string,
  afterMs: number,
  options: SyncOptions = {},
): Promise<Counts> {
  const { forge } = project;
  const pointsBefore = forge.points;
  forge.clock.advance(afterMs);
  const flags = ["--no-pacing", ...(options.flags ?? [])];
  const { requests, charged } = await measureSync(project, dir, { ...options, flags });
  const points = forge.points - pointsBefore;
  return { requests, queries: forge.log.matching("/graphql").length, charged: charged + points, points };
}

export function atMost(
  name: string,
  ours: number,
  limit: number,
  baseline: number | string = "",
  figure = "",
): Result {
  return {
    case: name,
    ours: String(ours),
    baseline: String(baseline),
    figure,
    target: `at most ${limit}`,
    met: ours <= limit,
  };
}

/** The seed leaves some mergeability unknown for ever. GitHub works it out once it has been asked. */
export function computeMergeabilityOnDemand(project: GitHubProject): void {
  for (const pull of project.openItems("review")) {
    const detail = project.expectedBundle("review", pull.number)["pull.json"] as { mergeable: unknown };
    if (detail.mergeable !== null) continue;
    project.setMergeable(pull, true);
    project.forgetMergeability(pull);
  }
}
