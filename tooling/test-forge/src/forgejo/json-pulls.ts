import { branchName, changedFiles, parentSha } from "../content/git.js";
import type { Json } from "../http/exchange.js";
import { entriesOf, headSha, holdersOf, type Content, type Item } from "../model/item.js";
import { people } from "../model/people.js";
import { forkJson, NO_TIME, repositoryJson, userJson } from "./json-accounts.js";
import { issueJson } from "./json-issues.js";
import { isOnTimeline, type ForgejoRepository } from "./repository.js";

const STATES = { approved: "APPROVED", changes_requested: "REQUEST_CHANGES", commented: "COMMENT" };
const STATUSES = { success: "success", failure: "failure", cancelled: "error" };
const FROM_ISSUE =
  "number user title body labels milestone assignee state is_locked comments html_url due_date pin_order";

export function pullJson(repository: ForgejoRepository, item: Item, login?: string): Json {
  const content = repository.read(item);
  const issue = issueJson(repository, item);
  const files = changedFiles(content);
  const merged = item.state === "merged";
  const deciders = [...holdersOf(content, "approved"), ...holdersOf(content, "changes_requested")];
  const requested = [...new Set([...deciders, ...content.reviewers])].map((each) =>
    userJson(repository, each),
  );
  const none = repository.isGitea ? [] : null;
  const reviews =
    repository.submittedReviews(content).length + repository.pendingReviews(item).filter(isOnTimeline).length;
  const [branch, base] = [branchName(content, item.number), content.branches?.base ?? "main"];
  const repo = repositoryJson(repository, login);
  const headRepo = content.fork ? forkJson(repository, content.author) : repo;
  return {
    // A pull request and its issue are rows of two tables.
    id: item.id + 7,
    url: issue.html_url,
    ...Object.fromEntries(FROM_ISSUE.split(" ").map((key) => [key, issue[key]])),
    assignees: issue.assignees ?? none,
    requested_reviewers: requested.length > 0 ? requested : none,
    requested_reviewers_teams: none,
    draft: content.draft,
    review_comments: repository.isGitea && reviews === 0 ? undefined : reviews,
    additions: files.reduce((sum, file) => sum + file.additions, 0),
    deletions: files.reduce((sum, file) => sum + file.deletions, 0),
    changed_files: files.length,
    diff_url: `${repository.itemUrl(item)}.diff`,
    patch_url: `${repository.itemUrl(item)}.patch`,
    mergeable: content.mergeable === true && !content.draft,
    merged,
    merged_at: merged ? issue.closed_at : null,
    merge_commit_sha: merged ? repository.mergeSha(item) : null,
    allow_maintainer_edit: false,
    merged_by: merged && content.closed ? userJson(repository, content.closed.by) : null,
    base: { label: base, ref: base, sha: content.baseSha, repo_id: repository.id, repo },
    head:
      content.fork === "deleted"
        ? {
            label: branch,
            ref: `refs/pull/${item.number}/head`,
            sha: headSha(content),
            repo_id: -1,
            repo: null,
          }
        : { label: branch, ref: branch, sha: headSha(content), repo_id: headRepo.id, repo: headRepo },
    merge_base: content.baseSha,
    created_at: issue.created_at,
    updated_at: issue.updated_at,
    closed_at: issue.closed_at,
  };
}

/** Oldest first, with the requests and everybody's pending reviews. */
export function reviewsJson(repository: ForgejoRepository, item: Item): Json[] {
  const content = repository.read(item);
  const row = ({ id, by, at }: { id: number; by: string; at: number }, state: string, more: Json): Json => ({
    ...{ id, user: userJson(repository, by), team: null, state, body: "", commit_id: "" },
    ...{ stale: false, official: true, dismissed: false, comments_count: 0 },
    submitted_at: repository.timestamp(at),
    updated_at: repository.timestamp(at),
    html_url: "",
    pull_request_url: repository.itemUrl(item),
    ...more,
  });
  const submitted = repository.submittedReviews(content);
  const comments = entriesOf(content, "review-comment");
  const requests = content.reviewers.flatMap((by): Json[] => {
    const request = entriesOf(content, "review-requested").findLast(({ login }) => login === by);
    return request ? [row({ ...request, by }, "REQUEST_REVIEW", {})] : [];
  });
  const verdicts = submitted.filter(({ verdict }) => verdict !== "commented");
  const isOverruled = (review: (typeof submitted)[number]): boolean =>
    verdicts.includes(review) && verdicts.some(({ by, id }) => by === review.by && id > review.id);
  return [
    ...requests,
    ...submitted.map((review) =>
      row(review, STATES[review.verdict], {
        body: review.body,
        commit_id: review.sha,
        stale: review.sha !== headSha(content),
        official: verdicts.includes(review) && !isOverruled(review),
        dismissed: isOverruled(review),
        comments_count: comments.filter((each) => repository.reviewIdOf(content, each) === review.id).length,
        html_url: `${repository.itemUrl(item)}#issuecomment-${review.id}`,
      }),
    ),
    ...repository
      .pendingReviews(item)
      .map((review) =>
        row(review, "PENDING", { body: review.body ?? "", comments_count: review.commentIds.length }),
      ),
  ].sort((a, b) => Number(a.id) - Number(b.id));
}

