import type { Reply } from "../http/exchange.js";
import type { Item, Kind } from "../model/item.js";
import { choice, offsetPage, pagingOf, reject, requireLogin, timeRange, type Call } from "./call.js";
import { projectJson } from "./json-accounts.js";
import { rowJson, stateOf } from "./json-items.js";
import { pipelineJson, pipelineStatus } from "./json-pipelines.js";
import type { GitLabProject } from "./project.js";

/** The same for every page of one listing. */
function viewKey({ path, query, login }: Call): string {
  return JSON.stringify([path, login, [...query].filter(([name]) => name !== "page" && name !== "per_page")]);
}

function direction(call: Call): number {
  return choice(call, "sort", "desc", "asc") === "asc" ? 1 : -1;
}

export function itemList(call: Call, project: GitLabProject, kind: Kind): Reply {
  const { login = "", query } = call;
  const { page, size } = pagingOf(call);
  const { offsetLimit = 50_000 } = call.forge.options;
  if (kind === "issue" && page * size > offsetLimit) {
    reject(
      405,
      `Offset pagination has a maximum allowed offset of ${offsetLimit} for requests of type Issue.`,
    );
  }
  const state = choice(
    call,
    "state",
    "all",
    "opened",
    "closed",
    ...(kind === "review" ? ["merged", "locked"] : []),
  );
  const scope = choice(call, "scope", "all", "created_by_me", "assigned_to_me");
  const time =
    choice(call, "order_by", "created_at", "updated_at") === "created_at" ? "createdAt" : "updatedAt";
  const sign = direction(call);
  const [created, updated] = [timeRange(call, "created"), timeRange(call, "updated")];
  const iids = new Set(query.getAll("iids[]").map(Number));
  const inScope = (item: Item) => {
    const { author, assignees } = project.read(item);
    return scope === "created_by_me" ? author === login : assignees.includes(login);
  };
  const wanted = (item: Item) =>
    item.kind === kind &&
    updated.has(item.updatedAt) &&
    created.has(item.createdAt) &&
    (state === "all" || state === stateOf(project, item)) &&
    (iids.size === 0 || iids.has(item.number)) &&
    project.shows(item, login) &&
    (scope === "all" || inScope(item));
  // Ties fall newest id first, whichever way the times run.
  const items = project.view(viewKey(call), () =>
    project.all.filter(wanted).sort((a, b) => sign * (a[time] - b[time]) || b.id - a.id),
  );
  return offsetPage(call, items, (rows) => rows.map((item) => rowJson(project, item)));
}

/** The pipelines that ran in `ownerId`: the project itself, or its fork. */
export function pipelineList(call: Call, project: GitLabProject, ownerId: number): Reply {
  const updated = timeRange(call, "updated");
  const order = choice(call, "order_by", "id", "updated_at") === "id" ? "id" : "updatedAt";
  const sign = direction(call);
  const allows = (name: string, value: string) => (call.query.get(name) ?? value) === value;
  const found = project.view(viewKey(call), () =>
    project.all
      .filter((item) => item.kind === "review" && item.activeAt >= updated.from)
      .filter((item) => project.sourceProjectId(project.read(item)) === ownerId)
      .flatMap((item) => project.read(item).pipelines.map((pipeline) => ({ item, pipeline })))
      .filter(({ pipeline }) => project.pipelineOwners.has(pipeline.id) && updated.has(pipeline.updatedAt))
      .filter(
        ({ pipeline }) => allows("status", pipelineStatus(project, pipeline)) && allows("sha", pipeline.sha),
      )
      .sort((a, b) => sign * (a.pipeline[order] - b.pipeline[order])),
  );
  return offsetPage(call, found, (rows) =>
    rows.map(({ item, pipeline }) => ({ ...pipelineJson(project, item, pipeline, "basic"), name: null })),
  );
}

export function todoList(call: Call): Reply {
  const login = requireLogin(call);
  const state = choice(call, "state", "pending", "done");
  const only = call.query.get("project_id");
  if (only !== null && !/^\d+$/.test(only)) reject(400, "project_id is invalid");
  const todos = call.forge.projects
    .filter((project) => project.readableBy(login) && (only === null || project.id === Number(only)))
    .flatMap((project) => project.expectedTodos(login, state))
    .sort((a, b) => Number(b.id) - Number(a.id));
  return offsetPage(call, todos, (rows) => rows);
}

export function projectList(call: Call, candidates: GitLabProject[]): Reply {
  const { query, login } = call;
  const searched = (project: GitLabProject) =>
    query.get("search_namespaces") === "true" ? project.path : project.name;
  const projects = candidates
    .filter((project) => project.readableBy(login))
    .filter((project) =>
      searched(project)
        .toLowerCase()
        .includes(query.get("search")?.toLowerCase() ?? ""),
    )
    .filter(({ options }) => [null, String(options.archived ?? false)].includes(query.get("archived")));
  if (direction(call) < 0) projects.reverse();
  // The simple form is the one that anonymous callers get.
  const viewer = query.get("simple") === "true" ? undefined : login;
  return offsetPage(call, projects, (rows) => rows.map((project) => projectJson(project, viewer)));
}
