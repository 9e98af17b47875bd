import { branchName, changedFiles, derivedSha, parentSha } from "../content/git.js";
import type { Json } from "../http/exchange.js";
import { entriesOf, headSha, holdersOf, pipelineResult } from "../model/item.js";
import type { Content, Item, Pipeline } from "../model/item.js";
import { timestamp, userJson, usersJson } from "./json-accounts.js";
import { pipelineJson } from "./json-pipelines.js";
import { milestones } from "./json-planning.js";
import type { GitLabProject } from "./project.js";

/** The server's default `diff_max_files`. */
const MAX_DIFF_FILES = 1000;

export function referenceOf({ kind, number }: Item): string {
  return `${kind === "issue" ? "#" : "!"}${number}`;
}

export function itemWebUrl(project: GitLabProject, { kind, number }: Item): string {
  return `${project.webUrl}/-/${kind === "issue" ? "issues" : "merge_requests"}/${number}`;
}

export function stateOf(project: GitLabProject, item: Item): string {
  if (item.state !== "open") return item.state;
  return project.quirksOf(item).isBeingMerged ? "locked" : "opened";
}

export function headPipelineOf(content: Content): Pipeline | undefined {
  return content.pipelines.findLast(({ sha }) => sha === headSha(content));
}

function summary(project: GitLabProject, item: Item): Json {
  const { title, body, draft } = project.read(item);
  return {
    id: item.id,
    iid: item.number,
    project_id: project.id,
    title: draft ? `Draft: ${title}` : title,
    description: body,
    state: stateOf(project, item),
    created_at: timestamp(item.createdAt),
    updated_at: timestamp(item.updatedAt),
  };
}

function sharedFields(project: GitLabProject, item: Item, notesUpTo: number): Json {
  const content = project.read(item);
  const assignees = usersJson(project.forge, content.assignees);
  const closed = item.state === "closed" ? content.closed : undefined;
  const short = referenceOf(item);
  const notes = entriesOf(content, "comment", "review-comment", "review");
  return {
    ...summary(project, item),
    closed_at: closed ? timestamp(closed.at) : null,
    closed_by: closed ? userJson(project.forge, closed.by) : null,
    labels: content.labels.toSorted(),
    milestone:
      (content.milestone && milestones(project).find(({ id }) => id === content.milestone?.id)) ?? null,
    assignees,
    assignee: assignees[0] ?? null,
    author: userJson(project.forge, content.author),
    user_notes_count: notes.filter(({ body, at }) => body !== "" && at <= notesUpTo).length,
    upvotes: content.thumbsUp,
    downvotes: 0,
    discussion_locked: content.locked || null,
    web_url: itemWebUrl(project, item),
    references: { short, relative: short, full: project.path + short },
    time_stats: {
      time_estimate: 0,
      total_time_spent: 0,
      human_time_estimate: null,
      human_total_time_spent: null,
    },
    task_completion_status: { count: 0, completed_count: 0 },
    imported: false,
    imported_from: "none",
  };
}

function issueRow(project: GitLabProject, item: Item): Json {
  const self = `${project.url}/issues/${item.number}`;
  const { confidential = false, movedToId = null } = project.quirksOf(item);
  return {
    ...sharedFields(project, item, Infinity),
    ...{ type: "ISSUE", issue_type: "issue", merge_requests_count: 0, due_date: null, has_tasks: false },
    confidential,
    _links: { self, notes: `${self}/notes`, award_emoji: `${self}/award_emoji`, project: project.url },
    severity: "UNKNOWN",
    moved_to_id: movedToId,
  };
}

function detailedMergeStatus(state: string, content: Content): string {
  if (state !== "opened") return "not_open";
  if (content.draft) return "draft_status";
  if (content.mergeable === null) return "unchecked";
  if (!content.mergeable) return "conflict";
  return holdersOf(content, "changes_requested").length > 0 ? "requested_changes" : "mergeable";
}

function mergeRequestFields(project: GitLabProject, item: Item, notesUpTo: number): Json {
  const content = project.read(item);
  const { mergeable, draft } = content;
  const merge = item.state === "merged" ? content.closed : undefined;
  const merger = merge ? userJson(project.forge, merge.by) : null;
  return {
    ...sharedFields(project, item, notesUpTo),
    ...{ merged_by: merger, merge_user: merger, merged_at: merge ? timestamp(merge.at) : null },
    target_branch: content.branches?.base ?? "main",
    source_branch: branchName(content, item.number),
    reviewers: usersJson(project.forge, content.reviewers),
    source_project_id: content.fork === "deleted" ? null : project.sourceProjectId(content),
    target_project_id: project.id,
    draft,
    work_in_progress: draft,
    merge_when_pipeline_succeeds: false,
    merge_status: mergeable === null ? "unchecked" : mergeable ? "can_be_merged" : "cannot_be_merged",
    detailed_merge_status: detailedMergeStatus(stateOf(project, item), content),
    sha: headSha(content),
    merge_commit_sha: merge ? derivedSha(headSha(content), 2) : null,
    ...{ squash_commit_sha: null, should_remove_source_branch: null, force_remove_source_branch: true },
    prepared_at: timestamp(item.createdAt),
    reference: referenceOf(item),
    ...{ squash: false, squash_on_merge: false },
    has_conflicts: mergeable === false,
    // True unless the project demands resolved threads, whatever their state.
    blocking_discussions_resolved: true,
  };
}

