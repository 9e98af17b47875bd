import {
  codeOf,
  type ConnectOptions,
  type Connection,
  type GoneReason,
  type ItemKey,
  type Listed,
  type Stored,
} from "@x/mirror";
import type { GitHubAccount } from "./account.js";
import { githubUploads } from "./attachments.js";
import { BundleReader } from "./bundle-reader.js";
import { fetchIssue, fetchPull } from "./bundles.js";
import { PULL } from "./layout.js";
import { changedItems, changedReviewComments, closedItems, openItems } from "./listings.js";
import { lacksEdits, recheckPull } from "./recheck.js";
import { Repository, Transferred } from "./repository.js";
import { describeRow } from "./rows.js";

const UNSUPPORTED = ["GitHub Discussions", "legacy commit statuses"];

async function locate(repository: Repository, key: ItemKey): Promise<Listed | GoneReason | "disabled"> {
  try {
    return describeRow((await repository.getItem(`/issues/${key.number}`)).data);
  } catch (error) {
    if (error instanceof Transferred) return "transferred";
    if (codeOf(error) !== "ERR_ITEM_MISSING") throw error;
  }
  // Lost access looks just like a deletion. A token can also see a repository but not its issues.
  const { hasIssues, hasPulls } = await repository.describe();
  if (!(key.kind === PULL ? hasPulls : hasIssues)) return "disabled";
  await repository.get(key.kind === PULL ? "/pulls?per_page=1" : "/issues?per_page=1");
  return "deleted";
}

export function connect(
  account: GitHubAccount,
  name: string,
  closed: boolean,
  { signal, cache }: ConnectOptions,
): Connection {
  const { authenticated } = account;
  const client = account.client(signal);
  const repository = new Repository(client, name, authenticated);
  const listCache = authenticated ? cache : undefined;
  const readerFor = (stored: Stored, revision?: string): BundleReader =>
    new BundleReader(repository, cache, authenticated, stored, revision);

  return {
    async start() {
      client.recall(cache);
      if (client.limiter.exhausted) await client.askTime("rate_limit");
      return { unsupported: UNSUPPORTED };
    },
    project: () => repository.describe(),
    list(scope) {
      if (scope === "open") return [openItems(repository)];
      if (scope === "backfill") return closed ? [closedItems(repository)] : [];
      return [
        changedItems(repository, scope.since, listCache),
        { ...changedReviewComments(repository, scope.since, listCache), optional: true },
      ];
    },
    fetch(item, stored, retry) {
      const reader = readerFor(stored, item.revision);
      return reader.session(() =>
        item.kind === PULL ? fetchPull(reader, item, stored, retry) : fetchIssue(reader, item),
      );
    },
    async recheck(stored, hints, poll) {
      const wanted = { comments: lacksEdits(stored, hints), checks: poll };
      if (!wanted.comments && !wanted.checks) return undefined;
      const reader = readerFor(stored);
      return reader.session(() => recheckPull(reader, stored, wanted));
    },
    locate: (key) => locate(repository, key),
    uploads: () =>
      githubUploads({
        client: account.webClient(signal),
        name,
        hasToken: authenticated,
        isPublic: async () => (await repository.describe()).isPublic,
      }),
    usage: () => ({ now: client.now(), requests: client.requests, quota: client.limiter.quota }),
    finish: () => client.remember(cache),
  };
}
