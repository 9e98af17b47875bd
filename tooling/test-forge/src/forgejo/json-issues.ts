// Accounts, repositories, issues and comments, as `services/convert` writes them.
import type { Json } from "../http/exchange.js";
import type { EntryOf, Item } from "../model/item.js";
import { idOfName } from "../model/people.js";
import type { Milestone, Release } from "../model/planning.js";
import type { ForgejoRepository } from "./repository.js";

export function userJson(repository: ForgejoRepository, name: string): Json {
  const isGhost = repository.forge.isDeleted(name);
  const login = isGhost ? "Ghost" : name;
  const { webRoot } = repository.forge;
  return {
    id: isGhost ? -1 : idOfName(name),
    login,
    login_name: "",
    full_name: "",
    email: `${login}@noreply.forgejo.example`,
    avatar_url: `${webRoot}/avatars/${idOfName(login)}`,
    html_url: `${webRoot}/${login}`,
    is_admin: false,
    last_login: "0001-01-01T00:00:00Z",
    created: repository.timestamp(repository.createdAt),
    visibility: name === repository.namespace ? repository.ownerVisibility : "public",
    followers_count: repository.popularity,
    following_count: 0,
    starred_repos_count: repository.popularity,
    username: login,
  };
}

export function repositoryJson(repository: ForgejoRepository): Json {
  const { disabled, hasExternalTracker, options } = repository;
  const hasOwnTracker = !disabled.has("issues");
  return {
    id: repository.id,
    owner: userJson(repository, repository.namespace),
    name: repository.name,
    full_name: repository.path,
    empty: false,
    private: options.private ?? false,
    fork: options.fork ?? false,
    mirror: false,
    size: 4096 + repository.all.length,
    html_url: repository.webUrl,
    url: repository.apiUrl,
    stars_count: repository.popularity,
    watchers_count: repository.popularity,
    default_branch: "main",
    archived: options.archived ?? false,
    created_at: repository.timestamp(repository.createdAt),
    updated_at: repository.timestamp(repository.activeAt),
    has_issues: hasOwnTracker || hasExternalTracker,
    internal_tracker: hasOwnTracker ? { enable_time_tracker: true } : undefined,
    external_tracker: hasExternalTracker ? { external_tracker_url: "https://tracker.example" } : undefined,
    has_pull_requests: !disabled.has("reviews"),
    has_releases: true,
    internal: !options.private && repository.ownerVisibility === "private",
  };
}

export function labelJson(repository: ForgejoRepository, name: string): Json {
  const id = idOfName(name);
  return {
    id,
    name,
    exclusive: false,
    color: "ee0701",
    description: "",
    url: `${repository.apiUrl}/labels/${id}`,
  };
}

export function milestoneJson(repository: ForgejoRepository, { id, title, closed, at }: Milestone): Json {
  const time = repository.timestamp(at);
  const state = closed ? "closed" : "open";
  return {
    id,
    title,
    description: "",
    state,
    created_at: time,
    closed_at: closed ? time : null,
    due_on: null,
  };
}

export function releaseJson(repository: ForgejoRepository, release: Release): Json {
  const { id, tag, body, draft, prerelease } = release;
  const time = repository.timestamp(release.at);
  const htmlUrl = `${repository.webUrl}/releases/tag/${tag}`;
  return {
    id,
    tag_name: tag,
    name: tag,
    body,
    html_url: htmlUrl,
    draft,
    prerelease,
    created_at: time,
    published_at: time,
  };
}

function assetsJson(repository: ForgejoRepository, ownerId: number): Json[] {
  return repository.uploads
    .filter(({ owner }) => owner === ownerId)
    .map(({ id, name, content, at, uuid }) => ({
      id,
      name,
      size: Buffer.byteLength(content),
      download_count: repository.popularity,
      created_at: repository.timestamp(at),
      uuid,
      browser_download_url: `${repository.forge.webRoot}/attachments/${uuid}`,
    }));
}

export function issueJson(repository: ForgejoRepository, item: Item): Json {
  const content = repository.read(item);
  const closedAt = content.closed ? repository.timestamp(content.closed.at) : null;
  const assignees = content.assignees.map((login) => userJson(repository, login));
  const merged = item.state === "merged";
  const htmlUrl = repository.itemUrl(item);
  return {
    id: item.id,
    url: `${repository.apiUrl}/issues/${item.number}`,
    html_url: htmlUrl,
    number: item.number,
    user: userJson(repository, content.author),
    original_author: "",
    original_author_id: 0,
    title: content.draft ? `WIP: ${content.title}` : content.title,
    body: content.body ?? "",
    ref: "",
    assets: assetsJson(repository, item.id),
    labels: content.labels.map((name) => labelJson(repository, name)),
    milestone: content.milestone ? milestoneJson(repository, content.milestone) : null,
    assignee: assignees[0] ?? null,
    assignees: assignees.length > 0 ? assignees : null,
    state: item.state === "open" ? "open" : "closed",
    is_locked: content.locked,
    comments: repository.commentCount(item),
    created_at: repository.timestamp(item.createdAt),
    updated_at: repository.timestamp(item.updatedAt),
    closed_at: closedAt,
    due_date: null,
    pull_request:
      item.kind === "issue"
        ? null
        : { merged, merged_at: merged ? closedAt : null, draft: content.draft, html_url: htmlUrl },
    repository: {
      id: repository.id,
      name: repository.name,
      owner: repository.namespace,
      full_name: repository.path,
    },
    pin_order: 0,
  };
}

/** The fields that a comment has both in its own list and on the timeline. */
export function commentFields(
  repository: ForgejoRepository,
  item: Item,
  {
    id,
    by,
    at,
    editedAt = at,
    body = "",
  }: { id: number; by: string; at: number; editedAt?: number; body?: string },
): Json {
  const url = repository.itemUrl(item);
  return {
    id,
    html_url: `${url}#issuecomment-${id}`,
    pull_request_url: item.kind === "review" ? url : "",
    issue_url: item.kind === "issue" ? url : "",
    user: userJson(repository, by),
    body,
    created_at: repository.timestamp(at),
    updated_at: repository.timestamp(editedAt),
  };
}

export function commentJson(repository: ForgejoRepository, item: Item, comment: EntryOf<"comment">): Json {
  const assets = assetsJson(repository, comment.id);
  return { ...commentFields(repository, item, comment), original_author: "", original_author_id: 0, assets };
}
