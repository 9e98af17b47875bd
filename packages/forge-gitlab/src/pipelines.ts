// A merge request's head pipeline: its files, and how long it is watched.
import {
  ABSENT,
  field,
  IncompletePart,
  isRecord,
  isRefused,
  mapRows,
  MirrorError,
  settlePart,
  textField,
  type Stored,
  type Watch,
} from "@x/mirror";
import type { Api } from "./api.js";
import { UNFINISHED } from "./model/checks.js";
import type { ProjectDetails } from "./project.js";

/** Somebody may well start such a pipeline again, or let it go on. */
const RESTARTABLE = new Set<unknown>(["failed", "canceled", "manual"]);

export function pipelineVersion(pipeline: unknown): string {
  return `${textField(pipeline, "status") ?? ""} ${textField(pipeline, "updated_at") ?? ""}`;
}

/** A pipeline is found only in its own project, which for a fork's merge request is the fork. */
function pipelinePath(project: ProjectDetails, pipeline: unknown): string {
  return `projects/${Number(field(pipeline, "project_id") ?? project.id)}/pipelines/${Number(field(pipeline, "id"))}`;
}

export async function fetchPipeline(
  api: Api,
  project: ProjectDetails,
  head: unknown,
  stored: Stored,
): Promise<unknown> {
  if (!isRecord(head)) return null;
  const pipeline = await settlePart(api.get(pipelinePath(project, head)));
  if (!(pipeline instanceof Error)) return pipeline;
  const earlier = stored.read("pipeline.json");
  const wasReadable = field(earlier, "status") !== undefined;
  if (!isRefused(pipeline) || (wasReadable && field(earlier, "id") === head.id)) throw pipeline;
  const placeholder = { id: Number(head.id), unavailable: "not_found" };
  // A fork that is private or deleted never shows its pipelines, and asking again would change nothing.
  const isHiddenFork = (head.project_id ?? project.id) !== project.id && !wasReadable;
  if (isHiddenFork) return placeholder;
  throw wasReadable ? pipeline : new IncompletePart(pipeline, placeholder);
}

export async function fetchFailedJobs(
  api: Api,
  project: ProjectDetails,
  pipeline: unknown,
): Promise<unknown[] | Error | typeof ABSENT> {
  if (field(pipeline, "status") !== "failed") return ABSENT;
  const failed = (list: string): Promise<unknown[]> =>
    api.all(`${pipelinePath(project, pipeline)}/${list}?scope%5B%5D=failed`);
  const jobs = await failed("jobs");
  if (jobs.some((job) => field(job, "allow_failure") !== true)) return jobs;
  // Then a child pipeline may have failed, and the jobs that start those are listed apart.
  const all = await mapRows(failed("bridges"), (bridges) => [...jobs, ...bridges]);
  // A pipeline that never started, as with a fault in its definition, fails without any job.
  if (all.length > 0 || !field(pipeline, "started_at") || field(pipeline, "yaml_errors")) return all;
  return new MirrorError(
    "ERR_CONTRADICTED",
    "The pipeline failed, but the forge sent an empty list of failed jobs.",
  );
}

/** The project's feed shows a restart of its own pipelines, but not of a fork's. */
export function pipelineWatch(project: ProjectDetails, request: unknown): Watch | undefined {
  const head = field(request, "head_pipeline");
  const status = field(head, "status");
  const since = textField(head, "updated_at") ?? textField(request, "updated_at") ?? "";
  if (UNFINISHED.has(status))
    return { reason: "unfinished", since, sha: textField(head, "sha") ?? undefined };
  const inFork = (field(head, "project_id") ?? project.id) !== project.id;
  return inFork && RESTARTABLE.has(status) ? { reason: "failed", since } : undefined;
}
