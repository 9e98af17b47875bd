import type { Transport } from "@x/forge-http";
import { ALLOW_HTTP, type ForgeProvider } from "@x/mirror/read";
import { gitlabNormaliser } from "./model/item.js";
import { checkApiUrl, checkGroup, checkHost, checkProject } from "./names.js";
import type { GitLabSettings } from "./provider-account.js";

export type { GitLabSettings };

export const gitlabProvider: ForgeProvider<GitLabSettings, Transport> = {
  name: "gitlab",
  help: "mirror a GitLab project, through glab unless given a token",
  projectForm: "GROUP/PROJECT",
  settings: {
    glab: { type: "path", isLogin: true, help: "the absolute path of glab (default: the one on PATH)" },
    api_url: {
      type: "text",
      example: "https://HOST/api/v4",
      needsToken: true,
      help: "with a token: https://HOST:PORT/api/v4",
    },
    allow_http: ALLOW_HTTP,
    concurrency: { type: "count", help: "requests at once (default: 8)" },
  },
  hints: {
    gh: "Remove it. Without a token, the login of glab is used.",
    closed: "Remove it. A GitLab mirror always holds the closed items.",
    pacing: "Remove it. GitLab tells its own limits.",
  },
  check: { project: checkProject, owner: checkGroup, host: checkHost, apiUrl: checkApiUrl },
  normaliser: gitlabNormaliser,
  defaultApiUrl: ({ host = "" }) => `https://${host}/api/v4`,
  loginVariables: () => /^GITLAB_(TOKEN|ACCESS_TOKEN|HOST|API_HOST)$/,
  // GitLab shows no discussions without a login, and a login also sees confidential issues.
  isPublic: () => false,
  async connect(settings, options) {
    return (await import("./provider-account.js")).openAccount(settings, options);
  },
  loadSetup: async () => (await import("./setup.js")).gitlabSetup,
};
