import type { Transport } from "@x/forge-http";
import type { Manifest } from "@x/format";
import type { ForgeProvider } from "@x/mirror/read";
import { githubNormaliser } from "./model/item.js";
import { checkApiUrl, checkOwner, checkRepository, GITHUB_API_URL } from "./names.js";
import type { GitHubSettings } from "./provider-account.js";

/** Whether all that a mirror holds was fetched anonymously from github.com, so that anyone can see it. */
export function isKnownPublic(manifest: Manifest): boolean {
  const { provider, authenticated, api_url: apiUrl = GITHUB_API_URL } = manifest;
  return provider === "github" && !authenticated && apiUrl === GITHUB_API_URL && !manifest.former_api_url;
}

export type { GitHubSettings };

export const githubProvider: ForgeProvider<GitHubSettings, Transport> = {
  name: "github",
  help: "mirror a GitHub repository, anonymously by default",
  projectForm: "OWNER/REPOSITORY",
  settings: {
    gh: { type: "boolean", isLogin: true, help: "use the GitHub CLI's login" },
    api_url: {
      type: "text",
      example: "https://HOST/api/v3",
      help: "for Enterprise: https://HOST/api/v3 or https://api.X.ghe.com",
    },
    concurrency: { type: "count", help: "requests at once (default: 4)" },
    closed: { type: "boolean", help: "also mirror the items that were closed before the first sync" },
    pacing: {
      type: "boolean",
      onByDefault: true,
      help: "lift the limits per minute, for a server that has none",
    },
  },
  hints: {
    host: 'For Enterprise Server, write: api_url = "https://HOST/api/v3". For X.ghe.com, it is "https://api.X.ghe.com".',
    allow_http: "Remove it. GitHub is reached over HTTPS only.",
    no_pacing: "Write: pacing = false",
    glab: "To use the GitHub CLI's login, write: gh = true",
  },
  check: { project: checkRepository, owner: checkOwner, apiUrl: checkApiUrl },
  normaliser: githubNormaliser,
  defaultApiUrl: () => GITHUB_API_URL,
  loginVariables: ({ gh }) => (gh ? /^((GH|GITHUB)_(ENTERPRISE_)?TOKEN|GH_HOST)$/ : undefined),
  isPublic: isKnownPublic,
  async connect(settings, options) {
    return (await import("./provider-account.js")).openAccount(settings, options);
  },
  loadSetup: async () => (await import("./setup.js")).githubSetup,
};
