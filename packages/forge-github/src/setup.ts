// From an address to an entry of the configuration.
import { HttpError, statusOf, type Transport } from "@x/forge-http";
import {
  field,
  learnIdentity,
  loose,
  projectBelowOwner,
  textField,
  tokenLacks,
  type AnonymousAnswer,
  type ForgeSetup,
} from "@x/mirror";
import { tokenFromGh, type GitHubAccount } from "./account.js";
import { teamName } from "./model/people.js";
import { DATA_RESIDENCY_HOST, GITHUB_API_URL } from "./names.js";
import { listRepositories } from "./owners.js";
import { readWholeList } from "./pages.js";
import { isAboutWholeToken } from "./permissions.js";
import { accountFor, type GitHubSettings } from "./provider-account.js";
import { Repository } from "./repository.js";

/** After these, a path goes on with an owner alone. */
const BEFORE_OWNER = ["orgs", "organizations", "users"];
/** GitHub's own pages, which no owner can be called. */
const OWN_PAGES = ["dashboard", "explore", "issues", "login", "notifications", "pulls", "search", "settings"];

/** Without these two a sync fails. Any other permission only leaves a gap, which the sync names itself. */
const NEEDED = { Issues: "/issues?per_page=1", "Pull requests": "/pulls?per_page=1" };

function recognises({ status, headers, json }: AnonymousAnswer): boolean {
  if (status === 200) return field(json, "verifiable_password_authentication") !== undefined;
  // A server in private mode refuses visitors, and so does one whose quota for them is spent.
  const isOwnRefusal = field(json, "documentation_url") ?? headers["x-github-enterprise-version"];
  return [401, 403, 429].includes(status) && isOwnRefusal !== undefined;
}

/** GitHub hides a private repository from a classic token without `repo`, and tells such a token's scopes. */
function explainHidden(error: unknown, name: string): unknown {
  const cause = field(error, "cause");
  const scopes = cause instanceof HttpError && cause.status === 404 && cause.headers?.["x-oauth-scopes"];
  if (typeof scopes !== "string" || scopes.split(/,\s*/).includes("repo")) return error;
  const hint = "Check the name too: GitHub gives the same answer for a repository that does not exist.";
  return tokenLacks("the scope repo, which a private repository needs", name, hint);
}

async function checkRepository(
  name: string,
  account: GitHubAccount,
  signal: AbortSignal | undefined,
): Promise<{ project: string; id: number }> {
  const noCache = { get: () => undefined, set: () => undefined };
  const repository = new Repository(account.client(signal), name, account.authenticated, noCache);
  const { id, name: project = name } = await repository.describe().catch((error: unknown) => {
    throw explainHidden(error, name);
  });
  const missing: string[] = [];
  for (const [permission, path] of account.authenticated ? Object.entries(NEEDED) : []) {
    await repository.client.get(repository.urlOf(path)).catch((error: unknown) => {
      // A feature that is turned off answers 404 or 410, and the sync does without it.
      if (statusOf(error) === 404 || statusOf(error) === 410) return;
      if (statusOf(error) !== 403 || isAboutWholeToken(error)) throw error;
      missing.push(`"${permission}: read"`);
    });
  }
  if (missing.length === 0) return { project, id };
  const what = `the permission${missing.length > 1 ? "s" : ""} ${missing.join(" and ")}`;
  throw tokenLacks(what, project, "Grant that in the token's repository permissions, and run again.");
}

async function checkOwner(
  owner: string,
  account: GitHubAccount,
  signal: AbortSignal | undefined,
): Promise<{ project: string }> {
  const [first] = await listRepositories(owner, account, signal);
  if (first && account.authenticated) await checkRepository(first.name, account, signal);
  return { project: `${first?.name.split("/")[0] ?? owner}/*` };
}

/** gh gives the Enterprise token of the environment for any server at all, which is no login for this one. */
function wouldGiveForeignToken(apiUrl: string): boolean {
  const { GH_ENTERPRISE_TOKEN, GITHUB_ENTERPRISE_TOKEN, GH_HOST } = process.env;
  const { host } = new URL(apiUrl);
  const isNamed = githubSetup.knownServer(host) !== undefined || GH_HOST?.toLowerCase() === host;
  return Boolean(GH_ENTERPRISE_TOKEN || GITHUB_ENTERPRISE_TOKEN) && !isNamed;
}

export const githubSetup: ForgeSetup<GitHubSettings, Transport> = {
  title: "GitHub",
  knownServer(hostname) {
    if (/^((www|api|ssh)\.)?github\.com$/.test(hostname))
      return { host: "github.com", apiUrl: GITHUB_API_URL };
    const [, tenant] = DATA_RESIDENCY_HOST.exec(hostname) ?? [];
    return tenant === undefined ? undefined : { host: tenant, apiUrl: `https://api.${tenant}` };
  },
  apiPath: "/api/v3",
  probe: { path: "meta", recognises },
  projectsAt(whole) {
    const path = whole[0] === "api" ? whole.slice(2) : whole;
    const [first = "", ...rest] = path;
    if (OWN_PAGES.includes(first)) return [];
    if (BEFORE_OWNER.includes(first)) return projectBelowOwner(rest.slice(0, 1));
    return projectBelowOwner(first === "repos" ? rest : path);
  },
  async borrowLogin({ apiUrl = GITHUB_API_URL }, signal) {
    if (wouldGiveForeignToken(apiUrl)) return undefined;
    const token = await tokenFromGh(apiUrl, signal).catch(() => signal?.throwIfAborted());
    return token === undefined ? undefined : { program: "gh", settings: { gh: true } };
  },
  async checkAccess([name], settings, options = {}) {
    const { signal } = options;
    const account = accountFor(settings, options);
    const found = await (name.endsWith("/*")
      ? checkOwner(name.slice(0, -2), account, signal)
      : checkRepository(name, account, signal));
    if (!account.authenticated) return { ...found, me: [], notes: [] };
    const client = account.client(signal);
    const requests = {
      login: async () => textField((await client.get("user")).data, "login"),
      teams: async () =>
        loose
          .records(await readWholeList("user/teams", (target) => client.get(target)))
          .map((team) => teamName(textField(team, "organization", "login") ?? "", loose.text(team.slug))),
      needs: {
        login: "the token of a person, not of an App",
        teams: 'the scope read:org, or the organisation permission "Members: read"',
      },
    };
    return { ...found, ...(await learnIdentity(found.project, requests, signal)) };
  },
};
