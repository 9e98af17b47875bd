// Carries out a plan: compares the mirror with the last commit, and makes the next.
import type { Store } from "@x/mirror";
import {
  bundlePath,
  INDEX_FILE,
  listBundles,
  parseBundlePath,
  readIndex,
  unlessDamaged,
} from "@x/mirror/read";
import { TransactionError, type Repository, type Transaction } from "@x/push-daemon";
import { readBundle, stageBundle } from "./bundle.js";
import { damaged } from "./errors.js";
import { stageExtra } from "./extras.js";
import { commitMessage, summarise, type Changes } from "./message.js";
import type { Mirror } from "./mirror.js";
import type { CommitPlan } from "./plan.js";
import { pendingCheck, PUBLIC_TRAILER, type Tip } from "./tip.js";
import { stageTopLevel } from "./top-level.js";

const AUTHOR = { name: "forge-sync", email: "forge-sync@localhost" };

/** What committing a mirror came to. */
export interface Snapshot {
  /** The new commit, or null if nothing had changed. */
  commit: string | null;
  /** The new commit's subject. */
  summary: string | null;
  itemsChanged: number;
  /** Damaged files that were left out. Those of closed items may be beyond repair, so they stop nothing. */
  skipped: string[];
}

export const UNCHANGED: Snapshot = { commit: null, summary: null, itemsChanged: 0, skipped: [] };

interface Staged extends Changes {
  /** The bundles in which only the marker differs. */
  markerOnly: string[];
  skipped: string[];
}

/** Thrown to leave a transaction without a commit. */
class NothingToCommit extends Error {
  readonly result: { snapshot: Snapshot; tip: Tip };

  constructor(result: NothingToCommit["result"]) {
    super();
    this.result = result;
  }
}

function openBundles({ dir, layout }: Mirror): Set<string> {
  const rows = unlessDamaged(() => readIndex(dir));
  if (!rows) throw damaged(INDEX_FILE);
  const paths = layout.kinds.flatMap((kind) =>
    rows.filter((row) => row.kind === kind.name).map(({ number }) => bundlePath({ kind, number })),
  );
  return new Set(paths);
}

async function stageBundles(tx: Transaction, mirror: Mirror, planned: string[] | undefined): Promise<Staged> {
  const { dir, layout, manifest } = mirror;
  const staged: Staged = { items: [], extras: [], markerOnly: [], skipped: [] };
  // The index is large, so it is read only when it is needed.
  let open: Set<string> | undefined;
  const paths =
    planned ?? new Set([...listBundles(dir, layout).map(bundlePath), ...(open = openBundles(mirror))]);
  for (const path of paths) {
    const key = parseBundlePath(layout, path);
    if (!key) continue;
    const bundle = readBundle(mirror, key);
    const [faulty] = bundle.faulty;
    // The sync has already named an item that it could not fetch, and that must not hold back the others.
    const isOwed = manifest.owed?.includes(path) ?? false;
    if (faulty !== undefined && !isOwed && (open ??= openBundles(mirror)).has(path)) throw damaged(faulty);
    if (!bundle.isFinished) continue;
    staged.skipped.push(...bundle.faulty);
    const verb = await stageBundle(tx, bundle);
    if (verb === "marker only") staged.markerOnly.push(path);
    else if (verb !== "unchanged") staged.items.push({ ...key, verb });
  }
  return staged;
}

/** Resolves to what was committed, and to the tip that the next publish starts from. */
export async function commitMirror(
  repo: Repository,
  mirror: Mirror,
  plan: CommitPlan,
  { lock, signal }: { lock: Store["lock"]; signal: AbortSignal | undefined },
): Promise<{ snapshot: Snapshot; tip: Tip }> {
  const { parent, isPublic } = plan;
  const options = {
    message: (staged: Staged) => commitMessage(staged, mirror.layout),
    author: AUTHOR,
    trailers: { [PUBLIC_TRAILER]: isPublic ? "yes" : "no" },
    signal,
  };
  async function stage(tx: Transaction): Promise<Staged> {
    if (tx.parent !== (parent?.head ?? null))
      throw new TransactionError("parent_moved", "Its branch was moved.");
    const staged = await stageBundles(tx, mirror, plan.bundles);
    for (const name of plan.extras) {
      const { changed, faulty } = await stageExtra(tx, mirror, name);
      if (changed && parent) staged.extras.push(name);
      staged.skipped = staged.skipped.concat(faulty);
    }
    if (parent && staged.items.length + staged.extras.length === 0) {
      const tip = { ...parent, pending: [...staged.markerOnly, ...plan.topLevel, ...plan.withheld] };
      throw new NothingToCommit({ snapshot: { ...UNCHANGED, skipped: staged.skipped }, tip });
    }
    await stageTopLevel(tx, mirror, plan);
    lock.assertHeld();
    return staged;
  }

  try {
    const { value, commitHash } = await repo.transact(options, stage);
    // Whatever got this far has changed a file, so there is a commit.
    const head = commitHash as string;
    const { items, skipped } = value;
    return {
      snapshot: {
        commit: head,
        summary: summarise(value, mirror.layout),
        itemsChanged: items.length,
        skipped,
      },
      tip: { head, isPublic, pending: plan.withheld, uncheckedSince: pendingCheck(mirror.manifest) },
    };
  } catch (error) {
    if (error instanceof NothingToCommit) return error.result;
    throw error;
  }
}
