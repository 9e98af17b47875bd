import { branchName, changedFiles, derivedSha, parentSha, type ChangedFile } from "../content/git.js";
import type { Json } from "../http/exchange.js";
import { entriesOf, headSha, holdersOf } from "../model/item.js";
import type { Commit, Content, EntryOf, Item } from "../model/item.js";
import { nodeId, timestamp } from "./formats.js";
import { repositoryJson, userOrNull } from "./json-accounts.js";
import { checkRunsOf, statusesOf } from "./json-checks.js";
import { itemWebUrl, reactionsJson, sharedFields } from "./json-issues.js";
import type { GitHubRepository } from "./repository.js";

function hrefs(links: Record<string, string>): Json {
  return Object.fromEntries(Object.entries(links).map(([name, href]) => [name, { href }]));
}

function mergeableState(content: Content, mergeable: boolean | null): string {
  if (mergeable === null) return "unknown";
  if (!mergeable) return "dirty";
  if (content.draft) return "draft";
  if (holdersOf(content, "changes_requested").length > 0) return "blocked";
  const sha = headSha(content);
  const latestRuns = new Map(
    checkRunsOf(content, sha)
      .toReversed()
      .map((run) => [run.name, run]),
  );
  const green =
    [...latestRuns.values()].every((run) => run.finished?.result === "success") &&
    statusesOf(content, sha).every(({ state }) => state === "success");
  return green ? "clean" : "unstable";
}

export function mergeabilityOf(
  project: GitHubRepository,
  item: Item,
): { mergeable: boolean | null; state: string } {
  const content = project.read(item);
  const unknown = item.state === "merged" || project.quirksOf(item).mergeabilityForgotten;
  const mergeable = unknown ? null : content.mergeable;
  return { mergeable, state: mergeableState(content, mergeable) };
}

export function pullJson(project: GitHubRepository, item: Item): Json {
  const { forge } = project;
  const content = project.read(item);
  const files = changedFiles(content);
  const sha = headSha(content);
  const merge = item.state === "merged" ? content.closed : undefined;
  const { mergeable, state: mergeState } = mergeabilityOf(project, item);
  const url = `${project.url}/pulls/${item.number}`;
  const links = {
    self: url,
    html: itemWebUrl(project, item),
    issue: `${project.url}/issues/${item.number}`,
    comments: `${project.url}/issues/${item.number}/comments`,
    review_comments: `${url}/comments`,
    review_comment: `${project.url}/pulls/comments{/number}`,
    commits: `${url}/commits`,
    statuses: `${project.url}/statuses/${sha}`,
  };
  const branch = (owner: string, ref: string, tip: string, repo: Json | null) => ({
    label: `${owner}:${ref}`,
    ref,
    sha: tip,
    user: userOrNull(forge, owner),
    repo,
  });
  const forkOwner = content.fork && content.author;
  const headRepo = content.fork === "deleted" ? null : repositoryJson(project, forkOwner);
  return {
    url,
    id: item.id + 9,
    node_id: nodeId("PR", item.id),
    diff_url: `${links.html}.diff`,
    patch_url: `${links.html}.patch`,
    issue_url: links.issue,
    ...sharedFields(project, item),
    merged_at: merge ? timestamp(merge.at) : null,
    merge_commit_sha: merge || mergeable ? derivedSha(sha, 2) : null,
    requested_reviewers: content.reviewers.map((login) => userOrNull(forge, login)),
    requested_teams: [],
    draft: content.draft,
    commits_url: links.commits,
    review_comments_url: links.review_comments,
    review_comment_url: links.review_comment,
    comments_url: links.comments,
    statuses_url: links.statuses,
    head: branch(forkOwner ?? project.namespace, branchName(content, item.number), sha, headRepo),
    base: branch(
      project.namespace,
      content.branches?.base ?? "main",
      content.baseSha,
      repositoryJson(project),
    ),
    _links: hrefs(links),
    auto_merge: null,
    merged: merge !== undefined,
    mergeable,
    rebaseable: mergeable,
    mergeable_state: mergeState,
    merged_by: userOrNull(forge, merge?.by),
    review_comments:
      entriesOf(content, "review-comment").length + (project.quirksOf(item).phantomComments ?? 0),
    maintainer_can_modify: false,
    commits: content.commits.length,
    additions: files.reduce((sum, file) => sum + file.additions, 0),
    deletions: files.reduce((sum, file) => sum + file.deletions, 0),
    changed_files: files.length,
  };
}

