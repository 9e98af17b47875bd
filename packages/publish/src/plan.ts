// Decides what one commit has to look at. It touches neither the disk nor git.
import { ATTACHMENTS_DIRECTORY, isWrittenByRustTool, parseBundlePath, requiredFiles } from "@x/mirror/read";
import type { Mirror } from "./mirror.js";
import type { Tip } from "./tip.js";

export interface CommitPlan {
  parent: Tip | undefined;
  /** The bundles to compare with the parent. Undefined means all of them. */
  bundles: string[] | undefined;
  /** The weekly files, and the attachments' directory, to compare. Like a bundle, each is worth a commit. */
  extras: string[];
  /** The top-level files that go along if there is a commit. */
  topLevel: string[];
  /** What may differ, but waits until it is asked for. */
  withheld: string[];
  /** Whether the new commit and all before it are known to be public. */
  isPublic: boolean;
}

/**
 * Gives undefined if nothing can be worth a commit. `changedPaths` are those that syncs have written
 * since the last publish, or undefined if that is not known.
 */
export function planCommit(
  { manifest, layout, whyMaybePrivate }: Mirror,
  parent: Tip | undefined,
  changedPaths: string[] | undefined,
  { attachments }: { attachments?: boolean },
): CommitPlan | undefined {
  const isBundle = (path: string): boolean => parseBundlePath(layout, path) !== undefined;
  // The Rust tool does not note what it writes.
  const isKnown = parent?.pending && changedPaths && !isWrittenByRustTool(manifest);
  const paths = isKnown ? new Set([...changedPaths, ...(parent.pending ?? [])]) : undefined;
  const mayDiffer = (path: string): boolean => paths?.has(path) ?? true;
  const uploads = [ATTACHMENTS_DIRECTORY].filter(mayDiffer);
  const extras = [...(layout.weeklyFiles ?? []).filter(mayDiffer), ...(attachments === true ? uploads : [])];
  if (isKnown && !changedPaths.some(isBundle) && extras.length === 0) return undefined;
  return {
    parent,
    bundles: paths && [...paths].filter(isBundle),
    extras,
    topLevel: requiredFiles(layout).filter(mayDiffer),
    withheld: attachments === true ? [] : uploads,
    isPublic: whyMaybePrivate === undefined && (parent?.isPublic ?? true),
  };
}
