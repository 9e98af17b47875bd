import { startForgejo } from "@x/test-forge";
import { forgejo, ForgejoAccount, forgejoLayout } from "../src/index.js";

const COUNTERS = /_count$/;

/** Drops the counters of embedded things, and the other item that a reference embeds as it is today. Reviewers have no order. */
function essence(json) {
  return JSON.parse(
    JSON.stringify(json, (key, value) => {
      if (key === "repo" || key === "ref_issue") return value?.id;
      if (key === "requested_reviewers") return value?.toSorted((a, b) => a.id - b.id);
      return COUNTERS.test(key) && key !== "comments_count" ? undefined : value;
    }),
  );
}

function adapterFor(serverOptions) {
  return {
    layout: forgejoLayout,
    start: (options) => startForgejo({ ...serverOptions, ...options }),
    forge: (server, name, options) =>
      forgejo(name, { account: new ForgejoAccount(server.hostname, options) }),
    essence,
    hasCommentFeed: true,
    pagesTimelineBlindly: true,
    leaveQuota: (server, after) => server.inject({ after, status: 429, headers: { "retry-after": "1800" } }),
    silentChanges: [
      "deleteComment",
      "editReviewComment",
      "resolveThread",
      "delete",
      "moveBase",
      "startChecks",
    ],
  };
}

export const adapter = adapterFor({ maxItems: 45, zoneMinutes: 120 });
export const giteaAdapter = adapterFor({
  flavour: "gitea",
  maxItems: 20,
  zoneMinutes: -330,
  subPath: "/git",
});
