import { codeOf, settlePart, type Connection, type ConnectOptions } from "@x/mirror";
import type { ForgejoAccount } from "./account.js";
import { Api } from "./api.js";
import { forgejoUploads, releaseFileDownload } from "./attachments.js";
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
      const { path, disabled, openCount } = await project();
      const weekly = {
        "labels.json": () => api.all(`${path}/labels`),
        "milestones.json": () => api.all(`${path}/milestones?state=all`),
        "releases.json": () => api.all(`${path}/releases`),
      };
      return {
        project: repository,
        weekly,
        disabled,
        openCount,
        unsupported: disabled.map(({ noun }) => `${noun}s`),
      };
    },
    project,
    list(scope) {
      // With both kinds turned off, the lists answer 404.
      if (repository.disabled.length === forgejoLayout.kinds.length) return [];
      if (scope === "open")
        return [itemListing(api, repository, "open items", "state=open", repository.openCount)];
      if (scope === "backfill") return [closedItems(api, repository)];
      return [
        itemListing(api, repository, "changed items", `state=all&since=${scope.since}`),
        changedComments(api, repository, scope.since),
      ];
    },
    fetch: (item, stored) => (item.kind === ISSUE ? fetchIssue : fetchPull)(api, repository, item, stored),
    recheck: (...args) => recheck(api, repository, ...args),
    async locate({ number }) {
      const path = `${repository.path}/issues/${number}`;
      const row = await settlePart(api.getObject(path));
      if (!(row instanceof Error)) return describeRow(row);
      // Another route must agree. Gitea answers it with a 500 for a deleted item, so it is not tried twice.
      const comments = (): Promise<unknown> => settlePart(api.client.get(`${path}/comments`, { retries: 0 }));
      if (codeOf(row) === "ERR_ITEM_MISSING" && (await comments()) instanceof Error) return "deleted";
      throw row;
    },
    uploads: () => forgejoUploads(account, api.client, repository),
    releaseFile: (file) => releaseFileDownload(account, api.client, file),
    git: () => Promise.resolve(account.git(account.webRoot, "token", signal)),
    usage: () => ({ now: api.client.now(), requests: api.requests, quota: account.limiter.quota }),
    finish: () => api.client.remember(cache),
  };
}
