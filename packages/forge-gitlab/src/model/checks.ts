import { isRecord, loose, type Check, type Fields, type Proposal, type ReadFile } from "@x/format";

const PIPELINE_FILE = "pipeline.json";
const FAILED_JOBS_FILE = "failed-jobs.json";

/** The statuses that a pipeline leaves by itself. "scheduled" waits for a delayed job. */
export const UNFINISHED = new Set<unknown>([
  "created",
  "waiting_for_resource",
  "preparing",
  "waiting_for_callback",
  "pending",
  "running",
  "scheduled",
  "canceling",
]);
const FAILED = new Set<unknown>(["failed", "canceled", "canceling"]);

function check(run: Fields, state: Check["state"]): Check {
  return {
    name: loose.text(run.name) || `pipeline ${loose.integer(run.id) ?? ""}`.trim(),
    state,
    at: loose.time(run.finished_at ?? run.updated_at),
    url: loose.url(run.web_url),
  };
}

function checksOf(pipeline: Fields): Check[] | null {
  const { status } = pipeline;
  if (status === "success") return [check(pipeline, "passed")];
  if (FAILED.has(status)) return [check(pipeline, "failed")];
  if (UNFINISHED.has(status)) return [check(pipeline, "pending")];
  // These have no result, and will get none unaided. Where the project demands one, the merge status says so.
  return status === "skipped" || status === "manual" ? [] : null;
}

/** The file can be left from an earlier pipeline, if the latest fetch of it failed. */
function failedJobs(pipeline: Fields, read: ReadFile): Check[] {
  return loose
    .records(pipeline.status === "failed" ? read(FAILED_JOBS_FILE) : [])
    .filter(
      (job) => job.allow_failure !== true && (loose.record(job.pipeline).id ?? pipeline.id) === pipeline.id,
    )
    .map((job) => check(job, "failed"));
}

/** A merged-results or merge-train pipeline runs on a commit of its own. */
function isOfHead(pipeline: Fields, request: Fields): boolean {
  const { sha = request.sha, ref } = pipeline;
  return sha === request.sha || /^refs\/merge-requests\/\d+\/(merge|train)$/.test(loose.text(ref));
}

export function checks(request: Fields, read: ReadFile): Pick<Proposal, "checks" | "checks_file"> {
  const pipeline = read(PIPELINE_FILE);
  if (isRecord(pipeline) && pipeline.unavailable === undefined) {
    if (!isOfHead(pipeline, request)) return { checks: null, checks_file: PIPELINE_FILE };
    const jobs = failedJobs(pipeline, read);
    if (jobs.length > 0) return { checks: jobs, checks_file: FAILED_JOBS_FILE };
    return { checks: checksOf(pipeline), checks_file: PIPELINE_FILE };
  }
  // Without the permission to read pipelines, `head_pipeline` is absent rather than null.
  if (pipeline === null && request.head_pipeline === null) return { checks: [], checks_file: PIPELINE_FILE };
  const head = loose.record(request.head_pipeline);
  const failed = FAILED.has(head.status) && isOfHead(head, request);
  return { checks: failed ? checksOf(head) : null, checks_file: "merge-request.json" };
}
