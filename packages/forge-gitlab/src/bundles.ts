import {
  digest,
  field,
  loose,
  MirrorError,
  settleParts,
  textField,
  unlessContradicted,
  unlessHistoryIsLost,
  type Fetched,
  type Fields,
  type Hint,
  type Listed,
  type Patch,
  type Stored,
} from "@x/mirror";
import { needsPermission, type Api } from "./api.js";
import { isTruncated } from "./model/truncation.js";
import { fetchFailedJobs, fetchPipeline, pipelineVersion, pipelineWatch } from "./pipelines.js";
import { collectionOf, type ProjectDetails } from "./project.js";
import { mergeStatusOf } from "./rows.js";

/** A note about another item goes when that item does, or is hidden. Nobody can delete any other system note. */
function isLasting(discussion: Fields): boolean {
  return loose
    .records(discussion.notes)
    .some(({ system, body }) => system === true && !/[#!&]\d|^mentioned in /.test(loose.text(body)));
}

async function fetchDiscussions(
  api: Api,
  path: string,
  detail: Promise<unknown>,
  { row }: Listed,
  stored: Stored,
): Promise<unknown[] | Error> {
  const rows = await api.all(`${path}/discussions`);
  const count = field(await detail.catch(() => row), "user_notes_count");
  return unlessHistoryIsLost(
    unlessContradicted(rows, count),
    () => stored.read("discussions.json"),
    isLasting,
  );
}

export async function fetchIssue(
  api: Api,
  project: ProjectDetails,
  item: Listed,
  stored: Stored,
): Promise<Fetched> {
  const since = api.client.now();
  const path = `${collectionOf(project, item.kind)}/${item.number}`;
  const detail = api.get(path);
  async function events(type: "state" | "label"): Promise<unknown[] | Error> {
    const rows = await needsPermission("events", api.all(`${path}/resource_${type}_events`));
    return unlessHistoryIsLost(rows, () => stored.read(`resource-${type}-events.json`));
  }
  const files = await settleParts({
    "issue.json": detail,
    "discussions.json": fetchDiscussions(api, path, detail, item, stored),
    "resource-state-events.json": events("state"),
    "resource-label-events.json": events("label"),
  });
  return { files, since };
}

/** Commits hold addresses too, which change when the project is renamed. */
function diffOf(request: unknown): string | undefined {
  const shas = ["base_sha", "start_sha", "head_sha"].map((key) => textField(request, "diff_refs", key));
  return shas.includes(null) ? undefined : digest([...shas, field(request, "web_url")]);
}

/** It repeats the whole detail beside the diff, so it is fetched even when the diff stays put. */
async function fetchChanges(api: Api, path: string): Promise<unknown> {
  const changes = await needsPermission("diffs", api.get(`${path}/changes`, "changes"));
  const files = unlessContradicted(field(changes, "changes"), Number(field(changes, "changes_count")) || 0);
  return files instanceof Error && !isTruncated(changes) ? files : changes;
}

async function fetchCommits(api: Api, path: string, request: unknown, stored: Stored): Promise<unknown> {
  const diff = diffOf(request);
  const isSameDiff =
    diff !== undefined && stored.meta?.diff === diff && diffOf(stored.read("merge-request.json")) === diff;
  const kept = isSameDiff && !stored.meta?.gaps?.["commits.json"] ? stored.read("commits.json") : undefined;
  if (kept !== undefined) return kept;
  const rows = await needsPermission("commits", api.all(`${path}/commits`));
  if (rows.length > 0 || !(parseInt(textField(request, "changes_count") ?? "") > 0)) return rows;
  return new MirrorError(
    "ERR_CONTRADICTED",
    "The forge counts changed files, but sent an empty list of commits.",
  );
}

export async function fetchMergeRequest(
  api: Api,
  project: ProjectDetails,
  item: Listed,
  stored: Stored,
): Promise<Fetched> {
  const since = api.client.now();
  const path = `${collectionOf(project, item.kind)}/${item.number}`;
  const detail = needsPermission("merge requests", api.get(path));
  const pipeline = detail.then((found) => fetchPipeline(api, project, field(found, "head_pipeline"), stored));
  const files = await settleParts({
    "merge-request.json": detail,
    "approvals.json": needsPermission("approvals", api.get(`${path}/approvals`, "approved_by")),
    "discussions.json": fetchDiscussions(api, path, detail, item, stored),
    "changes.json": fetchChanges(api, path),
    "commits.json": detail.catch(() => undefined).then((found) => fetchCommits(api, path, found, stored)),
    "pipeline.json": pipeline,
    // The merge request embeds enough of its pipeline to ask for the jobs.
    "failed-jobs.json": pipeline
      .catch(async () => field(await detail, "head_pipeline"))
      .then((found) => fetchFailedJobs(api, project, found)),
  });
  const request = files["merge-request.json"];
  return {
    files,
    since,
    diff: diffOf(request),
    truncated: isTruncated(files["changes.json"]) ? ["changes.json"] : [],
    watch: pipelineWatch(project, request),
  };
}

/** The merge request embeds its pipeline, so when that has moved, the whole bundle is stale. */
export async function recheckMergeRequest(
  api: Api,
  project: ProjectDetails,
  stored: Stored,
  hints: readonly Hint[],
  poll: boolean,
): Promise<Patch | "stale" | undefined> {
  const request = stored.read("merge-request.json");
  const head = field(request, "head_pipeline");
  const headId = Number(field(head, "id") ?? 0);
  const moved = ({ id, version }: Hint): boolean =>
    id > headId || (id === headId && version !== pipelineVersion(head));
  // A crash can fall between the two files, and the pipeline's is written last.
  const pipeline = stored.read("pipeline.json");
  const disagrees =
    !field(pipeline, "unavailable") &&
    !stored.meta?.gaps?.["pipeline.json"] &&
    ["id", "status"].some((key) => field(pipeline, key) !== field(head, key));
  if (request === undefined || disagrees || hints.some(moved)) return "stale";
  if (!poll) return undefined;
  // The merge request shows even a private fork's pipeline, and one that has replaced the old.
  const latest = await api.get(`${collectionOf(project, stored.kind)}/${stored.number}`);
  const latestHead = field(latest, "head_pipeline");
  // This request also makes GitLab work out a merge status that it lacks, and the next listing shows the result.
  const mergeStatus = mergeStatusOf(latest);
  const isSame =
    field(latestHead, "id") === field(head, "id") &&
    pipelineVersion(latestHead) === pipelineVersion(head) &&
    (mergeStatus === undefined || mergeStatus === mergeStatusOf(request));
  return isSame ? { files: {}, watch: pipelineWatch(project, request) } : "stale";
}
