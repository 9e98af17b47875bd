import {
  codeOf,
  type ConnectOptions,
  type Connection,
  type GoneReason,
  type ItemKey,
  type Listed,
  type Listing,
  type Overview,
  type Scope,
} from "@x/mirror";
import type { GitHubAccount } from "./account.js";
import { githubUploads } from "./attachments.js";
import { fetchBundle } from "./bundles/fetch.js";
import { BundleReader } from "./bundles/reader.js";
import { missedEdits, recheckPull } from "./bundles/recheck.js";
import { Discussions } from "./graphql/discussions.js";
import { Pulses } from "./graphql/pulses.js";
import { DISCUSSION, PULL } from "./layout.js";
import { closedItemsWithConversationFirst } from "./listings/backfill.js";
import { changedItems, openItems } from "./listings/items.js";
import { changedReviewComments } from "./listings/review-comments.js";
import { readWholeList } from "./pages.js";
import { Repository, Transferred } from "./repository.js";
import { describeRow } from "./rows.js";

const NEED_A_TOKEN = ["GitHub Discussions", "resolution of review threads"];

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

function weeklyFiles(repository: Repository): Overview["weekly"] {
  const list = (path: string) => () => readWholeList(path, (target) => repository.getOptional(target));
  return {
    "labels.json": list("/labels"),
    "milestones.json": list("/milestones?state=all"),
    "releases.json": list("/releases"),
  };
}

export function connect(
  account: GitHubAccount,
  name: string,
  closed: boolean,
  { signal, cache }: ConnectOptions,
): Connection {
  const { authenticated } = account;
  const client = account.client(signal);
  const repository = new Repository(client, name, authenticated, cache);
  const discussions = new Discussions(repository);
  const pulses = authenticated ? new Pulses(repository, signal) : undefined;

  function list(scope: Scope): Listing[] {
    const { mayExist } = discussions;
    if (scope === "open") {
      const open = openItems(repository);
      // This is how the weekly pass learns that Discussions were turned on, even if nothing else has changed.
      const read: Listing["read"] = (cursor) => repository.describeOnce().then(() => open.read(cursor));
      return [mayExist ? open : { ...open, read }];
    }
    // Discussions have a quota of their own, so they do not wait for the closed items.
    if (scope === "backfill")
      return [
        ...(mayExist ? [discussions.all()] : []),
        ...(closed ? [closedItemsWithConversationFirst(repository)] : []),
      ];
    return [
      changedItems(repository, scope.since),
      changedReviewComments(repository, scope.since),
      ...(mayExist ? [discussions.changedSince(scope.since)] : []),
    ];
  }

  return {
    async start() {
      client.recall(cache);
      if (client.limiter.exhausted) await client.askTime("rate_limit");
      return {
        weekly: weeklyFiles(repository),
        unsupported: authenticated ? [] : NEED_A_TOKEN,
        disabled: authenticated ? [] : [DISCUSSION],
      };
    },
    project: () => repository.describe(),
    list,
    fetch: async (item, stored, retry) =>
      item.kind === DISCUSSION
        ? discussions.fetch(item)
        : fetchBundle(repository, pulses, item, stored, retry),
    async recheck(stored, hints, poll) {
      const edits = missedEdits(stored, hints);
      if (edits.length === 0 && !poll) return undefined;
      const reader = new BundleReader(repository, stored);
      return reader.session(() => recheckPull(reader, edits, poll));
    },
    locate: (key) => (key.kind === DISCUSSION ? discussions.locate(key.number) : locate(repository, key)),
    pulse: pulses && ((items, thorough) => pulses.compare(items, thorough)),
    listNumbers: () => discussions.numbers(),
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
