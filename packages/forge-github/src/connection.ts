import { statusOf } from "@x/forge-http";
import {
  codeOf,
  field,
  IncompletePart,
  settlePart,
  unsupported,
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
import { githubUploads, webOrigin } from "./attachments.js";
import { fetchBundle } from "./bundles/fetch.js";
import { BundleReader } from "./bundles/reader.js";
import { missedEdits, recheckPull } from "./bundles/recheck.js";
import { Discussions } from "./graphql/discussions.js";
import { Pulses } from "./graphql/pulses.js";
import { DISCUSSION, ISSUE, PULL } from "./layout.js";
import { closedItemsWithConversationFirst } from "./listings/backfill.js";
import { changedItems, openItems } from "./listings/items.js";
import { changedReviewComments } from "./listings/review-comments.js";
import { readWholeList } from "./pages.js";
import { releaseFileDownload } from "./release-files.js";
import { Repository, Transferred } from "./repository.js";
import { describeRow } from "./rows.js";

const MOST_RELEASES = 1000;
const NEED_A_TOKEN = ["GitHub Discussions", "resolution of review threads"];

async function locate(repository: Repository, key: ItemKey): Promise<Listed | GoneReason | "disabled"> {
  try {
    return describeRow((await repository.getItem(`/issues/${key.number}`)).data);
  } catch (error) {
    if (error instanceof Transferred) return "transferred";
    if (codeOf(error) !== "ERR_ITEM_MISSING") throw error;
    // A 410 says that the item is deleted. A 404 is believed only if another of its routes agrees.
    if (statusOf(field(error, "cause")) === 404) {
      const timeline = await settlePart(repository.getItem(`/issues/${key.number}/timeline?per_page=1`));
      if (!(timeline instanceof Error)) throw error;
    }
  }
  // Lost access looks just like a deletion. A token can also see a repository but not its issues.
  const { hasIssues, hasPulls } = await repository.describe();
  if (!(key.kind === PULL ? hasPulls : hasIssues)) return "disabled";
  await repository.getOptional(key.kind === PULL ? "/pulls?per_page=1" : "/issues?per_page=1");
  return "deleted";
}

/** GitHub answers 422 for the page after the newest 1,000 releases. Asking again sooner would not help. */
function explainReleaseLimit(error: unknown): never {
  const rows = error instanceof IncompletePart && error.status === 422 ? error.content : undefined;
  if (!Array.isArray(rows) || rows.length < MOST_RELEASES) throw error;
  throw new IncompletePart(unsupported("GitHub lists only the newest 1,000 releases.", error), rows);
}

function weeklyFiles(repository: Repository): Overview["weekly"] {
  const list = (path: string) => () => readWholeList(path, (target) => repository.getOptional(target));
  return {
    "labels.json": list("/labels"),
    "milestones.json": list("/milestones?state=all"),
    "releases.json": () => list("/releases")().catch(explainReleaseLimit),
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
      return [mayExist || !authenticated ? open : { ...open, read }];
    }
    // Discussions have a quota of their own, so they do not wait for the closed items.
    if (scope === "backfill")
      return [
        ...(mayExist ? [discussions.all()] : []),
        ...(closed ? [closedItemsWithConversationFirst(repository)] : []),
      ];
    return [
      // Without the list of closed items, a change to one of those shows nowhere else.
      { ...changedItems(repository, scope.since), rereadWeekly: !closed },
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
    async project() {
      const project = await repository.describe();
      const disabled = [
        ...(project.hasIssues ? [] : [ISSUE]),
        ...(project.hasPulls ? [] : [PULL]),
        ...(project.hasDiscussions || !authenticated ? [] : [DISCUSSION]),
      ];
      return { ...project, disabled };
    },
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
    pulse: pulses && ((...args) => pulses.compare(...args)),
    uploads: () =>
      githubUploads({
        client: account.webClient(signal),
        name,
        hasToken: authenticated,
        isPublic: async () => (await repository.describe()).isPublic,
      }),
    releaseFile: (file) => releaseFileDownload(repository, account.webClient(signal), file),
    git: () => Promise.resolve(account.git(webOrigin(account.apiUrl), "x-access-token", signal)),
    usage: () => ({ now: client.now(), requests: client.requests, quota: client.limiter.quota }),
    finish: () => client.remember(cache),
  };
}
