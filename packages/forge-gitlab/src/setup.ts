// From an address to an entry of the configuration.
import { statusOf, type Transport } from "@x/forge-http";
import {
  codeOf,
  field,
  learnIdentity,
  loose,
  messageOf,
  shellWord,
  textField,
  tokenLacks,
  withoutGitSuffix,
  type Access,
  type AnonymousAnswer,
  type ForgeSetup,
} from "@x/mirror";
import type { GitLabAccount } from "./account.js";
import { Api, unlessRefused } from "./api.js";
import { GlabLogin } from "./glab-login.js";
import { listProjects } from "./namespaces.js";
import { fetchProject } from "./project.js";
import { accountFor, type GitLabSettings } from "./provider-account.js";

/** GitLab's own pages, which no group can be called. */
const OWN_PAGES = ["admin", "dashboard", "explore", "help", "search"];
/** Older addresses have no `/-/` before these. A project or a subgroup may have such a name too. */
const OLDER_PAGES = ["issues", "merge_requests", "blob", "tree", "commit", "commits", "wikis", "pipelines"];
/** Each group costs a request. */
const MOST_GROUPS = 100;

function recognises({ status, json }: AnonymousAnswer): boolean {
  if (status === 200) return typeof field(json, "revision") === "string";
  return status === 401 && field(json, "message") === "401 Unauthorized";
}

function projectsAt(whole: readonly string[]): string[] {
  if (whole[0] === "api") {
    const [family, name] = whole.slice(2);
    return name === undefined ? [] : [family === "projects" ? name : `${name}/*`];
  }
  const path = whole.includes("-") ? whole.slice(0, whole.indexOf("-")) : whole;
  const [first, ...rest] = path;
  if (first === undefined || OWN_PAGES.includes(first)) return [];
  if (first === "groups") return [`${rest.join("/")}/*`];
  if (first === "users") return rest.slice(0, 1).map((user) => `${user}/*`);
  if (rest.length === 0) return [`${first}/*`];
  const name = path.join("/");
  if (/(\/\*|\.git)$/.test(name) || path.length < whole.length) return [withoutGitSuffix(name)];
  const page = path.findIndex((part, at) => at >= 2 && OLDER_PAGES.includes(part));
  // Only the server can tell a project from a subgroup.
  return [name, `${name}/*`, ...(page < 0 ? [] : [path.slice(0, page).join("/")])];
}

async function find(
  name: string,
  account: GitLabAccount,
  signal: AbortSignal | undefined,
): Promise<Pick<Access, "project" | "id">> {
  if (name.endsWith("/*")) {
    await listProjects(name.slice(0, -2), account, signal);
    return { project: name };
  }
  const { id, name: project = name } = await fetchProject(new Api(account, name, signal), name, undefined);
  return { project, id };
}

async function findFirst(
  [name, ...others]: readonly [string, ...string[]],
  account: GitLabAccount,
  signal: AbortSignal | undefined,
): Promise<Pick<Access, "project" | "id">> {
  try {
    return await find(name, account, signal);
  } catch (error) {
    if (/insufficient_scope|higher privileges/.test(messageOf(error)))
      throw tokenLacks("the scope read_api", name, "Make a token with that scope, and run again.");
    const [next, ...rest] = others;
    const isAbsent = codeOf(error) === "ERR_NO_ACCESS" && statusOf(field(error, "cause")) !== 401;
    if (next === undefined || !isAbsent) throw error;
    // If nothing is found, the error is about the likeliest meaning.
    return findFirst([next, ...rest], account, signal).catch((later: unknown) => {
      throw codeOf(later) === "ERR_NO_ACCESS" ? error : later;
    });
  }
}

/** The list also has every subgroup of a group that the user is in, so each is asked for its direct members. */
async function groupsOf(api: Api, userId: number, project: string): Promise<string[]> {
  const top = project.toLowerCase().split("/")[0];
  const groups = loose
    .records(await api.all("groups?min_access_level=10"))
    .filter((group) => loose.text(group.full_path).toLowerCase().split("/")[0] === top)
    .slice(0, MOST_GROUPS);
  const memberships = await Promise.all(
    groups.map(({ id }) => unlessRefused(api.get(`groups/${Number(id)}/members/${userId}`))),
  );
  return groups.flatMap((group, at) => (memberships[at] ? loose.text(group.full_path) : []));
}

export const gitlabSetup: ForgeSetup<GitLabSettings, Transport> = {
  title: "GitLab",
  knownServer: (hostname) =>
    /^((www|altssh)\.)?gitlab\.com$/.test(hostname)
      ? { host: "gitlab.com", apiUrl: "https://gitlab.com/api/v4" }
      : undefined,
  apiPath: "/api/v4",
  probe: { path: "version", recognises },
  projectsAt,
  needsLogin: true,
  loginCommand: (host) => `glab auth login --hostname ${shellWord(host)}`,
  alwaysOn: ["closed"],
  async borrowLogin(settings, signal) {
    try {
      await new GlabLogin(settings.host ?? "", settings).token.get(signal);
      return { program: "glab", settings: {} };
    } catch (error) {
      if (codeOf(error) === "ERR_NO_ACCESS") return undefined;
      throw error;
    }
  },
  async checkAccess(projects, settings, options = {}) {
    const { signal } = options;
    const account = accountFor(settings, options);
    const found = await findFirst(projects, account, signal);
    const api = new Api(account, found.project, signal);
    let userId = 0;
    const requests = {
      async login() {
        const user = await api.get("user");
        userId = Number(user.id);
        // The token of a project or a group belongs to a bot.
        return user.bot === true ? null : textField(user, "username");
      },
      teams: () => groupsOf(api, userId, found.project),
      needs: { login: "the scope read_api", teams: "the scope read_api" },
    };
    return { ...found, ...(await learnIdentity(found.project, requests, signal)) };
  },
};
