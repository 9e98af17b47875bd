import {
  codeOf,
  field,
  settlePart,
  settleParts,
  type Connection,
  type ConnectOptions,
  type Kind,
  type Listing,
} from "@x/mirror";
import type { GitLabAccount } from "./account.js";
import { Api } from "./api.js";
import { gitlabUploads, releaseFileDownload } from "./attachments.js";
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

  const enabledKinds = (): Kind[] => gitlabLayout.kinds.filter((kind) => !project.disabled.includes(kind));

  /** The first kind's list is the main one. */
  const listings = (adjective: string, filter: string, issueCount?: unknown): Listing[] =>
    enabledKinds().map((kind, at) => ({
      ...itemListing(api, project, kind, {
        adjective,
        filter,
        isMain: at === 0,
        count: kind === ISSUE && issueCount,
      }),
      optional: at > 0,
    }));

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
      if (scope === "open") return listings("open", "state=opened", field(project.json, "open_issues_count"));
      if (scope === "backfill")
        return enabledKinds().map((kind) =>
          itemListing(api, project, kind, { adjective: "all", filter: "state=all", isMain: false }),
        );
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
      const path = collectionOf(project, kind);
      // The list gives a row such as the index has. The item's own route must agree before it is called gone.
      const listed = await settlePart(api.page(`${path}?scope=all&state=all&iids%5B%5D=${number}`));
      const row =
        (listed instanceof Error ? undefined : listed.rows.find((each) => field(each, "iid") === number)) ??
        (await settlePart(api.get(`${path}/${number}`)));
      if (!(row instanceof Error)) return describeRow(kind, row);
      if (listed instanceof Error && codeOf(row) !== "ERR_ITEM_MISSING") throw listed;
      return "deleted";
    },
    uploads: () => gitlabUploads(account, project, signal),
    releaseFile: ({ url }) => releaseFileDownload(account, project, signal, url),
    git: () => account.gitServer(signal),
    usage: () => ({ now: api.client.now(), requests: api.client.requests, quota: api.client.limiter.quota }),
    finish: () => api.client.remember(cache),
  };
}
