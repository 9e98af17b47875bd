import { codeOf, type Connection, type ConnectOptions } from "@x/mirror";
import type { ForgejoAccount } from "./account.js";
import { Api } from "./api.js";
import { forgejoUploads } from "./attachments.js";
import { fetchIssue, fetchPull } from "./bundles.js";
import { forgejoLayout, ISSUE } from "./layout.js";
import { changedComments, closedItems, itemListing } from "./listings.js";
import { recheck } from "./recheck.js";
import { fetchRepository, type Repository } from "./repository.js";
import { describeRow } from "./rows.js";

export function connect(
  account: ForgejoAccount,
  name: string,
  { signal, cache }: ConnectOptions,
): Connection {
  const api = new Api(account, name, signal);
  // Set by `start` or `project`, one of which comes first.
  let repository: Repository;
  const project = async (): Promise<Repository> => (repository = await fetchRepository(api, name));

  return {
    async start() {
      api.client.recall(cache);
      const { path, disabled } = await project();
      const weekly = {
        "labels.json": () => api.all(`${path}/labels`),
        "milestones.json": () => api.all(`${path}/milestones?state=all`),
        "releases.json": () => api.all(`${path}/releases`),
      };
      return { project: repository, weekly, disabled, unsupported: disabled.map(({ noun }) => `${noun}s`) };
    },
    project,
    list(scope) {
      // With both kinds turned off, the lists answer 404.
      if (repository.disabled.length === forgejoLayout.kinds.length) return [];
      if (scope === "open") return [itemListing(api, repository, "open items", "state=open")];
      if (scope === "backfill") return [closedItems(api, repository)];
      return [
        itemListing(api, repository, "changed items", `state=all&since=${scope.since}`),
        changedComments(api, repository, scope.since),
      ];
    },
    fetch: (item, stored) => (item.kind === ISSUE ? fetchIssue : fetchPull)(api, repository, item, stored),
    recheck: (stored, hints, poll) => recheck(api, repository, stored, hints, poll),
    async locate({ kind, number }) {
      try {
        return describeRow(await api.get(`${repository.path}/issues/${number}`));
      } catch (error) {
        if (codeOf(error) !== "ERR_ITEM_MISSING") throw error;
        return (await project()).disabled.includes(kind) ? "disabled" : "deleted";
      }
    },
    uploads: () => forgejoUploads(account, api.client, repository),
    usage: () => ({ now: api.client.now(), requests: api.requests, quota: account.limiter.quota }),
    finish: () => api.client.remember(cache),
  };
}
