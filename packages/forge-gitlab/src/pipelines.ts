// A merge request's head pipeline: its files, and how long it is watched.
import { ABSENT, field, isRecord, textField, type Stored, type Watch } from "@x/mirror";
import { unlessRefused, type Api } from "./api.js";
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
  const pipeline = await unlessRefused(api.get(pipelinePath(project, head)));
  if (pipeline !== undefined) return pipeline;
  // Lost access to the whole project looks the same, and must not cost a pipeline that was mirrored.
  if (field(stored.read("pipeline.json"), "status") !== undefined) await api.required(api.get(project.path));
  return { id: Number(head.id), unavailable: "not_found" };
}

export async function fetchFailedJobs(
  api: Api,
  project: ProjectDetails,
  pipeline: unknown,
): Promise<unknown[] | typeof ABSENT> {
  if (field(pipeline, "status") !== "failed") return ABSENT;
  const failed = (list: string): Promise<unknown[]> =>
    api.all(`${pipelinePath(project, pipeline)}/${list}?scope%5B%5D=failed`);
  const jobs = await failed("jobs");
  if (jobs.some((job) => field(job, "allow_failure") !== true)) return jobs;
  // Then a child pipeline may have failed, and the jobs that start those are listed apart.
  return [...jobs, ...((await unlessRefused(failed("bridges"))) ?? [])];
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
