import type { Json } from "../http/exchange.js";
import { idOfName } from "../model/people.js";
import type { GitLabForge } from "./forge.js";
import type { GitLabProject } from "./project.js";

export const WEB = "https://gitlab.example";

export function timestamp(ms: number): string {
  return new Date(ms).toISOString();
}

/** A deleted account's work passes to `ghost`. */
export function userJson(forge: GitLabForge, login: string): Json {
  const username = forge.isDeleted(login) ? "ghost" : login;
  const id = idOfName(username);
  return {
    id,
    username,
    name: forge.isDeleted(login)
      ? "Ghost User"
      : username.replace(/[-_]/g, " ").replace(/\b\w/g, (letter) => letter.toUpperCase()),
    state: "active",
    locked: false,
    avatar_url: `${WEB}/uploads/-/system/user/avatar/${id}/avatar.png`,
    web_url: `${WEB}/${username}`,
  };
}

/** A deleted account is taken off lists such as the assignees, with no note. */
export function usersJson(forge: GitLabForge, logins: readonly string[]): Json[] {
  return logins.filter((login) => !forge.isDeleted(login)).map((login) => userJson(forge, login));
}

/** The short form that a to-do embeds. */
export function projectIdentityJson(project: GitLabProject): Json {
  return {
    id: project.id,
    description: project.description,
    name: project.name,
    name_with_namespace: project.path.replaceAll("/", " / "),
    path: project.name,
    path_with_namespace: project.path,
    created_at: "2020-03-02T09:00:00.000Z",
  };
}

export function projectJson(project: GitLabProject, viewer: string | undefined): Json {
  const basic = {
    ...projectIdentityJson(project),
    default_branch: "main",
    topics: project.topics,
    ssh_url_to_repo: `git@gitlab.example:${project.path}.git`,
    http_url_to_repo: `${project.webUrl}.git`,
    web_url: project.webUrl,
    avatar_url: null,
    forks_count: 4,
    star_count: 17,
    last_activity_at: timestamp(project.activeAt),
    namespace: {
      id: idOfName(project.namespace),
      name: project.namespace.split("/").at(-1),
      path: project.namespace.split("/").at(-1),
      kind: "group",
      full_path: project.namespace,
      web_url: `${WEB}/groups/${project.namespace}`,
    },
  };
  // Anonymous callers learn nothing of which features are on.
  if (viewer === undefined) return basic;
  const [issues, reviews, ci] = (["issues", "reviews", "ci"] as const).map(
    (name) => !project.disabled.has(name),
  );
  const level = (enabled?: boolean) => (enabled ? "enabled" : "disabled");
  const isMember = project.members.has(viewer);
  return {
    ...basic,
    _links: { self: project.url },
    archived: project.options.archived ?? false,
    visibility: project.options.private ? "private" : "public",
    ...{ issues_enabled: issues, merge_requests_enabled: reviews, jobs_enabled: ci },
    issues_access_level: level(issues),
    merge_requests_access_level: level(reviews),
    builds_access_level: level(ci),
    forked_from_project: project.options.fork
      ? { id: 1, path_with_namespace: `upstream/${project.name}` }
      : undefined,
    mr_default_target_self: project.options.fork ? false : undefined,
    open_issues_count: issues
      ? project.view("open count", () => project.openItems("issue").length)
      : undefined,
    merge_method: "merge",
    runners_token: isMember ? project.runnersToken : undefined,
    permissions: {
      project_access: isMember ? { access_level: 40, notification_level: 3 } : null,
      group_access: null,
    },
  };
}
