import type { Json } from "../http/exchange.js";
import { idOfName } from "../model/people.js";
import { nodeId, timestamp, WEB } from "./formats.js";
import type { GitHubHost, GitHubRepository } from "./repository.js";

const FOUNDED = "2020-03-02T09:00:00Z";

/** A deleted account shows as `ghost`. */
export function userJson(forge: GitHubHost, name: string): Json {
  const login = forge.isDeleted(name) ? "ghost" : name;
  const id = idOfName(login);
  const url = `${forge.apiUrl}/users/${encodeURIComponent(login)}`;
  return {
    login,
    id,
    node_id: nodeId("U", id),
    avatar_url: `${WEB}/avatars/u/${id}?v=4`,
    gravatar_id: "",
    url,
    html_url: `${WEB}/${encodeURIComponent(login)}`,
    followers_url: `${url}/followers`,
    following_url: `${url}/following{/other_user}`,
    gists_url: `${url}/gists{/gist_id}`,
    starred_url: `${url}/starred{/owner}{/repo}`,
    subscriptions_url: `${url}/subscriptions`,
    organizations_url: `${url}/orgs`,
    repos_url: `${url}/repos`,
    events_url: `${url}/events{/privacy}`,
    received_events_url: `${url}/received_events`,
    type: login.endsWith("[bot]") ? "Bot" : forge.isOrganization(login) ? "Organization" : "User",
    user_view_type: "public",
    site_admin: false,
  };
}

/** For the places where a deleted account shows as null. */
export function userOrNull(forge: GitHubHost, login: string | undefined): Json | null {
  return login === undefined || forge.isDeleted(login) ? null : userJson(forge, login);
}

export function profileJson(forge: GitHubHost, login: string): Json {
  return {
    ...userJson(forge, login),
    ...{ name: null, company: null, blog: "", location: null, email: null, hireable: null, bio: null },
    public_repos: forge.ownedBy(login).filter((project) => !project.options.private).length,
    ...{ public_gists: 0, followers: 0, following: 0, created_at: FOUNDED, updated_at: FOUNDED },
  };
}

const REPOSITORY_LINKS = Object.entries({
  forks: "forks",
  keys: "keys{/key_id}",
  collaborators: "collaborators{/collaborator}",
  teams: "teams",
  hooks: "hooks",
  issue_events: "issues/events{/number}",
  events: "events",
  assignees: "assignees{/user}",
  branches: "branches{/branch}",
  tags: "tags",
  blobs: "git/blobs{/sha}",
  git_tags: "git/tags{/sha}",
  git_refs: "git/refs{/sha}",
  trees: "git/trees{/sha}",
  statuses: "statuses/{sha}",
  languages: "languages",
  stargazers: "stargazers",
  contributors: "contributors",
  subscribers: "subscribers",
  subscription: "subscription",
  commits: "commits{/sha}",
  git_commits: "git/commits{/sha}",
  comments: "comments{/number}",
  issue_comment: "issues/comments{/number}",
  contents: "contents/{+path}",
  compare: "compare/{base}...{head}",
  merges: "merges",
  archive: "{archive_format}{/ref}",
  downloads: "downloads",
  issues: "issues{/number}",
  pulls: "pulls{/number}",
  milestones: "milestones{/number}",
  notifications: "notifications{?since,all,participating}",
  labels: "labels{/name}",
  releases: "releases{/id}",
  deployments: "deployments",
});

/** The project, or with `forkOwner` that person's fork of it. */
export function repositoryJson(project: GitHubRepository, forkOwner?: string): Json {
  const owner = forkOwner ?? project.namespace;
  const path = `${encodeURIComponent(owner)}/${project.name}`;
  const id = forkOwner === undefined ? project.id : project.id + idOfName(forkOwner);
  const url = `${project.forge.apiUrl}/repos/${path}`;
  const isPrivate = project.options.private ?? false;
  return {
    id,
    node_id: nodeId("R", id),
    name: project.name,
    full_name: `${owner}/${project.name}`,
    private: isPrivate,
    owner: userJson(project.forge, owner),
    html_url: `${WEB}/${path}`,
    description: project.description,
    fork: forkOwner !== undefined || (project.options.fork ?? false),
    url,
    ...Object.fromEntries(REPOSITORY_LINKS.map(([name, tail]) => [`${name}_url`, `${url}/${tail}`])),
    created_at: FOUNDED,
    git_url: `git://github.example/${path}.git`,
    ssh_url: `git@github.example:${path}.git`,
    clone_url: `${WEB}/${path}.git`,
    svn_url: `${WEB}/${path}`,
    ...{ homepage: null, language: "JavaScript", mirror_url: null, license: null, topics: project.topics },
    has_issues: !project.disabled.has("issues"),
    has_pull_requests: !project.disabled.has("reviews"),
    ...{ has_projects: true, has_downloads: true, has_wiki: true, has_pages: false },
    has_discussions: project.discussions.enabled,
    archived: project.options.archived ?? false,
    ...{ disabled: false, allow_forking: true, is_template: false, web_commit_signoff_required: false },
    visibility: isPrivate ? "private" : "public",
    default_branch: "main",
    ...counters(project),
  };
}

function counters(project: GitHubRepository) {
  const open = project.view(
    "open count",
    () => project.all.filter((item) => item.state === "open" && project.isListed(item)).length,
  );
  const { stars } = project;
  const forks = stars >> 2;
  return {
    updated_at: timestamp(project.activeAt),
    pushed_at: timestamp(project.activeAt),
    size: 2000 + 3 * stars,
    ...{ stargazers_count: stars, watchers_count: stars, watchers: stars },
    ...{ forks_count: forks, forks, open_issues_count: open, open_issues: open },
  } satisfies Record<(typeof COUNTERS)[number], unknown>;
}

const COUNTERS = [
  ...["updated_at", "pushed_at", "size", "stargazers_count", "watchers_count", "watchers"],
  ...["forks_count", "forks", "open_issues_count", "open_issues"],
] as const;

/** A copy in which embedded GitHub repositories lack the fields that drift. Anything else stays. */
export function withoutCounters(value: unknown): unknown {
  return JSON.parse(
    JSON.stringify(value, function (this: Json, key, field: unknown) {
      return "full_name" in this && [...COUNTERS, "has_discussions"].includes(key) ? undefined : field;
    }),
  );
}
