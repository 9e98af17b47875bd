import { reviewNumberOf } from "../content/git.js";
import { jsonReply, type Reply } from "../http/exchange.js";
import { sameName } from "../model/forge.js";
import type { Item } from "../model/item.js";
import { choice, numberedPage, redirect, refuse, sinceOf, type Call } from "./call.js";
import { collections } from "./collections.js";
import { profileJson, repositoryJson } from "./json-accounts.js";
import { issueJson } from "./json-issues.js";
import { checkRunJson, checkRunsOf, pullJson } from "./json-pulls.js";
import { issuesList, reviewCommentFeed } from "./lists.js";
import type { GitHubRepository } from "./repository.js";

export function route(call: Call, path: string): Reply {
  const [, name, id, tail = ""] = /^\/(?:repos\/([^/]+\/[^/]+)|repositories\/(\d+))(\/.*)?$/.exec(path) ?? [];
  if (name === undefined && id === undefined) return accountRoute(call, path);
  const project = call.forge.findProject(name ?? Number(id));
  if (!project?.readableBy(call.login)) refuse();
  const linkBase = `${call.forge.apiUrl}/repositories/${project.id}${tail}`;
  if (name !== undefined && !sameName(name, project.path)) redirect(linkBase, call.query);
  if (project.legallyBlocked) refuse(451, "Repository access blocked");
  return repositoryRoute({ ...call, linkBase }, project, tail);
}

function accountRoute(call: Call, path: string): Reply {
  const { forge, login } = call;
  const repositories = (projects: GitHubRepository[]) =>
    numberedPage(
      call,
      projects.filter((project) => project.readableBy(login)).sort((a, b) => a.path.localeCompare(b.path)),
      (part) => part.map((project) => repositoryJson(project)),
    );
  if (path === "/user" || path === "/user/repos") {
    if (login === undefined) refuse(401, "Requires authentication");
    if (path === "/user") return jsonReply(profileJson(forge, login));
    const ownOnly = call.query.get("affiliation") === "owner" || call.query.get("type") === "owner";
    const own = forge.ownedBy(login);
    return repositories(
      ownOnly ? own : forge.projects.filter((p) => p.members.has(login) || own.includes(p)),
    );
  }
  const [, type, name = "", repos] = /^\/(users|orgs)\/([^/]+)(\/repos)?$/.exec(path) ?? refuse();
  const owned = forge.ownedBy(name);
  if (type === "orgs") return repos && forge.isOrganization(name) ? repositories(owned) : refuse();
  if (owned.length === 0 && !forge.isPerson(name)) refuse();
  // Even to their owner, this list shows public repositories only.
  if (repos) return repositories(owned.filter((project) => !project.options.private));
  return jsonReply(profileJson(forge, owned[0]?.namespace ?? name));
}

function repositoryRoute(call: Call, project: GitHubRepository, tail: string): Reply {
  if (tail === "") return jsonReply({ ...repositoryJson(project), network_count: 30, subscribers_count: 9 });
  if (tail === "/issues") return issuesList(call, project);
  if (tail.startsWith("/pulls") && project.disabled.has("reviews")) refuse();
  if (tail === "/pulls/comments") return reviewCommentFeed(call, project);
  const sha = /^\/commits\/([^/]+)\/check-runs$/.exec(tail)?.[1];
  if (sha !== undefined) return checkRuns(call, project, sha);

  const [, family = "", number, part = ""] = /^\/(issues|pulls)\/(\d+)(\/\w+)?$/.exec(tail) ?? refuse();
  const item =
    project.find("review", Number(number)) ??
    (family === "issues" ? project.find("issue", Number(number)) : undefined) ??
    refuse();
  requirePresent(call, project, item, part);
  if (part === "") return jsonReply((family === "issues" ? issueJson : pullJson)(project, item));
  const name = family + part;
  if (!(name in collections)) refuse();
  const { diffStatus } = project.quirksOf(item);
  if (name === "pulls/files" && diffStatus) {
    refuse(diffStatus, "Server Error: Sorry, this diff is taking too long to generate.");
  }
  const rows = collections[name as keyof typeof collections](project, item, sinceOf(call));
  return numberedPage(call, rows, (page) => page.map((render) => render()));
}

function requirePresent(call: Call, project: GitHubRepository, item: Item, part: string): void {
  if (project.isListed(item)) return;
  const target = project.quirksOf(item).transferredTo;
  if (target?.project.readableBy(call.login)) {
    redirect(
      `${call.forge.apiUrl}/repositories/${target.project.id}/issues/${target.number}${part}`,
      call.query,
    );
  }
  if (target || item.kind === "review") refuse();
  refuse(410, item.gone ? "This issue was deleted" : "Issues are disabled for this repo");
}

function checkRuns(call: Call, project: GitHubRepository, sha: string): Reply {
  const item = project.find("review", reviewNumberOf(sha)) ?? refuse(422, `No commit found for SHA: ${sha}`);
  const runs = checkRunsOf(project.read(item), sha, choice(call, "filter", "latest", "all") === "all");
  return numberedPage(call, runs, (page) => ({
    total_count: runs.length,
    check_runs: page.map((run) => checkRunJson(project, run)),
  }));
}
