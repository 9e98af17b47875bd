import { loose, type Check, type Fields, type Proposal, type ReadFile } from "@x/format";

const RUNS_FILE = "check-runs.json";
const STATUSES_FILE = "statuses.json";
const PASSED = new Set<unknown>(["success", "neutral", "skipped"]);
const FAILED = new Set<unknown>([
  "failure",
  "error",
  "timed_out",
  "cancelled",
  "action_required",
  "startup_failure",
]);

function stateOf(outcome: unknown): Check["state"] {
  return FAILED.has(outcome) ? "failed" : PASSED.has(outcome) ? "passed" : "pending";
}

/** Of the rows with one key, the one that began last. A queued run may have no time yet, but its id is higher. */
function latestOfEach(rows: unknown, keyOf: (row: Fields) => unknown[], timeField: string): Fields[] {
  const timeOf = (row: Fields): number => Date.parse(loose.text(row[timeField]));
  const idOf = (row: Fields): number => loose.integer(row.id) ?? 0;
  const latest = new Map<string, Fields>();
  for (const row of loose.records(rows)) {
    const key = JSON.stringify(keyOf(row));
    const other = latest.get(key);
    if (!other || (timeOf(row) - timeOf(other) || idOf(row) - idOf(other)) > 0) latest.set(key, row);
  }
  return [...latest.values()];
}

/** GitHub lists the latest run of each suite, but a workflow that is started again makes a new suite. */
export function checksOfRuns(runs: unknown): Check[] {
  const keyOf = ({ name, app }: Fields): unknown[] => [name, loose.record(app).id ?? loose.record(app).slug];
  return latestOfEach(runs, keyOf, "started_at").map((run) => ({
    name: loose.text(run.name),
    state: stateOf(run.conclusion),
    at: loose.time(run.completed_at ?? run.started_at),
    url: loose.url(run.html_url ?? run.details_url),
  }));
}

export function checksOfStatuses(statuses: unknown): Check[] {
  return latestOfEach(statuses, ({ context }) => [context], "created_at").map((status) => ({
    name: loose.text(status.context),
    state: stateOf(status.state),
    at: loose.time(status.updated_at ?? status.created_at),
    url: loose.url(status.target_url),
  }));
}

/** Whether check runs or statuses are those of a commit. A status names its commit only in its address. */
export function areOfCommit(rows: unknown, sha: string | null): boolean {
  return loose.records(rows).every((row) => {
    const own = loose.text(row.head_sha) || /\/statuses\/([\da-f]{40,64})$/.exec(loose.text(row.url))?.[1];
    return own === undefined || own === sha;
  });
}

export function checksOf(read: ReadFile, head: string | null): Pick<Proposal, "checks" | "checks_file"> {
  // In the middle of a sync, a file can still be that of the previous head.
  const [runRows, statusRows] = [read(RUNS_FILE), read(STATUSES_FILE)];
  const runs = Array.isArray(runRows) && areOfCommit(runRows, head) ? checksOfRuns(runRows) : null;
  const statuses = areOfCommit(statusRows, head) ? checksOfStatuses(statusRows) : null;
  const checks = [...(runs ?? []), ...(statuses ?? [])];
  const failed = checks.find(({ state }) => state === "failed");
  const telling = failed ?? checks.find(({ state }) => state === "pending") ?? checks[0];
  return {
    // One failure settles the matter, but passing checks say nothing of those that are unknown.
    checks: (runs && statuses) || failed ? checks : null,
    checks_file: telling && statuses?.includes(telling) ? STATUSES_FILE : RUNS_FILE,
  };
}