export function reviewJson(project: GitHubRepository, item: Item, review: EntryOf<"review">): Json {
  const html = `${itemWebUrl(project, item)}#pullrequestreview-${review.id}`;
  const pull = `${project.url}/pulls/${item.number}`;
  return {
    id: review.id,
    node_id: nodeId("PRR", review.id),
    user: userOrNull(project.forge, review.by),
    body: review.body,
    state: review.verdict.toUpperCase(),
    html_url: html,
    pull_request_url: pull,
    author_association: project.associationOf(review.by),
    _links: hrefs({ html, pull_request: pull }),
    submitted_at: timestamp(review.at),
    commit_id: review.sha,
  };
}

export function reviewCommentJson(
  project: GitHubRepository,
  item: Item,
  comment: EntryOf<"review-comment">,
): Json {
  const { id, line, hunk } = comment;
  const url = `${project.url}/pulls/comments/${id}`;
  const html = `${itemWebUrl(project, item)}#discussion_r${id}`;
  const pull = `${project.url}/pulls/${item.number}`;
  return {
    url,
    pull_request_review_id: comment.reviewId,
    id,
    node_id: nodeId("PRRC", id),
    diff_hunk:
      hunk ?? `@@ -${line},1 +${line},1 @@\n-  return load(options);\n+  return load(options, signal);`,
    path: comment.path,
    commit_id: headSha(project.read(item)),
    original_commit_id: comment.sha,
    user: userOrNull(project.forge, comment.by),
    body: comment.body,
    created_at: timestamp(comment.at),
    updated_at: timestamp(comment.editedAt),
    html_url: html,
    pull_request_url: pull,
    author_association: project.associationOf(comment.by),
    _links: hrefs({ self: url, html, pull_request: pull }),
    reactions: reactionsJson(url, comment.thumbsUp),
    ...{ start_line: null, original_start_line: null, start_side: null },
    ...{
      line,
      original_line: line,
      side: comment.isOld ? "LEFT" : "RIGHT",
      original_position: 2,
      position: 2,
      subject_type: "line",
    },
    in_reply_to_id: comment.threadId === id ? undefined : comment.threadId,
  };
}

function gitData(project: GitHubRepository, { sha, author, message, at }: Commit): Json {
  const person = { name: author, email: `${author.replace(/\W/g, "-")}@example.com`, date: timestamp(at) };
  const tree = derivedSha(sha, 1);
  return {
    author: person,
    committer: person,
    message,
    tree: { sha: tree, url: `${project.url}/git/trees/${tree}` },
    url: `${project.url}/git/commits/${sha}`,
    verification: { verified: false, reason: "unsigned", signature: null, payload: null, verified_at: null },
  };
}

function commitLinks(project: GitHubRepository, sha: string): Json {
  return { sha, url: `${project.url}/commits/${sha}`, html_url: `${project.webUrl}/commit/${sha}` };
}

/** With `flat`, as the timeline has it: git's data only. */
export function commitJson(project: GitHubRepository, item: Item, commit: Commit, flat = false): Json {
  const content = project.read(item);
  const common = {
    ...commitLinks(project, commit.sha),
    node_id: nodeId("C", commit.sha),
    parents: [commitLinks(project, parentSha(content, content.commits.indexOf(commit)))],
  };
  if (flat) return { ...common, ...gitData(project, commit) };
  const account = userOrNull(project.forge, commit.author);
  return {
    ...common,
    commit: { ...gitData(project, commit), comment_count: 0 },
    comments_url: `${project.url}/commits/${commit.sha}/comments`,
    author: account,
    committer: account,
  };
}

export function fileJson(project: GitHubRepository, item: Item, file: ChangedFile): Json {
  const head = headSha(project.read(item));
  const path = encodeURIComponent(file.path);
  return {
    sha: file.sha,
    filename: file.path,
    status: "modified",
    additions: file.additions,
    deletions: file.deletions,
    changes: file.additions + file.deletions,
    blob_url: `${project.webUrl}/blob/${head}/${path}`,
    raw_url: `${project.webUrl}/raw/${head}/${path}`,
    contents_url: `${project.url}/contents/${path}?ref=${head}`,
    patch: file.patch?.(),
  };
}
