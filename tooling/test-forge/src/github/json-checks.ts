import type { Json } from "../http/exchange.js";
import type { Content, Job, Pipeline, Status } from "../model/item.js";
import { nodeId, timestamp } from "./formats.js";
import { userJson } from "./json-accounts.js";
import type { GitHubRepository } from "./repository.js";

export interface CheckRun extends Job {
  suite: Pipeline;
}

/** Newest first. A run in a later suite does not hide one of the same name in an earlier suite. */
export function checkRunsOf(content: Content, sha: string): CheckRun[] {
  return content.pipelines
    .filter((suite) => suite.sha === sha)
    .flatMap((suite) => suite.jobs.map((job) => ({ ...job, suite })))
    .sort((a, b) => b.id - a.id);
}

/** The latest of each context. */
export function statusesOf({ statuses = [] }: Content, sha: string): Status[] {
  const own = statuses.filter((status) => status.sha === sha);
  return [...new Map(own.map((status) => [status.context, status])).values()];
}

export function statusJson(project: GitHubRepository, { id, sha, context, state, at }: Status): Json {
  return {
    url: `${project.url}/statuses/${sha}`,
    ...{ avatar_url: null, id, node_id: nodeId("SC", id), state, description: null },
    target_url: `https://ci.example/builds/${id}`,
    ...{ context, created_at: timestamp(at), updated_at: timestamp(at) },
  };
}

export function checkRunJson(project: GitHubRepository, { id, name, finished, suite }: CheckRun): Json {
  const url = `${project.url}/check-runs/${id}`;
  const web = `${project.webUrl}/actions/runs/${suite.id}/job/${id}`;
  return {
    id,
    name,
    node_id: nodeId("CR", id),
    head_sha: suite.sha,
    external_id: String(id),
    url,
    html_url: web,
    details_url: web,
    status: finished ? "completed" : "in_progress",
    conclusion: finished?.result ?? null,
    started_at: timestamp(suite.createdAt),
    completed_at: finished ? timestamp(finished.at) : null,
    output: {
      title: null,
      summary: null,
      text: null,
      annotations_count: 0,
      annotations_url: `${url}/annotations`,
    },
    check_suite: { id: suite.id },
    app: {
      ...{ id: 1, slug: "sample-ci", node_id: nodeId("A", 1), name: "Sample CI", description: null },
      owner: userJson(project.forge, project.namespace),
      ...{ external_url: project.webUrl, html_url: project.webUrl },
      ...{ created_at: timestamp(0), updated_at: timestamp(0) },
      ...{ permissions: { checks: "write" }, events: ["pull_request"] },
    },
    pull_requests: [],
  };
}
