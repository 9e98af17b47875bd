import {
  digest,
  field,
  isRecord,
  settleParts,
  textField,
  type Fetched,
  type Hint,
  type Listed,
  type Patch,
  type Stored,
  type Watch,
} from "@x/mirror";
import { isRefused, type Api } from "./api.js";
import { pipelineVersion } from "./listings.js";
import { collectionOf, type ProjectDetails } from "./project.js";

const UNFINISHED = [
  "created",
  "waiting_for_resource",
  "preparing",
  "waiting_for_callback",
  "pending",
  "running",
  "canceling",
];

export async function fetchIssue(api: Api, project: ProjectDetails, item: Listed): Promise<Fetched> {
  const since = api.client.now();
  const path = `${collectionOf(project, item.kind)}/${item.number}`;
  const files = await settleParts({
    "issue.json": api.get(path),
    "discussions.json": api.all(`${path}/discussions`),
    "resource-state-events.json": api.all(`${path}/resource_state_events`),
    "resource-label-events.json": api.all(`${path}/resource_label_events`),
  });
  return { files, since };
}

/** A pipeline is found only in its own project, which for a fork's merge request is the fork. */
async function fetchPipeline(
  api: Api,
  project: ProjectDetails,
  head: unknown,
  stored: Stored,
): Promise<unknown> {
  if (!isRecord(head)) return null;
  const id = Number(head.id);
  try {
    return await api.get(`projects/${Number(head.project_id ?? project.id)}/pipelines/${id}`);
  } catch (error) {
    if (!isRefused(error)) throw error;
  }
  // Lost access to the whole project looks the same, and must not cost a pipeline that was mirrored.
  if (field(stored.read("pipeline.json"), "status") !== undefined) await api.required(api.get(project.path));
  return { id, unavailable: "not_found" };
}

/** The project's feed shows a retry of its own pipelines, but not of a fork's. */
function watchOf(project: ProjectDetails, request: unknown): Watch | undefined {
  const head = field(request, "head_pipeline");
  const status = textField(head, "status") ?? "";
  const since = textField(head, "updated_at") ?? textField(request, "updated_at") ?? "";
  if (UNFINISHED.includes(status))
    return { reason: "unfinished", since, sha: textField(head, "sha") ?? undefined };
  const inFork = (field(head, "project_id") ?? project.id) !== project.id;
  return inFork && status === "failed" ? { reason: "failed", since } : undefined;
}

/** Commits hold addresses too, which change when the project is renamed. */
function diffOf(request: unknown): string | undefined {
  const shas = ["base_sha", "start_sha", "head_sha"].map((key) => textField(request, "diff_refs", key));
  return shas.includes(null) ? undefined : digest([...shas, field(request, "web_url")]);
}

/** Over its limits, GitLab drops whole files (`overflow`) or their text (`too_large`), and counts as in "1000+". */
function isTruncated(changes: unknown): boolean {
  const files = field(changes, "changes");
  return (
    field(changes, "overflow") === true ||
    (textField(changes, "changes_count")?.endsWith("+") ?? false) ||
    (Array.isArray(files) && files.some((file) => field(file, "too_large") === true))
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
  const detail = api.get(path);
  const keptCommits = (request: unknown): unknown => {
    const diff = diffOf(request);
    const same =
      diff !== undefined && stored.meta?.diff === diff && diffOf(stored.read("merge-request.json")) === diff;
    return same && !stored.meta?.gaps?.["commits.json"] ? stored.read("commits.json") : undefined;
  };
  // `changes` repeats the whole detail beside the diff, so it is fetched even when the diff stays put.
  const files = await settleParts({
    "merge-request.json": detail,
    "approvals.json": api.get(`${path}/approvals`),
    "discussions.json": api.all(`${path}/discussions`),
    "changes.json": api.get(`${path}/changes`),
    "commits.json": detail.then((found) => keptCommits(found) ?? api.all(`${path}/commits`)),
    "pipeline.json": detail.then((found) =>
      fetchPipeline(api, project, field(found, "head_pipeline"), stored),
    ),
  });
  const request = files["merge-request.json"];
  return {
    files,
    since,
    diff: diffOf(request),
    truncated: isTruncated(files["changes.json"]) ? ["changes.json"] : [],
    watch: watchOf(project, request),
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
  // A crash can fall between the two files, and the second is written last.
  const pipeline = stored.read("pipeline.json");
  const torn =
    !field(pipeline, "unavailable") &&
    ["id", "status"].some((key) => field(pipeline, key) !== field(head, key));
  if (request === undefined || torn || hints.some(moved)) return "stale";
  if (!poll) return undefined;
  // The merge request shows even a private fork's pipeline, and one that has replaced the old.
  const latest = field(
    await api.get(`${collectionOf(project, stored.kind)}/${stored.number}`),
    "head_pipeline",
  );
  if (field(latest, "id") !== field(head, "id") || pipelineVersion(latest) !== pipelineVersion(head))
    return "stale";
  return { files: {}, watch: watchOf(project, request) };
}
