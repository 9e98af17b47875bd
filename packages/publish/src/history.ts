import { existsSync } from "node:fs";
import { join } from "node:path";
import type { Store } from "@x/mirror";
import {
  isRecord,
  isSameStamp,
  MANIFEST_FILE,
  messageOf,
  parseJson,
  shellWord,
  unlessDamaged,
  type Layout,
  type Manifest,
} from "@x/mirror/read";
import { initRepo, openRepo, TransactionError, type Repository, type Transaction } from "@x/push-daemon";
import { PublishError } from "./errors.js";
import { HISTORY, isPlainlyAt, readBookmark, type Bookmark } from "./bookmark.js";
import { isPublicHistory } from "./privacy.js";
import { prepareClone } from "./restore.js";

export type Tip = Pick<Bookmark, "head" | "isPublic">;

/** A locked mirror that is being published. */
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

/** Opens the history, making it if need be, for as long as `use` takes. */
export async function withHistory<T>(subject: Subject, use: (repo: Repository) => Promise<T>): Promise<T> {
  try {
    const repo = await openHistory(subject);
    return await use(repo).finally(() => repo.close());
  } catch (error) {
    if (!(error instanceof TransactionError)) throw error;
    throw new PublishError("ERR_HISTORY", `The history could not be updated: ${messageOf(error)}`, {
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
      ? isSameStamp(project, manifest.project)
      : identity.toLowerCase() === manifest.identity.toLowerCase();
  if (same && provider === manifest.provider) return;
  throw new PublishError("ERR_HISTORY", `The history in this directory is of another project, ${identity}.`, {
    hint: `Move ${shellWord(join(store.dir, HISTORY))} away, and any .git beside it, to begin a new one.`,
  });
}

/** The branch as it stands. Without a bookmark to vouch for it, every commit is looked at. */
export async function askTip(
  repo: Repository,
  subject: Subject,
  bookmark: Bookmark | undefined,
): Promise<Tip | undefined> {
  const { value: head } = await repo.transact({ message: "Nothing is written." }, async (tx) => {
    await checkSameProject(tx, subject);
    return tx.parent;
  });
  if (head === null) return undefined;
  return head === bookmark?.head ? bookmark : { head, isPublic: await isPublicHistory(repo.gitDir, head) };
}

/** The newest commit, if there is one, without making any. */
export async function findTip(subject: Subject): Promise<Tip | undefined> {
  const { dir } = subject.store;
  const bookmark = readBookmark(dir, subject.manifest);
  if (bookmark && isPlainlyAt(dir, bookmark)) return bookmark;
  return existsSync(join(dir, HISTORY))
    ? withHistory(subject, (repo) => askTip(repo, subject, bookmark))
    : undefined;
}
