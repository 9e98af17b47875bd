import type { Transport } from "@x/forge-http";
import { ALLOW_HTTP, type ForgeProvider, type Settings } from "@x/mirror/read";
import { forgejoNormaliser } from "./model/item.js";
import { checkApiUrl, checkHost, checkOwner, checkRepository } from "./names.js";

/** Any other server may be one that only a company's network reaches, where even an anonymous visitor is an insider. */
const PUBLIC_APIS = ["https://codeberg.org/api/v1", "https://gitea.com/api/v1"];

export const forgejoProvider: ForgeProvider<Settings, Transport> = {
  name: "forgejo",
  aliases: ["gitea"],
  help: "mirror a Forgejo, Codeberg or Gitea repository, anonymously by default",
  projectForm: "OWNER/REPOSITORY",
  settings: {
    api_url: {
      type: "text",
      example: "https://HOST/api/v1",
      help: "the API's whole root (default: https://HOST/api/v1)",
    },
    allow_http: ALLOW_HTTP,
    concurrency: { type: "count", help: "requests at once (default: 4)" },
  },
  hints: {
    gh: 'To log in, write: token_env = "NAME"',
    glab: 'To log in, write: token_env = "NAME"',
    closed: "Remove it. A Forgejo mirror always holds the closed items.",
    pacing: "Remove it. The server tells its own limits.",
  },
  check: { project: checkRepository, owner: checkOwner, host: checkHost, apiUrl: checkApiUrl },
  normaliser: forgejoNormaliser,
  defaultApiUrl: ({ host = "" }) => `https://${host}/api/v1`,
  isPublic: ({ authenticated, api_url: apiUrl = "", former_api_url: formerApiUrl }) =>
    !authenticated && !formerApiUrl && PUBLIC_APIS.includes(apiUrl),
  async connect(settings, options) {
    return (await import("./provider-account.js")).openAccount(settings, options);
  },
  loadSetup: async () => (await import("./setup.js")).forgejoSetup,
};