/** Of all reviews, the pending ones included, sorted by id. */
export function codeCommentsJson(repository: ForgejoRepository, item: Item): Json[] {
  const content = repository.read(item);
  const submitted = entriesOf(content, "review-comment").map((comment) => ({
    ...comment,
    reviewId: repository.reviewIdOf(content, comment),
    // Resolving marks the thread's first comment alone.
    resolver: comment.id === comment.threadId ? comment.resolved?.by : undefined,
  }));
  const pending = repository.pendingReviews(item).flatMap(({ id: reviewId, by, at, commentIds }) =>
    commentIds.map((id) => ({
      ...{ id, reviewId, by, at, editedAt: at, body: "Not submitted yet" },
      ...{
        path: "README.md",
        line: 1,
        sha: headSha(content),
        resolver: undefined,
        hunk: undefined,
        isOld: false,
      },
    })),
  );
  return [...submitted, ...pending].map(
    ({ id, body, by, resolver, reviewId, at, editedAt, path, sha, line, hunk, isOld }) => ({
      id,
      body,
      user: userJson(repository, by),
      resolver: resolver === undefined ? null : userJson(repository, resolver),
      pull_request_review_id: reviewId,
      created_at: repository.timestamp(at),
      updated_at: repository.timestamp(editedAt),
      path,
      commit_id: sha,
      original_commit_id: "",
      diff_hunk: hunk ?? `@@ -${line},0 +${line},1 @@\n+const value = read();`,
      position: isOld ? 0 : line,
      original_position: isOld ? line : 0,
      html_url: `${repository.itemUrl(item)}#issuecomment-${id}`,
      pull_request_url: repository.itemUrl(item),
    }),
  );
}

/** Newest first. */
export function commitsJson(repository: ForgejoRepository, content: Content): Json[] {
  return content.commits
    .map(({ sha, author, message, at }, index) => {
      const person = { name: author, email: `${author}@example.com`, date: repository.timestamp(at) };
      const url = `${repository.apiUrl}/git/commits/${sha}`;
      const tree = { url: `${repository.apiUrl}/git/trees/${sha}`, sha, created: person.date };
      const parent = parentSha(content, index);
      return {
        url,
        sha,
        created: person.date,
        html_url: `${repository.webUrl}/commit/${sha}`,
        commit: { url, author: person, committer: person, message: `${message}\n`, tree, verification: null },
        author: userJson(repository, author),
        committer: userJson(repository, author),
        parents: [{ url: `${repository.apiUrl}/git/commits/${parent}`, sha: parent, created: NO_TIME }],
        files: null,
        // The server sends these even if it is asked not to.
        stats: { total: 1, additions: 1, deletions: 0 },
      };
    })
    .reverse();
}

export function filesJson(repository: ForgejoRepository, content: Content): Json[] {
  return changedFiles(content).map(({ path, additions, deletions, patch }) => ({
    filename: path,
    status: patch ? "changed" : "unchanged",
    additions,
    deletions,
    changes: additions + deletions,
    html_url: `${repository.webUrl}/src/commit/${headSha(content)}/${path}`,
    contents_url: `${repository.apiUrl}/contents/${path}?ref=${headSha(content)}`,
    raw_url: `${repository.webUrl}/raw/commit/${headSha(content)}/${path}`,
  }));
}

export function diffText(content: Content): string {
  return changedFiles(content)
    .map(({ path, sha, patch }) => {
      const [before, after] = [`a/${path}`, `b/${path}`];
      const change = patch
        ? `--- ${before}\n+++ ${after}\n${patch()}`
        : `Binary files ${before} and ${after} differ`;
      return `diff --git ${before} ${after}\nindex ${sha.slice(0, 7)}..${sha.slice(7, 14)} 100644\n${change}\n`;
    })
    .join("");
}

/** The latest status of each context, on Gitea oldest first. A result is a new row, which follows the pending one. */
export function statusesJson(repository: ForgejoRepository, content: Content, sha: string): Json[] {
  const rows = content.pipelines
    .filter((pipeline) => pipeline.sha === sha)
    .flatMap(({ id: run, createdAt, jobs }) =>
      jobs.map(({ id, name, finished }) => ({
        id: id * 2 + (finished ? 1 : 0),
        status: finished ? STATUSES[finished.result] : "pending",
        target_url: `/${repository.path}/actions/runs/${run}`,
        description: "",
        url: `${repository.apiUrl}/statuses/${sha}`,
        context: name,
        creator: userJson(repository, people.maintainer),
        created_at: repository.timestamp(finished?.at ?? createdAt),
        updated_at: repository.timestamp(finished?.at ?? createdAt),
      })),
    );
  const latest = [...new Map(rows.map((row) => [row.context, row])).values()];
  if (!repository.isGitea) return latest;
  const isResult = ({ status }: { status: string }): number => Number(status !== "pending");
  return latest.sort(
    (a, b) => Date.parse(a.created_at) - Date.parse(b.created_at) || isResult(a) - isResult(b),
  );
}
