import { existsSync } from "node:fs";
import { join } from "node:path";
import type { Store } from "@x/mirror";
import {
  isRecord,
  MANIFEST_FILE,
  messageOf,
  parseBundlePath,
  parseJson,
  requiredFiles,
  shellWord,
  unlessDamaged,
  type Layout,
  type Manifest,
} from "@x/mirror/read";
import { initRepo, openRepo, TransactionError, type Repository, type Transaction } from "@x/push-daemon";
import { RunnerError } from "../errors.js";
import { HISTORY, isPlainlyAt, readBookmark, saveBookmark, type Bookmark } from "./bookmark.js";
import { commitMessage, summarise } from "./message.js";
import { isPublicHistory, PUBLIC_TRAILER } from "./privacy.js";
import { prepareClone } from "./restore.js";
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

export type Tip = Pick<Bookmark, "head" | "isPublic">;

export interface Subject {
  store: Store;
  layout: Layout;
  manifest: Manifest;
  /** Whether what the mirror now holds is known to be public. */
  isPublic: boolean;
  /** For a new history. */
  branch: string;
  signal: AbortSignal | undefined;
}

export const UNCHANGED: Snapshot = { commit: null, summary: null, itemsChanged: 0, skipped: [] };

/** Thrown to leave a transaction without a commit. */
class NoItemChanged extends Error {}

async function openHistory({ store, layout, branch, signal }: Subject): Promise<Repository> {
  const gitDir = join(store.dir, HISTORY);
  if (existsSync(gitDir)) return openRepo({ gitDir });
  return initRepo({
    gitDir,
    mode: store.modes.file,
    branch,
    signal,
    ...(await prepareClone(store.dir, layout)),
  });
}

async function withHistory<T>(subject: Subject, use: (repo: Repository) => Promise<T>): Promise<T> {
  try {
    const repo = await openHistory(subject);
    return await use(repo).finally(() => repo.close());
  } catch (error) {
    if (!(error instanceof TransactionError)) throw error;
    throw new RunnerError("ERR_HISTORY", `The history could not be updated: ${messageOf(error)}`, {
      cause: error,
      hint: `Check git and the disk's free space. If the history is damaged, restore the mirror from its remote, or move ${shellWord(join(subject.store.dir, HISTORY))} away.`,
    });
  }
}

/** A directory that was emptied keeps its dot-files, and may since have been given to another project. */
async function checkSameProject(tx: Transaction, { store, manifest }: Subject): Promise<void> {
  const bytes = await tx.readFile(MANIFEST_FILE);
  const value = bytes && unlessDamaged(() => parseJson(bytes, MANIFEST_FILE));
  if (!isRecord(value)) return;
  const { provider, identity = "", project } = value as Partial<Manifest>;
  const same =
    project && manifest.project
      ? project.id === manifest.project.id &&
        Date.parse(project.created_at) === Date.parse(manifest.project.created_at)
      : !project || identity.toLowerCase() === manifest.identity.toLowerCase();
  if (same && provider === manifest.provider) return;
  throw new RunnerError("ERR_HISTORY", `The history in this directory is of another project, ${identity}.`, {
    hint: `Move ${shellWord(join(store.dir, HISTORY))} away, and any .git beside it, to begin a new one.`,
  });
}

/** The branch as it stands. Without a bookmark to vouch for it, every commit is looked at. */
async function tipOf(repo: Repository, bookmark: Bookmark | undefined): Promise<Tip | undefined> {
  const { value: head } = await repo.transact({ message: "unused" }, (tx) => tx.parent);
  if (head === null) return undefined;
  return head === bookmark?.head ? bookmark : { head, isPublic: await isPublicHistory(repo.gitDir, head) };
}

async function commit(
  repo: Repository,
  subject: Subject,
  parent: Tip | undefined,
  paths: ReadonlySet<string> | undefined,
): Promise<{ snapshot: Snapshot; bookmark: Bookmark }> {
  const { store, layout, manifest, signal } = subject;
  const isPublic = subject.isPublic && (parent?.isPublic ?? true);
  const trailers = { [PUBLIC_TRAILER]: isPublic ? "yes" : "no" };
  let stage!: Stage;
  const { commitHash } = await repo
    .transact(
      { message: () => commitMessage(stage.changes, layout), author: AUTHOR, trailers, signal },
      async (tx) => {
        if (tx.parent !== (parent?.head ?? null))
          throw new TransactionError("parent_moved", "Its branch was moved.");
        await checkSameProject(tx, subject);
        stage = new Stage(tx, store.dir, layout, manifest);
        await stage.addBundles(paths);
        if (parent && stage.changes.length === 0) throw new NoItemChanged();
        await stage.addTopLevel(paths);
        store.lock.assertHeld();
      },
    )
    .catch((error: unknown) => {
      if (error instanceof NoItemChanged) return { commitHash: null };
      throw error;
    });

  const { changes, skipped, touched } = stage;
  if (commitHash !== null || !parent) {
    const snapshot = {
      commit: commitHash,
      summary: summarise(changes, layout),
      itemsChanged: changes.length,
      skipped,
    };
    return { snapshot, bookmark: { head: String(commitHash), isPublic, pending: [] } };
  }
  const pending = [...touched, ...requiredFiles(layout).filter((name) => paths?.has(name) ?? true)];
  return { snapshot: { ...UNCHANGED, skipped }, bookmark: { ...parent, pending } };
}

/** The newest commit, if there is one, without making any. */
export async function findTip(subject: Subject): Promise<Tip | undefined> {
  const { dir } = subject.store;
  const bookmark = readBookmark(dir);
  if (bookmark && isPlainlyAt(dir, bookmark)) return bookmark;
  return existsSync(join(dir, HISTORY)) ? withHistory(subject, (repo) => tipOf(repo, bookmark)) : undefined;
}

/** Commits a complete mirror, if an item has changed. It reads only the paths that the syncs have noted. */
export async function commitMirror(subject: Subject): Promise<{ snapshot: Snapshot; tip: Tip }> {
  const { store, layout, manifest } = subject;
  const previous = readBookmark(store.dir);
  // The Rust tool notes nothing.
  const noted = manifest.api_url === undefined ? undefined : store.changedPaths();
  const plain = previous && isPlainlyAt(store.dir, previous) ? previous : undefined;
  if (plain && noted?.every((path) => !parseBundlePath(layout, path)))
    return { snapshot: UNCHANGED, tip: plain };

  const { snapshot, bookmark } = await withHistory(subject, async (repo) => {
    const parent = plain ?? (await tipOf(repo, previous));
    const paths =
      noted && previous && parent === previous ? new Set([...noted, ...previous.pending]) : undefined;
    return commit(repo, subject, parent, paths);
  });
  // In this order, a crash between the two only has the next publish look at more than it needs to.
  await saveBookmark(store, bookmark);
  await store.forgetChanges();
  return { snapshot, tip: bookmark };
}
