import { parseBundlePath, requiredFiles } from "@x/mirror/read";
import { TransactionError, type Repository } from "@x/push-daemon";
import { isPlainlyAt, readBookmark, saveBookmark, type Bookmark } from "./bookmark.js";
import { askTip, withHistory, type Subject, type Tip } from "./history.js";
import { commitMessage, summarise } from "./message.js";
import { PUBLIC_TRAILER } from "./privacy.js";
import { Stage } from "./stage.js";

const AUTHOR = { name: "forge-sync", email: "forge-sync@localhost" };

/** What committing a mirror came to. */
export interface Snapshot {
  /** The new commit, or null if no item had changed. */
  commit: string | null;
  /** The new commit's subject. */
  summary: string | null;
  itemsChanged: number;
  /** Damaged files of closed items that were left out. */
  skipped: string[];
}

export const UNCHANGED: Snapshot = { commit: null, summary: null, itemsChanged: 0, skipped: [] };

/** Thrown to leave a transaction without a commit. */
class NoItemChanged extends Error {}

async function commit(
  repo: Repository,
  subject: Subject,
  parent: Tip | undefined,
  paths: ReadonlySet<string> | undefined,
): Promise<{ snapshot: Snapshot; bookmark: Bookmark }> {
  const { store, layout, manifest, signal } = subject;
  const isPublic = subject.isPublic && (parent?.isPublic ?? true);
  let stage!: Stage;
  const message = (): string => commitMessage(stage.changes, layout);
  const options = {
    message,
    author: AUTHOR,
    trailers: { [PUBLIC_TRAILER]: isPublic ? "yes" : "no" },
    signal,
  };
  try {
    const { commitHash } = await repo.transact(options, async (tx) => {
      if (tx.parent !== (parent?.head ?? null))
        throw new TransactionError("parent_moved", "Its branch was moved.");
      stage = new Stage(tx, store.dir, layout, manifest);
      await stage.addBundles(paths);
      if (parent && stage.changes.length === 0) throw new NoItemChanged();
      await stage.addTopLevel(paths);
      store.lock.assertHeld();
    });
    // A changed item, or the first manifest, always makes a commit.
    const head = commitHash as string;
    const { changes, skipped } = stage;
    return {
      snapshot: { commit: head, summary: summarise(changes, layout), itemsChanged: changes.length, skipped },
      bookmark: { head, isPublic, pending: [] },
    };
  } catch (error) {
    if (!(error instanceof NoItemChanged && parent)) throw error;
    const pending = [...stage.touched, ...requiredFiles(layout).filter((name) => paths?.has(name) ?? true)];
    return { snapshot: { ...UNCHANGED, skipped: stage.skipped }, bookmark: { ...parent, pending } };
  }
}

/** Commits a complete mirror, if an item has changed. It reads only the paths that the syncs have noted. */
export async function commitMirror(subject: Subject): Promise<{ snapshot: Snapshot; tip: Tip }> {
  const { store, layout, manifest } = subject;
  const previous = readBookmark(store.dir, manifest);
  // The Rust tool notes nothing.
  const noted = manifest.api_url === undefined ? undefined : store.changedPaths();
  const plain = previous && isPlainlyAt(store.dir, previous) ? previous : undefined;
  if (plain && noted?.every((path) => !parseBundlePath(layout, path)))
    return { snapshot: UNCHANGED, tip: plain };

  const { snapshot, bookmark } = await withHistory(subject, async (repo) => {
    const parent = plain ?? (await askTip(repo, subject, previous));
    const paths =
      noted && previous && parent === previous ? new Set([...noted, ...previous.pending]) : undefined;
    return commit(repo, subject, parent, paths);
  });
  // In this order, a crash between the two only has the next publish look at more than it needs to.
  await saveBookmark(store, manifest, bookmark);
  await store.forgetChanges();
  return { snapshot, tip: bookmark };
}
