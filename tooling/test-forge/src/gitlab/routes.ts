import { jsonReply, Refusal, type Reply } from "../http/exchange.js";
import { sameName } from "../model/forge.js";
import type { Item } from "../model/item.js";
import { offsetPage, refuse, reject, requireLogin, type Call } from "./call.js";
import { projectJson, userJson } from "./json-accounts.js";
import { approvalsJson, changesJson, commitsOf, detailJson } from "./json-items.js";
import { jobsJson, pipelineJson } from "./json-pipelines.js";
import { PROJECT_LISTS } from "./json-planning.js";
import { itemList, pipelineList, projectList, todoList } from "./lists.js";
import { discussionsOf, labelEventsOf, rendered, stateEventsOf } from "./notes.js";
import { FORK_ID_OFFSETS, type GitLabProject } from "./project.js";
import { uploadReply } from "./uploads.js";

const PROJECT_ROUTES =
  /^(\/(issues|merge_requests|pipelines|labels|milestones|releases|uploads|packages)(\/.*)?)?$/;

const LOGIN_ONLY_LISTS = new Map([
  ["discussions", discussionsOf],
  ["resource_state_events", stateEventsOf],
  ["resource_label_events", labelEventsOf],
]);

function noRoute(): never {
  return reject(404, "404 Not Found");
}

export function route(call: Call): Reply {
  if (call.path === "/user") return jsonReply({ ...userJson(call.forge, requireLogin(call)), bot: false });
  if (call.path === "/version") {
    requireLogin(call);
    return jsonReply({ version: "18.4.0", revision: "0123456789a" });
  }
  if (/^\/groups(\/\d+\/members\/\d+)?$/.test(call.path)) return memberships(call);
  if (call.path === "/todos") return todoList(call);
  if (call.path === "/projects") return projectList(call, call.forge.projects);
  const [, family, encoded = "", tail = ""] =
    /^\/(projects|groups|users)\/([^/]+)(\/.*)?$/.exec(call.path) ?? noRoute();
  const key = encoded.replace(/%[0-7][\da-f]/gi, decodeURIComponent);
  if (family !== "projects") return tail === "/projects" ? namespaceProjects(call, family, key) : noRoute();
  if (!PROJECT_ROUTES.test(tail)) noRoute();

  const id = /^\d+$/.test(key) ? Number(key) : undefined;
  const upstream = tail.startsWith("/pipelines") && id ? id - FORK_ID_OFFSETS.public : 0;
  const project = call.forge.findProject(id ?? key) ?? call.forge.findProject(upstream);
  if (!project?.readableBy(call.login)) refuse(404, "Project Not Found");
  if (id === undefined && !sameName(key, project.path)) {
    const location = project.url + tail + (call.query.size > 0 ? `?${call.query.toString()}` : "");
    const body = `This resource has been moved permanently to ${location}`;
    throw new Refusal({ status: 301, headers: { location, "content-type": "text/plain" }, body });
  }
  if (tail === "") return jsonReply(projectJson(project, call.login));
  if (tail.startsWith("/uploads/")) return uploadReply(project, tail);
  const [, version] = /^\/packages\/generic\/files\/(\d+)\//.exec(tail) ?? [];
  if (version)
    return call.forge.storage.redirectTo(
      (project.findReleaseFile((file) => file.id === Number(version)) ?? refuse(404, "Not found")).content,
    );
  const list = PROJECT_LISTS.get(tail);
  if (list) return offsetPage(call, list(project), (rows) => rows);
  const [, collection, number, part] =
    /^\/(issues|merge_requests|pipelines)(?:\/(\d+)(?:\/(\w+))?)?$/.exec(tail) ?? noRoute();
  if (collection === "pipelines") return pipelines(call, project, id ?? project.id, number, part);

  const kind = collection === "issues" ? "issue" : "review";
  if (kind === "review" && project.disabled.has("reviews")) refuse(403, "Forbidden");
  if (number === undefined) return itemList(call, project, kind);
  const item = project.find(kind, Number(number));
  if (!item || !project.shows(item, call.login)) refuse(404, "Not found");
  return itemPart(call, project, item, part);
}

/** The list has the groups that the user is in and all below them, but only a direct member is found by id. */
function memberships(call: Call): Reply {
  const { forge, path } = call;
  const direct = requireLogin(call) === forge.login ? forge.teams : [];
  const inherited = forge.projects
    .map(({ namespace }) => namespace)
    .filter((namespace) => direct.some((group) => namespace.startsWith(`${group}/`)));
  const groups = [...new Set([...direct, ...inherited])].map((name, at) => ({ id: at + 1, full_path: name }));
  if (path === "/groups") return offsetPage(call, groups, (rows) => rows);
  const [, , groupId, , userId] = path.split("/");
  const user = userJson(forge, forge.login);
  const isMember = Number(groupId) <= direct.length && Number(userId) === user.id;
  return isMember ? jsonReply({ ...user, access_level: 30 }) : refuse(404, "Not found");
}

/** Namespaces whose name starts with `sample-` are users, and the others groups. */
function namespaceProjects(call: Call, family: string | undefined, name: string): Reply {
  const deep = call.query.get("include_subgroups") === "true";
  const inside = call.forge.projects.filter(
    (project) =>
      sameName(project.path.slice(0, name.length + 1), `${name}/`) && project.readableBy(call.login),
  );
  if (inside.length === 0 || name.startsWith("sample-") !== (family === "users"))
    refuse(404, family === "users" ? "User Not Found" : "Group Not Found");
  return projectList(
    call,
    inside.filter(({ namespace }) => deep || namespace.length === name.length),
  );
}

function pipelines(call: Call, project: GitLabProject, ownerId: number, id?: string, part?: string): Reply {
  if (project.disabled.has("ci")) refuse(403, "Forbidden");
  if (id === undefined) return pipelineList(call, project, ownerId);
  const item = project.pipelineOwners.get(Number(id)) ?? refuse(404, "Not found");
  const content = project.read(item);
  const pipeline = content.pipelines.find((candidate) => candidate.id === Number(id));
  if (!pipeline || project.sourceProjectId(content) !== ownerId) refuse(404, "Not found");
  if (part === undefined) return jsonReply(pipelineJson(project, item, pipeline, "detail"));
  if (part !== "jobs" && part !== "bridges") noRoute();
  const scopes = call.query.getAll("scope[]");
  const jobs = jobsJson(project, item, pipeline, part);
  return offsetPage(
    call,
    jobs.filter(({ status }) => scopes.length === 0 || scopes.includes(String(status))),
    (rows) => rows,
  );
}

function itemPart(call: Call, project: GitLabProject, item: Item, part: string | undefined): Reply {
  if (part === undefined) return jsonReply(detailJson(project, item, call.login));
  const list = LOGIN_ONLY_LISTS.get(part);
  if (list) {
    requireLogin(call);
    return offsetPage(call, list(project, item, call.login), rendered);
  }
  if (item.kind === "issue") noRoute();
  if (part === "commits") return offsetPage(call, commitsOf(project, item), rendered);
  if (part === "approvals") return jsonReply(approvalsJson(project, item, call.login));
  if (part !== "changes") noRoute();
  return jsonReply(changesJson(project, item, call.login, call.query.get("access_raw_diffs") === "true"));
}
