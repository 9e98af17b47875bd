// Finds projects by name. The API wants a name's slashes as %2F, and some proxies decode that. So each
// look-up has a second way, through the top-level group or user, whose name has no slash.
import { HttpError } from "@x/forge-http";
import { field, isRecord, textField, type OwnedProject, isRefused } from "@x/mirror";
import type { GitLabAccount } from "./account.js";
import { Api, unlessRefused } from "./api.js";
import { checkGroup, checkProject } from "./names.js";

const IN_ORDER = "order_by=id&sort=asc";

export function pathOf(project: unknown): string {
  return textField(project, "path_with_namespace") ?? "";
}

export function hasPath(project: unknown, name: string): boolean {
  return pathOf(project).toLowerCase() === name.toLowerCase();
}

/** A decoded %2F leads to a 404. Some proxies refuse it instead, with a 403 or a 400 of their own. */
export function mayBeProxy(error: unknown): boolean {
  const isForeign400 =
    error instanceof HttpError && error.status === 400 && !error.headers?.["content-type"]?.includes("json");
  return isRefused(error) || isForeign400;
}

function groupProjects(api: Api, group: string, query: string): Promise<unknown[]> {
  return api.all(
    `groups/${encodeURIComponent(group)}/projects?include_subgroups=true&with_shared=false&${query}`,
  );
}

/** The projects of the group or user that `name` starts with. */
async function topLevelProjects(api: Api, name: string, query: string): Promise<unknown[]> {
  const [top = ""] = name.split("/");
  return (await unlessRefused(groupProjects(api, top, query))) ?? api.all(`users/${top}/projects?${query}`);
}

export async function searchForId(api: Api, name: string): Promise<number | undefined> {
  const isIt = (row: unknown): boolean => hasPath(row, name);
  const query = `search=${name.slice(name.lastIndexOf("/") + 1)}&simple=true&${IN_ORDER}`;
  const near = await unlessRefused(topLevelProjects(api, name, query));
  // A member of a project may be unable to list its group.
  const everywhere = `projects?search=${encodeURIComponent(name)}&search_namespaces=true&simple=true`;
  const row = near?.find(isIt) ?? (await unlessRefused(api.page(everywhere)))?.rows.find(isIt);
  return row === undefined ? undefined : Number(field(row, "id"));
}

async function projectsOf(api: Api, namespace: string): Promise<unknown[]> {
  if (!namespace.includes("/")) return topLevelProjects(api, namespace, IN_ORDER);
  try {
    return await groupProjects(api, namespace, IN_ORDER);
  } catch (error) {
    const all = mayBeProxy(error) ? await unlessRefused(topLevelProjects(api, namespace, IN_ORDER)) : [];
    const inside = all?.filter((row) => pathOf(row).toLowerCase().startsWith(`${namespace.toLowerCase()}/`));
    if (!inside?.length) throw error;
    return inside;
  }
}

/** Every project that the account can see of a user, or of a group and its subgroups. */
export async function listProjects(
  namespace: string,
  account: GitLabAccount,
  signal?: AbortSignal,
): Promise<OwnedProject[]> {
  const api = new Api(account, checkGroup(namespace), signal);
  return (await api.required(projectsOf(api, namespace))).map((row) => ({
    id: Number(field(row, "id")),
    name: checkProject(pathOf(row)),
    // `forked_from_project` is left out if we may not see the original, and the other is on every fork.
    fork: isRecord(field(row, "forked_from_project")) || field(row, "mr_default_target_self") !== undefined,
    archived: field(row, "archived") === true,
  }));
}
