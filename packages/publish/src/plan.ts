// The decisions of one publish. They are functions of values, and touch neither the disk nor git.
import { isWrittenByRustTool, parseBundlePath, requiredFiles, type Manifest } from "@x/mirror/read";
import { PublishError } from "./errors.js";
import type { Mirror } from "./mirror.js";
import type { Tip } from "./tip.js";

export interface CommitPlan {
  parent: Tip | undefined;
  /** The bundles to compare with the parent. Undefined means all of them. */
  bundles: string[] | undefined;
  /** The top-level files that go along if there is a commit. */
  topLevel: string[];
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
): CommitPlan | undefined {
  const isBundle = (path: string): boolean => parseBundlePath(layout, path) !== undefined;
  let paths: string[] | undefined;
  // The Rust tool does not note what it writes.
  if (parent?.pending && changedPaths && !isWrittenByRustTool(manifest)) {
    if (!changedPaths.some(isBundle)) return undefined;
    paths = [...new Set([...changedPaths, ...parent.pending])];
  }
  return {
    parent,
    bundles: paths?.filter(isBundle),
    topLevel: requiredFiles(layout).filter((name) => paths?.includes(name) ?? true),
    isPublic: whyMaybePrivate === undefined && (parent?.isPublic ?? true),
  };
}

/** Why the history up to `tip` must not be pushed, or undefined if it may be. */
export function pushRefusal(
  mirror: Mirror,
  tip: Tip,
  options: { allowPrivate?: boolean },
): PublishError | undefined {
  if (options.allowPrivate === true || (mirror.whyMaybePrivate === undefined && tip.isPublic))
    return undefined;
  const why =
    mirror.whyMaybePrivate ??
    "its history holds commits that were made by hand, or while the mirror was not known to be public";
  return new PublishError(
    "ERR_NOT_PUBLIC",
    `Nothing was pushed. This mirror may hold private data: ${why}.`,
    {
      hint: "If everyone who can read the remote may see it, add --allow-private, or allow_private = true in the configuration.",
    },
  );
}

export function notComplete({ state, failure }: Manifest): PublishError {
  const why = state === "failed" ? "its last sync failed" : "its last sync has not finished";
  return new PublishError(
    state === "failed" ? "ERR_MIRROR_FAILED" : "ERR_INCOMPLETE",
    `The mirror was not committed, because ${why}.${failure ? ` ${failure}` : ""}`,
    { hint: "Sync until it is complete, then publish again." },
  );
}
