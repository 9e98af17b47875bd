import { createHash } from "node:crypto";
import type { Json } from "../http/exchange.js";
import { idOfName, people } from "../model/people.js";
import type { Milestone, Release } from "../model/planning.js";
import { nodeId, timestamp } from "./formats.js";
import { userJson } from "./json-accounts.js";
import type { GitHubRepository } from "./repository.js";

export function labelColor(name: string): string {
  return (idOfName(name) % 0x1000000).toString(16).padStart(6, "0");
}

export function labelJson(project: GitHubRepository, name: string): Json {
  return {
    id: idOfName(name),
    node_id: nodeId("LA", idOfName(name)),
    url: `${project.url}/labels/${encodeURIComponent(name)}`,
    name,
    color: labelColor(name),
    default: false,
    description: null,
    archived_at: null,
    archived_by: null,
  };
}

export function milestoneJson(
  project: GitHubRepository,
  { id, number, title, closed, at, description, due }: Milestone,
): Json {
  const url = `${project.url}/milestones/${number}`;
  return {
    url,
    html_url: `${project.webUrl}/milestone/${number}`,
    labels_url: `${url}/labels`,
    ...{ id, node_id: nodeId("MI", id), number, title, description: description ?? null },
    creator: userJson(project.forge, people.maintainer),
    ...{ open_issues: 0, closed_issues: 0, state: closed ? "closed" : "open" },
    ...{ created_at: timestamp(at), updated_at: timestamp(at), due_on: due ?? null },
    closed_at: closed ? timestamp(at) : null,
  };
}

export function releaseJson(
  project: GitHubRepository,
  { id, tag, name: title = tag, body, draft, prerelease, at, files }: Release,
): Json {
  const url = `${project.url}/releases/${id}`;
  const assets = files.map(({ id: fileId, name, label = null, content }) => ({
    ...{
      url: `${project.url}/releases/assets/${fileId}`,
      id: fileId,
      node_id: nodeId("RA", fileId),
      name,
      label,
    },
    ...{
      uploader: userJson(project.forge, people.maintainer),
      content_type: "application/octet-stream",
      state: "uploaded",
    },
    ...{
      size: Buffer.byteLength(content),
      digest: `sha256:${createHash("sha256").update(content).digest("hex")}`,
    },
    ...{ download_count: 0, created_at: timestamp(at), updated_at: timestamp(at) },
    browser_download_url: `${project.webUrl}/releases/download/${tag}/${encodeURIComponent(name)}`,
  }));
  return {
    url,
    assets_url: `${url}/assets`,
    upload_url: `${url}/assets{?name,label}`,
    html_url: `${project.webUrl}/releases/tag/${tag}`,
    ...{ id, node_id: nodeId("RE", id), tag_name: tag, target_commitish: "main", name: title },
    author: userJson(project.forge, people.maintainer),
    ...{ draft, prerelease, created_at: timestamp(at), published_at: draft ? null : timestamp(at) },
    ...{ assets, tarball_url: null, zipball_url: null, body },
  };
}
