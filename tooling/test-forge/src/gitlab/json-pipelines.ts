import { branchName } from "../content/git.js";
import type { Json } from "../http/exchange.js";
import { pipelineResult, type Item, type Pipeline } from "../model/item.js";
import { timestamp, userJson, WEB } from "./json-accounts.js";
import type { GitLabProject } from "./project.js";

const STATUSES = { running: "running", success: "success", failure: "failed", cancelled: "canceled" };

export function pipelineStatus(project: GitLabProject, pipeline: Pipeline): string {
  return project.pipelineStatuses.get(pipeline.id) ?? STATUSES[pipelineResult(pipeline)];
}

/** Newest first. A job whose name starts with "trigger" starts a child pipeline, and is listed as a bridge. */
export function jobsJson(
  project: GitLabProject,
  item: Item,
  pipeline: Pipeline,
  list: "jobs" | "bridges",
): Json[] {
  const jobs = pipeline.jobs.filter(({ name }) => name.startsWith("trigger") === (list === "bridges"));
  return jobs.toReversed().map(({ id, name, finished }) => ({
    ...{ id, name, stage: "test", status: STATUSES[finished?.result ?? "running"], allow_failure: false },
    created_at: timestamp(pipeline.createdAt),
    finished_at: finished ? timestamp(finished.at) : null,
    failure_reason: finished?.result === "failure" ? "script_failure" : undefined,
    pipeline: pipelineJson(project, item, pipeline, "basic"),
    web_url: `${project.webUrl}/-/jobs/${id}`,
  }));
}

/** `basic` is a list row, `head` a merge request's `head_pipeline`, and `detail` that with a name. */
export function pipelineJson(
  project: GitLabProject,
  item: Item,
  pipeline: Pipeline,
  form: "basic" | "head" | "detail",
): Json {
  const content = project.read(item);
  const status = pipelineStatus(project, pipeline);
  const path = `/${content.fork ? `${content.author}/${project.name}` : project.path}/-/pipelines/${pipeline.id}`;
  const basic = {
    id: pipeline.id,
    iid: pipeline.id - project.id,
    project_id: project.sourceProjectId(content),
    sha: pipeline.sha,
    ref: branchName(content, item.number),
    status,
    source: "push",
    created_at: timestamp(pipeline.createdAt),
    updated_at: timestamp(pipeline.updatedAt),
    web_url: WEB + path,
  };
  if (form === "basic") return basic;
  const running = status === "running";
  const label = status === "success" ? "passed" : status;
  return {
    ...basic,
    ...{ before_sha: "0".repeat(40), tag: false, yaml_errors: null },
    user: userJson(project.forge, content.author),
    started_at: basic.created_at,
    finished_at: running ? null : basic.updated_at,
    committed_at: null,
    duration: running ? null : Math.round((pipeline.updatedAt - pipeline.createdAt) / 1000),
    ...{ queued_duration: 1, coverage: null },
    detailed_status: { icon: `status_${status}`, text: label, label, group: status, details_path: path },
    name: form === "detail" ? null : undefined,
  };
}
