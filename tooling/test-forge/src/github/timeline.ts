import { derivedSha } from "../content/git.js";
import type { Json } from "../http/exchange.js";
import { headSha, type Commit, type Entry, type Item } from "../model/item.js";
import { nodeId, timestamp } from "./formats.js";
import { repositoryJson, userJson, userOrNull } from "./json-accounts.js";
import { commentJson, issueJson } from "./json-issues.js";
import { labelColor } from "./json-planning.js";
import { commitJson, reviewJson } from "./json-pulls.js";
import type { GitHubRepository } from "./repository.js";

/** Each event is rendered only if its page is asked for. */
export function timelineOf(project: GitHubRepository, item: Item): (() => Json)[] {
  const { commits, entries } = project.read(item);
  const pushed = new Set(entries.flatMap((entry) => (entry.type === "pushed" ? entry.commits : [])));
  const current = new Set(commits);
  const committed = (commit: Commit) => () => ({
    ...commitJson(project, item, commit, true),
    event: "committed",
  });
  return [
    ...commits.filter((commit) => !pushed.has(commit)).map(committed),
    ...entries.flatMap((entry) => [
      ...(entry.type === "pushed"
        ? entry.commits.filter((commit) => current.has(commit)).map(committed)
        : []),
      ...eventsOf(project, item, entry),
    ]),
  ];
}

function eventsOf(project: GitHubRepository, item: Item, entry: Entry): (() => Json)[] {
  const { forge } = project;
  const event =
    (name: string, fields: Json = {}, id = entry.id) =>
    () => ({
      id,
      node_id: nodeId("E", id),
      url: `${project.url}/issues/events/${id}`,
      actor: userOrNull(forge, entry.by),
      event: name,
      commit_id: null,
      commit_url: null,
      created_at: timestamp(entry.at),
      ...fields,
      performed_via_github_app: null,
    });
  const commit = (sha: string) => ({ commit_id: sha, commit_url: `${project.url}/commits/${sha}` });

  switch (entry.type) {
    case "comment":
      return [
        () => ({
          ...commentJson(project, item, entry),
          event: "commented",
          actor: userJson(forge, entry.by),
        }),
      ];
    case "review": {
      const extra = { state: entry.verdict, updated_at: timestamp(entry.at), event: "reviewed" };
      return entry.implied ? [] : [() => ({ ...reviewJson(project, item, entry), ...extra })];
    }
    case "cross-referenced": {
      const render = () => ({
        actor: userOrNull(forge, entry.by),
        created_at: timestamp(entry.at),
        updated_at: timestamp(entry.at),
        source: {
          type: "issue",
          issue: { ...issueJson(project, entry.source), repository: repositoryJson(project) },
        },
        event: "cross-referenced",
      });
      return entry.source.gone ? [] : [render];
    }
    case "labeled":
    case "unlabeled":
      return [event(entry.type, { label: { name: entry.label, color: labelColor(entry.label) } })];
    case "assigned":
    case "unassigned":
      return [event(entry.type, { assignee: userJson(forge, entry.login) })];
    case "review-requested":
      return [
        event("review_requested", {
          review_requester: userJson(forge, entry.by),
          requested_reviewer: userJson(forge, entry.login),
        }),
      ];
    case "renamed":
      return [event("renamed", { rename: { from: entry.from, to: entry.to } })];
    case "pushed":
      return entry.force ? [event("head_ref_force_pushed", commit(entry.commits.at(-1)?.sha ?? ""))] : [];
    case "referenced":
      return [event("referenced", commit(entry.sha))];
    case "merged":
      return [
        event("merged", commit(derivedSha(headSha(project.read(item)), 2))),
        event("closed", {}, entry.id + 1),
      ];
    case "closed":
    case "reopened":
      return [event(entry.type, { state_reason: entry.type === "reopened" ? "reopened" : null })];
    case "locked":
      return [event("locked", { lock_reason: null })];
    case "drafted":
      return [event("convert_to_draft")];
    case "readied":
      return [event("ready_for_review")];
    case "raw":
      return [() => entry.json];
    case "review-comment":
    case "threads-resolved":
    case "hidden":
      return [];
  }
}
