import { join } from "node:path";
import type { Store } from "@x/mirror";
import { isRecord, readBytes, readIntactJson, STATE_DIRECTORY, type Manifest } from "@x/mirror/read";

/** Relative to the mirror's root. */
export const HISTORY = `${STATE_DIRECTORY}/history.git`;
/** Inside the repository, so that the two are moved or deleted together. */
const BOOKMARK = `${HISTORY}/forge-sync.json`;

/** Where the last publish left off. It counts only while the history's branch is at `head`. */
export interface Bookmark {
  head: string;
  /** Whether every commit up to `head` is known to be public. */
  isPublic: boolean;
  /** Paths that differ from `head` though no item has changed. They go with the next commit. */
  pending: string[];
}

function projectOf({ provider, identity, project }: Manifest): string {
  return project ? `${provider} ${project.id} ${project.created_at}` : `${provider} ${identity}`;
}

/** Gives undefined if there is none, or it was made for another project. */
export function readBookmark(dir: string, manifest: Manifest): Bookmark | undefined {
  const value = readIntactJson(join(dir, BOOKMARK));
  if (!isRecord(value) || value.project !== projectOf(manifest)) return undefined;
  const { head, isPublic, pending } = value;
  if (typeof head !== "string" || typeof isPublic !== "boolean" || !Array.isArray(pending)) return undefined;
  return { head, isPublic, pending: pending.map(String) };
}

export function saveBookmark(store: Store, manifest: Manifest, bookmark: Bookmark): Promise<void> {
  return store.put(BOOKMARK, { ...bookmark, project: projectOf(manifest) });
}

/** Whether the branch can be seen to be at the bookmark without starting git. A packed branch cannot. */
export function isPlainlyAt(dir: string, { head }: Bookmark): boolean {
  const read = (name: string): string | undefined =>
    readBytes(join(dir, HISTORY, name))
      ?.toString()
      .trim();
  const ref = read("HEAD")?.replace("ref: ", "");
  return ref !== undefined && read(ref) === head;
}
