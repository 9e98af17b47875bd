import { setUpGlab, startGitLab } from "@x/test-forge";
import { gitlab, GitLabAccount, gitlabLayout } from "../src/index.js";

export const adapter = {
  layout: gitlabLayout,
  start: startGitLab,
  forge: (server, name, options) => gitlab(name, { account: new GitLabAccount(server.hostname, options) }),
  essence: (json) => json,
  hasCheckFeed: true,
  leaveQuota: (server, after) => server.inject({ after, status: 429, headers: { "retry-after": "1800" } }),
  silentChanges: ["react", "deleteComment", "resolveThread", "delete", "moveBase"],
};

/** The options of a sync that runs a glab rather than speak HTTPS. */
export function throughGlab(server, options) {
  const { path, env } = setUpGlab(server, options);
  return { token: undefined, apiUrl: undefined, transport: undefined, glab: path, env };
}
