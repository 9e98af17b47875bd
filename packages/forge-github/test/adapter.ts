import { startGitHub, withoutCounters } from "@x/test-forge";
import { github, GitHubAccount, githubLayout } from "../src/index.js";

export const adapter = {
  layout: githubLayout,
  start: startGitHub,
  forge: (_server, name, options) =>
    github(name, { account: new GitHubAccount(options), closed: options.closed }),
  essence: withoutCounters,
  offsetPaging: { paging: "offset" },
  leaveQuota: (server, requests) => server.setRemaining(requests + 2, server.token),
  silentChanges: ["react", "crossReference", "delete", "moveBase", "startChecks"],
};
