import type { Response } from "@x/forge-http";
import {
  codeOf,
  field,
  loose,
  mapRows,
  omit,
  projectFrom,
  type Kind,
  type Overview,
  type Project,
} from "@x/mirror";
import { needsPermission, unlessRefused, type Api } from "./api.js";
import { gitlabLayout, ISSUE, MERGE_REQUEST } from "./layout.js";
import { hasPath, mayBeProxy, searchForId } from "./namespaces.js";
import { SECRET_FIELDS } from "./privacy.js";

export interface ProjectDetails extends Project {
  /** The start of its API paths. The id needs no redirect after a rename. */
  path: string;
  disabled: Kind[];
  hasCi: boolean;
  /** For `project.json`. */
  json: unknown;
  etag: string | undefined;
}

/** The flag also tells whether this login may use the feature; the level is its newer form. */
function isOn(data: unknown, flag: string, level = flag): boolean {
  return field(data, `${flag}_enabled`) !== false && field(data, `${level}_access_level`) !== "disabled";
}

/** A public project can still keep its issues, merge requests or code for its members. */
function isPublic(data: unknown): boolean {
  const levels = ["issues", "merge_requests", "repository"].map((name) =>
    field(data, `${name}_access_level`),
  );
  return field(data, "visibility") === "public" && !levels.includes("private");
}

function detailsOf({ data, headers }: Response): ProjectDetails {
  const project = projectFrom(data, isPublic(data));
  return {
    ...project,
    path: `projects/${project.id}`,
    disabled: [
      ...(isOn(data, "issues") ? [] : [ISSUE]),
      ...(isOn(data, "merge_requests") ? [] : [MERGE_REQUEST]),
    ],
    hasCi: isOn(data, "jobs", "builds"),
    hasCode: isOn(data, "repository"),
    hasWiki: isOn(data, "wiki"),
    json: omit(loose.record(data), ...SECRET_FIELDS),
    etag: headers.etag,
  };
}

async function projectById(api: Api, id: number, last?: ProjectDetails): Promise<ProjectDetails> {
  const response = await api.request(`projects/${id}`, { etag: last?.etag });
  return response.status === 304 && last ? last : detailsOf(response);
}

/** Gives the id instead where the name is an old one, or where a proxy spoils it. */
async function projectByName(api: Api, name: string): Promise<ProjectDetails | number> {
  const path = `projects/${encodeURIComponent(name)}`;
  try {
    const response = await api.request(path, { follow: false });
    if (response.status === 200) return detailsOf(response);
    // An old name redirects to the id, but on the server's configured host, which may not be ours.
    const [, id] = /projects\/(\d+)$/.exec(response.headers.location ?? "") ?? [];
    return id ? Number(id) : detailsOf(await api.request(path));
  } catch (error) {
    const id = mayBeProxy(error) ? await searchForId(api, name) : undefined;
    if (id === undefined) throw error;
    return id;
  }
}

/** Asks by id where that is known, since a proxy may spoil a name. `last` is this run's earlier answer. */
export async function fetchProject(
  api: Api,
  name: string,
  id: number | undefined,
  last?: ProjectDetails,
): Promise<ProjectDetails> {
  const known = id === undefined ? undefined : await api.required(unlessRefused(projectById(api, id, last)));
  if (known && hasPath(known.json, name)) return known;
  // It is new to us, renamed or deleted. If another project has taken the name, the mirror must learn of that.
  const found = await api.required(projectByName(api, name)).catch((error: unknown) => {
    if (!known || codeOf(error) === "ERR_RATE_LIMITED") throw error;
    return known;
  });
  if (typeof found !== "number") return found;
  return found === known?.id ? known : api.required(projectById(api, found));
}

/** The server filters too, but a to-do of another project must never be stored, whatever it sends. */
export function fetchTodos(api: Api, { id }: Project): Promise<unknown[]> {
  const isOurs = (todo: unknown): boolean => field(todo, "project", "id") === id;
  return needsPermission(
    "to-dos",
    mapRows(api.all(`todos?project_id=${id}&state=pending`), (todos) => todos.filter(isOurs)),
  );
}

/** A list that belongs to a feature which is turned off would only answer 403, so it is left as it is. */
export function weeklyFiles(api: Api, { path, disabled, json }: ProjectDetails): Overview["weekly"] {
  const list =
    (name: string, query = "") =>
    () =>
      needsPermission(name, api.all(`${path}/${name}${query}`));
  return {
    ...(disabled.length < gitlabLayout.kinds.length && {
      "labels.json": list("labels"),
      "milestones.json": list("milestones", "?include_ancestors=true"),
    }),
    ...(isOn(json, "releases") && { "releases.json": list("releases") }),
  };
}

export function collectionOf(project: ProjectDetails, kind: Kind): string {
  return `${project.path}/${kind === ISSUE ? "issues" : "merge_requests"}`;
}
