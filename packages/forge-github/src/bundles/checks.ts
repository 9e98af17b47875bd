// A head commit's check runs and legacy statuses. Neither moves the pull request's `updated_at`.
import { loose, settleParts, textField, unsupported, watchForChecks, type Watch } from "@x/mirror";
import { areOfCommit, checksOfRuns, checksOfStatuses } from "../model/checks.js";
import type { BundleReader } from "./reader.js";

const USES_STATUSES = "uses-statuses";

export interface CheckFiles {
  "check-runs.json": unknown[] | Error;
  /** Undefined if they were not asked for. */
  "statuses.json": unknown[] | Error | undefined;
}

export interface CheckPlan {
  /** "none" is known without a request. */
  runs: "ask" | "none";
  /** "if-likely" asks where there are no check runs, or the repository is known to use statuses. */
  statuses: "ask" | "none" | "if-likely";
}

export function hasRows(content: unknown): content is unknown[] {
  return Array.isArray(content) && content.length > 0;
}

export async function fetchChecks(reader: BundleReader, pull: unknown, plan: CheckPlan): Promise<CheckFiles> {
  const { stored, repository } = reader;
  const sha = textField(pull, "head", "sha") ?? "";

  async function list(file: string, path: string, key: string, isEmpty: boolean): Promise<unknown[]> {
    if (pull instanceof Error) throw pull;
    if (!/^[\da-f]{7,64}$/.test(sha)) throw unsupported("GitHub names no head commit.");
    const rows = isEmpty ? [] : await reader.list(file, `/commits/${sha}/${path}`, key);
    const earlier = rows.length === 0 && stored.read(file);
    // GitHub deletes old checks, and then the mirror's copy is the only one.
    return hasRows(earlier) && areOfCommit(earlier, sha) ? earlier : rows;
  }

  const runs = list("check-runs.json", "check-runs", "check_runs", plan.runs === "none");
  async function statuses(): Promise<unknown[] | undefined> {
    const isKnown = repository.cache.get(USES_STATUSES) === true;
    const wasAsked =
      hasRows(stored.read("statuses.json")) || stored.meta?.gaps?.["statuses.json"] !== undefined;
    const isWanted = plan.statuses !== "if-likely" || isKnown || wasAsked;
    if (!isWanted && (await runs.then(hasRows, () => true))) return undefined;
    const rows = await list("statuses.json", "status", "statuses", plan.statuses === "none");
    if (rows.length > 0 && !isKnown) repository.cache.set(USES_STATUSES, true);
    return rows;
  }
  return settleParts({ "check-runs.json": runs, "statuses.json": statuses() });
}

/** Whether these checks may yet change. Only the latest run of each counts. */
export function watchOfChecks(files: CheckFiles, pull: unknown, now: number): Watch | undefined {
  // GitHub gives up on a run after 14 days and calls it stale. It has not passed, but it will not change.
  const runs = loose
    .records(files["check-runs.json"])
    .map((run) => (run.conclusion === "stale" ? { ...run, conclusion: "skipped" } : run));
  return watchForChecks([...checksOfRuns(runs), ...checksOfStatuses(files["statuses.json"])], pull, now);
}
