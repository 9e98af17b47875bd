import type { Json } from "../http/exchange.js";
import { entriesOf, type EntryOf, type Item } from "../model/item.js";
import { nodeId, timestamp } from "./formats.js";
import { userJson, userOrNull } from "./json-accounts.js";
import { labelJson, milestoneJson } from "./json-planning.js";
import type { GitHubRepository } from "./repository.js";

export function itemWebUrl(project: GitHubRepository, { kind, number }: Item): string {
  return `${project.webUrl}/${kind === "issue" ? "issues" : "pull"}/${number}`;
}

export function reactionsJson(url: string, thumbsUp: number): Json {
  const others = { "-1": 0, laugh: 0, hooray: 0, confused: 0, heart: 0, rocket: 0, eyes: 0 };
  return { url: `${url}/reactions`, total_count: thumbsUp, "+1": thumbsUp, ...others };
}

/** The fields that a pull request has in common with its issue. */
export function sharedFields(project: GitHubRepository, item: Item): Json {
  const content = project.read(item);
  const assignees = content.assignees.map((login) => userJson(project.forge, login));
  return {
    html_url: itemWebUrl(project, item),
    number: item.number,
    title: content.title,
    user: userJson(project.forge, content.author),
    labels: content.labels.map((name) => labelJson(project, name)),
    state: item.state === "open" ? "open" : "closed",
    locked: content.locked,
    assignee: assignees[0] ?? null,
    assignees,
    milestone: content.milestone ? milestoneJson(project, content.milestone) : null,
    comments: entriesOf(content, "comment").length + (project.quirksOf(item).phantomComments ?? 0),
    created_at: timestamp(item.createdAt),
    updated_at: timestamp(item.updatedAt),
    closed_at: content.closed ? timestamp(content.closed.at) : null,
    author_association: project.associationOf(content.author),
    active_lock_reason: null,
    body: content.body,
  };
}

/** Both the list row and the detail. */
export function issueJson(project: GitHubRepository, item: Item): Json {
  const content = project.read(item);
  const url = `${project.url}/issues/${item.number}`;
  const web = itemWebUrl(project, item);
  const wasReopened = entriesOf(content, "reopened").length > 0;
  return {
    url,
    repository_url: project.url,
    labels_url: `${url}/labels{/name}`,
    comments_url: `${url}/comments`,
    events_url: `${url}/events`,
    id: item.id,
    node_id: nodeId(item.kind === "issue" ? "I" : "PR", item.id),
    ...sharedFields(project, item),
    ...(item.kind === "review" && {
      draft: content.draft,
      pull_request: {
        url: `${project.url}/pulls/${item.number}`,
        html_url: web,
        diff_url: `${web}.diff`,
        patch_url: `${web}.patch`,
        merged_at: item.state === "merged" && content.closed ? timestamp(content.closed.at) : null,
      },
    }),
    closed_by: userOrNull(project.forge, content.closed?.by),
    reactions: reactionsJson(url, content.thumbsUp),
    timeline_url: `${url}/timeline`,
    performed_via_github_app: null,
    state_reason:
      item.kind === "review" ? null : content.closed ? "completed" : wasReopened ? "reopened" : null,
    ...project.forge.options.newIssueFields,
  };
}

export function commentJson(project: GitHubRepository, item: Item, comment: EntryOf<"comment">): Json {
  const url = `${project.url}/issues/comments/${comment.id}`;
  return {
    url,
    html_url: `${itemWebUrl(project, item)}#issuecomment-${comment.id}`,
    issue_url: `${project.url}/issues/${item.number}`,
    id: comment.id,
    node_id: nodeId("IC", comment.id),
    user: userJson(project.forge, comment.by),
    created_at: timestamp(comment.at),
    updated_at: timestamp(comment.editedAt),
    author_association: project.associationOf(comment.by),
    body: comment.body,
    reactions: reactionsJson(url, comment.thumbsUp),
    performed_via_github_app: null,
    minimized: comment.hiddenAs === undefined ? null : { reason: comment.hiddenAs },
  };
}
