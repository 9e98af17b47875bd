// Accounts and repositories, as `services/convert` writes them.
import type { Json } from "../http/exchange.js";
import { idOfName } from "../model/people.js";
import type { ForgejoRepository } from "./repository.js";

/** How Go writes a time that was never set. */
export const NO_TIME = "0001-01-01T00:00:00Z";

const OWN_TRACKER = {
  enable_time_tracker: true,
  allow_only_contributors_to_track_time: true,
  enable_issue_dependencies: true,
};

const EXTERNAL_TRACKER = {
  external_tracker_url: "https://tracker.example",
  external_tracker_format: "",
  external_tracker_style: "",
  external_tracker_regexp_pattern: "",
};

/** The settings that no test changes. */
const DEFAULTS = {
  template: false,
  mirror: false,
  language: "JavaScript",
  link: "",
  original_url: "",
  website: "",
  forks_count: 0,
  default_branch: "main",
  archived_at: "1970-01-01T00:00:00Z",
  has_code: true,
  has_wiki: true,
  has_projects: true,
  projects_mode: "all",
  has_releases: true,
  has_packages: true,
  has_actions: false,
  ignore_whitespace_conflicts: false,
  autodetect_manual_merge: false,
  default_delete_branch_after_merge: false,
  default_merge_style: "merge",
  default_allow_maintainer_edit: false,
  avatar_url: "",
  mirror_interval: "",
  object_format_name: "sha1",
  mirror_updated: NO_TIME,
  licenses: [],
};

const MERGE_STYLES =
  "merge_commits rebase rebase_explicit squash_merge fast_forward_only_merge rebase_update";

export function userJson(repository: ForgejoRepository, name: string): Json {
  const isGhost = repository.forge.isDeleted(name);
  const login = isGhost ? "Ghost" : name;
  const { webRoot } = repository.forge;
  return {
    id: isGhost ? -1 : idOfName(name),
    login,
    login_name: "",
    source_id: 0,
    full_name: "",
    email: `${login}@noreply.forgejo.example`,
    avatar_url: `${webRoot}/avatars/${idOfName(login)}`,
    html_url: `${webRoot}/${login}`,
    language: "",
    is_admin: false,
    last_login: NO_TIME,
    created: repository.timestamp(isGhost ? 0 : repository.createdAt),
    restricted: false,
    active: false,
    prohibit_login: false,
    location: "",
    website: "",
    description: "",
    visibility: name === repository.namespace ? repository.ownerVisibility : "public",
    followers_count: repository.popularity,
    following_count: 0,
    starred_repos_count: repository.popularity,
    username: login,
  };
}

export function repositoryJson(repository: ForgejoRepository, login?: string): Json {
  const { disabled, hasExternalTracker, options } = repository;
  const [hasOwnTracker, hasPulls] = [!disabled.has("issues"), !disabled.has("reviews")];
  const isMember = repository.members.has(login ?? "");
  const open = repository.view("open counts", () => {
    const items = repository.all.filter(({ state, gone }) => state === "open" && !gone);
    const issues = items.filter(({ kind }) => kind === "issue").length;
    return { open_issues_count: issues, open_pr_counter: items.length - issues };
  });
  return {
    id: repository.id,
    description: repository.description,
    topics: repository.topics,
    owner: userJson(repository, repository.namespace),
    name: repository.name,
    full_name: repository.path,
    empty: false,
    private: options.private ?? false,
    fork: options.fork ?? false,
    size: 4096 + repository.all.length,
    languages_url: `${repository.apiUrl}/languages`,
    html_url: repository.webUrl,
    url: repository.apiUrl,
    ssh_url: `git@forgejo.example:${repository.path}.git`,
    clone_url: `${repository.webUrl}.git`,
    stars_count: repository.popularity,
    watchers_count: repository.popularity,
    ...open,
    release_counter: repository.releases.filter(({ draft }) => !draft).length,
    archived: options.archived ?? false,
    created_at: repository.timestamp(repository.createdAt),
    updated_at: repository.timestamp(repository.activeAt),
    permissions: { admin: isMember, push: isMember, pull: true },
    has_issues: hasOwnTracker || hasExternalTracker,
    internal_tracker: hasOwnTracker ? OWN_TRACKER : undefined,
    external_tracker: hasExternalTracker ? EXTERNAL_TRACKER : undefined,
    has_pull_requests: hasPulls,
    allow_manual_merge: !hasPulls,
    ...Object.fromEntries(MERGE_STYLES.split(" ").map((style) => [`allow_${style}`, hasPulls])),
    internal: !options.private && repository.ownerVisibility === "private",
    ...DEFAULTS,
  };
}

export function forkJson(repository: ForgejoRepository, owner: string): Json {
  const path = `${owner}/${repository.name}`;
  const moved = (url: string): string => url.replace(repository.path, path);
  return {
    ...repositoryJson(repository),
    id: repository.id + idOfName(owner),
    owner: userJson(repository, owner),
    full_name: path,
    fork: true,
    html_url: moved(repository.webUrl),
    url: moved(repository.apiUrl),
    clone_url: `${moved(repository.webUrl)}.git`,
    ssh_url: `git@forgejo.example:${path}.git`,
  };
}
