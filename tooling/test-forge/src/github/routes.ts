import { reviewNumberOf } from "../content/git.js";
import { jsonReply, type Reply } from "../http/exchange.js";
import { sameName } from "../model/forge.js";
import type { Item } from "../model/item.js";
import { choice, numberedPage, redirect, refuse, requirePermission, sinceOf, type Call } from "./call.js";
import { collections } from "./collections.js";
import { profileJson, repositoryJson } from "./json-accounts.js";
import { checkRunJson, checkRunsOf, statusesOf, statusJson } from "./json-checks.js";
import { issueJson } from "./json-issues.js";
import { labelJson, milestoneJson, releaseJson } from "./json-planning.js";
import { pullJson } from "./json-pulls.js";
import { commentFeed, issuesList, pullsList } from "./lists.js";
import type { GitHubRepository } from "./repository.js";

const MOST_RELEASES = 1000;

export function route(call: Call, path: string): Reply {
  const [, name, id, tail = ""] = /^\/(?:repos\/([^/]+\/[^/]+)|repositories\/(\d+))(\/.*)?$/.exec(path) ?? [];
  if (name === undefined && id === undefined) return accountRoute(call, path);
  const project = call.forge.findProject(name ?? Number(id));
  if (!project?.readableBy(call.login)) refuse();
  const byId = `/repositories/${project.id}${tail}`;
  const linkBase = (call.forge.options.backEndUrl ?? call.forge.apiUrl) + byId;
  if (name !== undefined && !sameName(name, project.path)) redirect(call.forge.apiUrl + byId, call.query);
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
  if (path === "/meta") return jsonReply({ verifiable_password_authentication: false });
  if (path === "/user/teams") return teamList(call);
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

function teamList(call: Call): Reply {
  if (call.login === undefined) refuse(401, "Requires authentication");
  requirePermission(call, "members");
  return numberedPage(call, call.login === call.forge.login ? call.forge.teams : [], (teams) =>
    teams.map((team) => {
      const [login, slug] = team.split("/");
      return { name: slug?.toUpperCase(), slug, organization: { login } };
    }),
  );
}

function repositoryRoute(call: Call, project: GitHubRepository, tail: string): Reply {
  const isMember = project.members.has(call.login ?? "");
  const permissions = call.login === undefined ? undefined : { admin: isMember, push: isMember, pull: true };
  if (tail === "")
    return jsonReply({ ...repositoryJson(project), permissions, network_count: 30, subscribers_count: 9 });
  if (tail.startsWith("/issues")) requirePermission(call, "issues");
  if (tail.startsWith("/pulls")) requirePermission(call, "pull_requests");
  if (tail === "/issues") return issuesList(call, project);
  if (tail.startsWith("/pulls") && project.disabled.has("reviews")) refuse();
  if (tail === "/pulls") return pullsList(call, project);
  if (tail === "/pulls/comments") return commentFeed(call, project, "review-comment");
  if (tail === "/issues/comments") return commentFeed(call, project, "comment");
  if (["/labels", "/milestones", "/releases"].includes(tail)) return planningRoute(call, project, tail);
  const [, releaseId] = /^\/releases\/(\d+)\/assets$/.exec(tail) ?? [];
  if (releaseId !== undefined) {
    const release = project.releases.find(({ id }) => id === Number(releaseId)) ?? refuse();
    return numberedPage(call, releaseJson(project, release).assets as unknown[], (page) => page);
  }
  const [, fileId] = /^\/releases\/assets\/(\d+)$/.exec(tail) ?? [];
  if (fileId !== undefined)
    return call.forge.storage.redirectTo(
      (project.findReleaseFile(({ id }) => id === Number(fileId)) ?? refuse()).content,
    );
  const [, sha, commitPart = ""] = /^\/commits\/([^/]+)\/(check-runs|status)$/.exec(tail) ?? [];
  if (sha !== undefined) return commitRoute(call, project, sha, commitPart);

  const [, family = "", number, part = ""] = /^\/(issues|pulls)\/(\d+)(\/\w+)?$/.exec(tail) ?? refuse();
  const item =
    project.find("review", Number(number)) ??
    (family === "issues" ? project.find("issue", Number(number)) : undefined) ??
    refuse();
  requirePresent(call, project, item, part);
  if (part === "" && family === "issues") return jsonReply(issueJson(project, item));
  if (part === "") {
    const reply = jsonReply(pullJson(project, item));
    project.computeMergeability(item);
    return reply;
  }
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

function commitRoute(call: Call, project: GitHubRepository, sha: string, part: string): Reply {
  requirePermission(call, part === "status" ? "statuses" : "checks");
  const item =
    project.find("review", reviewNumberOf(project, sha)) ?? refuse(422, `No commit found for SHA: ${sha}`);
  if (part === "check-runs") {
    const runs = checkRunsOf(project.read(item), sha);
    return numberedPage(call, runs, (page) => ({
      total_count: runs.length,
      check_runs: page.map((run) => checkRunJson(project, run)),
    }));
  }
  const statuses = statusesOf(project.read(item), sha);
  const states = statuses.map(({ state }) => (state === "error" ? "failure" : state));
  return numberedPage(call, statuses, (page) => ({
    state: (["failure", "pending", "success"] as const).find((state) => states.includes(state)) ?? "pending",
    statuses: page.map((status) => statusJson(project, status)),
    ...{ sha, total_count: statuses.length, repository: repositoryJson(project) },
    ...{ commit_url: `${project.url}/commits/${sha}`, url: `${project.url}/commits/${sha}/status` },
  }));
}

function planningRoute(call: Call, project: GitHubRepository, tail: string): Reply {
  const list = <T>(rows: T[], render: (project: GitHubRepository, row: T) => unknown) =>
    numberedPage(call, rows, (page) => page.map((row) => render(project, row)));
  if (tail === "/labels") return list(project.labels, labelJson);
  if (tail === "/milestones") {
    const state = choice(call, "state", "open", "closed", "all");
    return list(
      project.milestones.filter(({ closed }) => state === "all" || closed === (state === "closed")),
      milestoneJson,
    );
  }
  requirePermission(call, "contents");
  if (Number(call.query.get("page")) * Number(call.query.get("per_page") ?? 30) > MOST_RELEASES)
    refuse(422, "Only the first 1000 results are available.");
  const isMember = call.login !== undefined && project.members.has(call.login);
  return list(
    project.releases.filter(({ draft }) => isMember || !draft),
    releaseJson,
  );
}
