import { startGitHub, withoutCounters } from "@x/test-forge";
import { expect } from "vitest";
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

export function expectDiscussions({ project, read }) {
  for (const discussion of project.discussions.all) {
    for (const [file, content] of Object.entries(project.expectedDiscussion(discussion)))
      expect(read(`${discussion.dir}/${file}`), `${discussion.dir}/${file}`).toEqual(content);
  }
}

/** A pull request's timeline, statuses and threads equal the forge's. */
export function expectExtras({ project, read }, pull) {
  for (const [file, content] of Object.entries(project.expectedExtras(pull.number)))
    expect(withoutCounters(read(`${pull.dir}/${file}`)), `${pull.dir}/${file}`).toEqual(
      withoutCounters(content),
    );
}

/** Collects a sync's warnings. Pass it as the sync's options. */
export function listener() {
  const warnings = [];
  return { warnings, onEvent: ({ type, message }) => type === "warning" && warnings.push(message) };
}
