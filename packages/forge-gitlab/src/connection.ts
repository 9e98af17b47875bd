import { field, settleParts, type Connection, type ConnectOptions, type Listing } from "@x/mirror";
import type { GitLabAccount } from "./account.js";
import { Api } from "./api.js";
import { gitlabUploads } from "./attachments.js";
import { fetchIssue, fetchMergeRequest, recheckMergeRequest } from "./bundles.js";
import { gitlabLayout, ISSUE, MERGE_REQUEST } from "./layout.js";
import { changedPipelines, itemListing } from "./listings.js";
import { collectionOf, fetchProject, fetchTodos, weeklyFiles, type ProjectDetails } from "./project.js";
import { describeRow } from "./rows.js";

const PIPELINES = "pipelines";

export function connect(
  account: GitLabAccount,
  name: string,
  { signal, cache, projectId }: ConnectOptions,
): Connection {
  const api = new Api(account, name, signal);
  const unsupported: string[] = [];
  // Set by `start` or `project`, one of which comes first. It stays, so that a run keeps to one project.
  let project: ProjectDetails;
  let latest: ProjectDetails | undefined;

  async function askProject(): Promise<ProjectDetails> {
    const found = await fetchProject(api, name, latest?.id ?? projectId, latest);
    if (!latest) project = found;
    return (latest = found);
  }

  const listings = (adjective: string, filter: string): Listing[] =>
    gitlabLayout.kinds
      .filter((kind) => !project.disabled.includes(kind))
      .map((kind) => itemListing(api, project, kind, adjective, filter));

  function lackPipelines(): void {
    if (!unsupported.includes(PIPELINES)) unsupported.push(PIPELINES);
  }

  return {
    async start() {
      api.client.recall(cache);
      await askProject();
      const files = await settleParts({
        "project.json": project.json,
        "todos.json": fetchTodos(api, project),
      });
      unsupported.push(...project.disabled.map(({ noun }) => `${noun}s`));
      if (!project.hasCi) lackPipelines();
      const weekly = weeklyFiles(api, project);
      return { project, files, weekly, unsupported, disabled: project.disabled, relistOpen: true };
    },
    project: askProject,
    list(scope) {
      if (scope === "open") return listings("open", "state=opened");
      if (scope === "backfill") return listings("all", "state=all");
      const hasPipelines = project.hasCi && !project.disabled.includes(MERGE_REQUEST);
      return [
        ...listings("changed", `state=all&updated_after=${scope.since}`),
        ...(hasPipelines ? [changedPipelines(api, project, scope.since, lackPipelines)] : []),
      ];
    },
    fetch: (item, stored) =>
      (item.kind === ISSUE ? fetchIssue : fetchMergeRequest)(api, project, item, stored),
    recheck: (stored, hints, poll) => recheckMergeRequest(api, project, stored, hints, poll),
    async locate({ kind, number }) {
      const { rows } = await api.required(
        api.page(`${collectionOf(project, kind)}?scope=all&state=all&iids%5B%5D=${number}`),
      );
      const row = rows.find((candidate) => field(candidate, "iid") === number);
      if (row) return describeRow(kind, row);
      // Issues that were turned off meanwhile also leave an empty list.
      return (await askProject()).disabled.includes(kind) ? "disabled" : "deleted";
    },
    uploads: () => gitlabUploads(account, project, signal),
    usage: () => ({ now: api.client.now(), requests: api.client.requests, quota: api.client.limiter.quota }),
    finish: () => api.client.remember(cache),
  };
}