/** A merge request's row is cached until `updated_at` moves, so its count of notes can lag. */
export function rowJson(project: GitLabProject, item: Item): Json {
  const row =
    item.kind === "issue" ? issueRow(project, item) : mergeRequestFields(project, item, item.updatedAt);
  return { ...row, ...project.forge.options.newRowFields };
}

export function diffRefs(content: Content, head = headSha(content)): Json {
  return { base_sha: content.baseSha, head_sha: head, start_sha: content.baseSha };
}

export function detailJson(project: GitLabProject, item: Item, viewer: string | undefined): Json {
  const content = project.read(item);
  const subscribed = [content.author, ...content.assignees, ...content.reviewers].includes(viewer ?? "");
  if (item.kind === "issue") return { ...issueRow(project, item), subscribed };
  const pipeline = content.fork === "deleted" ? undefined : headPipelineOf(content);
  const finished = pipeline && pipelineResult(pipeline) !== "running";
  return {
    ...mergeRequestFields(project, item, Infinity),
    subscribed,
    changes_count: content.fileCount > MAX_DIFF_FILES ? `${MAX_DIFF_FILES}+` : String(content.fileCount),
    latest_build_started_at: pipeline ? timestamp(pipeline.createdAt) : null,
    latest_build_finished_at: finished ? timestamp(pipeline.updatedAt) : null,
    first_deployed_to_production_at: null,
    ...(!project.disabled.has("ci") && {
      pipeline: pipeline ? pipelineJson(project, item, pipeline, "basic") : null,
      head_pipeline: pipeline ? pipelineJson(project, item, pipeline, "head") : null,
    }),
    diff_refs: project.quirksOf(item).noDiffRefs ? null : diffRefs(content),
    merge_error: null,
    first_contribution: false,
    user: { can_merge: project.members.has(viewer ?? "") },
  };
}

export function changesJson(
  project: GitLabProject,
  item: Item,
  viewer: string | undefined,
  raw = false,
): Json {
  const content = project.read(item);
  const files = changedFiles(content, raw ? Infinity : MAX_DIFF_FILES);
  const { withoutDiffText } = project.quirksOf(item);
  return {
    ...detailJson(project, item, viewer),
    first_contribution: undefined,
    changes: files.map(({ path, patch }) => ({
      diff: patch ? `${patch()}\n` : `Binary files a/${path} and b/${path} differ\n`,
      ...{ new_path: path, old_path: path, a_mode: "100644", b_mode: "100644" },
      ...{ new_file: false, renamed_file: false, deleted_file: false, generated_file: false },
      ...(withoutDiffText && { diff: "" }),
      ...(withoutDiffText && withoutDiffText !== "unflagged" && { [withoutDiffText]: true }),
    })),
    overflow: files.length < content.fileCount,
  };
}

/** As the Community Edition has it. */
export function approvalsJson(project: GitLabProject, item: Item, viewer: string | undefined): Json {
  const approvers = holdersOf(project.read(item), "approved");
  const hasApproved = approvers.includes(viewer ?? "");
  return {
    user_has_approved: hasApproved,
    user_can_approve: !hasApproved && project.members.has(viewer ?? ""),
    approved: approvers.length > 0,
    approved_by: approvers.map((login) => ({ user: userJson(project.forge, login) })),
  };
}

/** Newest first. */
export function commitsOf(project: GitLabProject, item: Item): (() => Json)[] {
  const content = project.read(item);
  const rows = content.commits.map(({ sha, author, message, at }, index) => () => {
    const email = `${author}@example.com`;
    return {
      id: sha,
      short_id: sha.slice(0, 8),
      created_at: timestamp(at),
      parent_ids: [parentSha(content, index)],
      title: message,
      message: `${message}\n`,
      ...{ author_name: author, author_email: email, authored_date: timestamp(at) },
      ...{ committer_name: author, committer_email: email, committed_date: timestamp(at) },
      trailers: {},
      extended_trailers: {},
      web_url: `${project.webUrl}/-/commit/${sha}`,
    };
  });
  return rows.reverse();
}
