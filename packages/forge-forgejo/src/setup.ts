// From an address to an entry of the configuration.
import { statusOf, type Transport } from "@x/forge-http";
import {
  field,
  learnIdentity,
  messageOf,
  projectBelowOwner,
  textField,
  tokenLacks,
  type AnonymousAnswer,
  type ForgeSetup,
  type Settings,
} from "@x/mirror";
import { Api } from "./api.js";
import { teamName } from "./model/people.js";
import { accountFor } from "./provider-account.js";
import { fetchRepository, listRepositories } from "./repository.js";

const KNOWN_HOSTS = ["codeberg.org", "gitea.com"];
/** The server's own pages, which no owner can be called. */
const OWN_PAGES = ["-", "admin", "explore", "issues", "milestones", "notifications", "pulls", "user"];

function recognises({ status, json }: AnonymousAnswer): boolean {
  // GitLab has the same route, and adds a revision.
  if (status === 200) return typeof field(json, "version") === "string" && !field(json, "revision");
  return status === 403 && /signed in user/i.test(textField(json, "message") ?? "");
}

/** The server checks a token's scopes before it looks for the repository, so each can be tried on its own. */
async function requireScopes(api: Api, name: string, shown: string): Promise<void> {
  const paths = { "read:repository": `repos/${name}`, "read:issue": `repos/${name}/issues?limit=1` };
  const missing: string[] = [];
  for (const [scope, path] of Object.entries(paths)) {
    await api.client.get(path).catch((error: unknown) => {
      if (statusOf(error) === 403 && messageOf(error).includes("required scope")) missing.push(scope);
      // Any other refusal is explained when the repository itself is asked for.
      else if (statusOf(error) === 401) return api.required(Promise.reject(error));
      else if (statusOf(error) === undefined) throw error;
      return undefined;
    });
  }
  if (missing.length === 0) return;
  const what = `the scope${missing.length > 1 ? "s" : ""} ${missing.join(" and ")}`;
  throw tokenLacks(what, shown, "Make a token with read:issue and read:repository, and run again.");
}

export const forgejoSetup: ForgeSetup<Settings, Transport> = {
  title: "Forgejo or Gitea",
  knownServer(hostname) {
    const host = hostname.replace(/^www\./, "");
    return KNOWN_HOSTS.includes(host) ? { host, apiUrl: `https://${host}/api/v1` } : undefined;
  },
  apiPath: "/api/v1",
  alwaysOn: ["closed"],
  probe: { path: "version", recognises },
  projectsAt(path) {
    // An owner may be called "repos" or "users", so those are the API's words only below its root.
    if (path[0] === "api") return projectBelowOwner(path[2] === "repos" ? path.slice(3) : path.slice(3, 4));
    if (OWN_PAGES.includes(path[0] ?? "")) return [];
    return projectBelowOwner(path[0] === "org" ? path.slice(1, 2) : path);
  },
  async checkAccess([name], settings, options = {}) {
    const { signal } = options;
    const account = accountFor(settings, options);
    const api = new Api(account, name, signal);
    const owner = name.endsWith("/*") ? name.slice(0, -2) : undefined;
    if (account.authenticated) await requireScopes(api, owner === undefined ? name : `${owner}/any`, name);
    let found;
    if (owner === undefined) {
      const { id, name: project = name } = await fetchRepository(api, name);
      found = { project, id };
    } else {
      const [first] = await listRepositories(owner, account, signal);
      found = { project: `${first?.name.split("/")[0] ?? owner}/*` };
    }
    if (!account.authenticated) return { ...found, me: [], notes: [] };
    const requests = {
      login: async () => textField(await api.get("user"), "login"),
      teams: async () =>
        (await api.all("user/teams")).flatMap(
          (team) => teamName(team, textField(team, "organization", "username") ?? "") ?? [],
        ),
      needs: { login: "the scope read:user", teams: "the scopes read:user and read:organization" },
    };
    return { ...found, ...(await learnIdentity(found.project, requests, signal)) };
  },
};
