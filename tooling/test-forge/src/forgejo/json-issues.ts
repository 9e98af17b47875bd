// Issues, comments and what they carry, as `services/convert` writes them.
import type { Json } from "../http/exchange.js";
import type { EntryOf, Item } from "../model/item.js";
import { idOfName, people } from "../model/people.js";
import type { Milestone, Release, ReleaseFile } from "../model/planning.js";
import { userJson } from "./json-accounts.js";
import type { ForgejoRepository } from "./repository.js";

export function labelJson(repository: ForgejoRepository, name: string): Json {
  const id = idOfName(name);
  return {
    id,
    name,
    exclusive: false,
    is_archived: false,
    color: "ee0701",
    description: "",
    url: `${repository.apiUrl}/labels/${id}`,
  };
}

export function milestoneJson(repository: ForgejoRepository, milestone: Milestone): Json {
  const { id, title, closed, at, description = "", due = null } = milestone;
  const time = repository.timestamp(at);
  // A seeded item that nothing has changed has no milestone, so its content need not be made.
  const items = repository.all.filter(
    ({ content, gone }) => !gone && typeof content !== "function" && content.milestone === milestone,
  );
  const open = items.filter(({ state }) => state === "open").length;
  return {
    id,
    title,
    description,
    state: closed ? "closed" : "open",
    open_issues: open,
    closed_issues: items.length - open,
    created_at: time,
    updated_at: time,
    closed_at: closed ? time : null,
    due_on: due,
  };
}

export function releaseJson(repository: ForgejoRepository, release: Release): Json {
  const { id, tag, body, draft, prerelease } = release;
  const { apiUrl, webUrl } = repository;
  const time = repository.timestamp(release.at);
  return {
    id,
    tag_name: tag,
    target_commitish: "main",
    name: release.name ?? tag,
    body,
    url: `${apiUrl}/releases/${id}`,
    html_url: `${webUrl}/releases/tag/${tag}`,
    tarball_url: `${webUrl}/archive/${tag}.tar.gz`,
    zipball_url: `${webUrl}/archive/${tag}.zip`,
    upload_url: `${apiUrl}/releases/${id}/assets`,
    draft,
    prerelease,
    created_at: time,
    published_at: time,
    author: userJson(repository, people.maintainer),
    assets: release.files.map((file) => ({
      ...assetJson(repository, { ...file, at: release.at }),
      // Only a release's own list has this address. The answer to an upload has the other.
      browser_download_url: `${webUrl}/releases/download/${encodeURIComponent(tag)}/${encodeURIComponent(file.name)}`,
      ...(file.link && { type: "external", size: 0, browser_download_url: file.link }),
    })),
  };
}

export function assetJson(
  repository: ForgejoRepository,
  { id, name, content, at, uuid }: Omit<ReleaseFile, "link"> & { at: number },
): Json {
  return {
    id,
    name,
    size: Buffer.byteLength(content),
    download_count: repository.popularity,
    created_at: repository.timestamp(at),
    uuid,
    browser_download_url: `${repository.forge.webRoot}/attachments/${uuid}`,
  };
}

function assetsJson(repository: ForgejoRepository, ownerId: number): Json[] {
  return repository.uploads
    .filter(({ owner }) => owner === ownerId)
    .map((upload) => assetJson(repository, upload));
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
    time_estimate: 0,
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
