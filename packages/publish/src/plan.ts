// Decides what one commit has to look at. It touches neither the disk nor git.
import {
  ATTACHMENTS_DIRECTORY,
  digest,
  isWrittenByRustTool,
  optionalFiles,
  parseBundlePath,
  requiredFiles,
  type Rule,
} from "@x/format";
import type { Mirror } from "./mirror.js";
import type { Tip } from "./tip.js";

/** What the user has asked to be committed. */
export interface Wishes {
  rule: Rule;
  everything: boolean;
  attachments: boolean;
}

export interface CommitPlan extends Wishes {
  parent: Tip | undefined;
  ruleDigest: string;
  /** The bundles to compare with the parent. Undefined means all of them. */
  bundles: string[] | undefined;
  /** The weekly files, and the others that a mirror may lack, to compare. Like a bundle, each is worth a commit. */
  weeklyFiles: string[];
  attachmentsMayDiffer: boolean;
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
  { manifest, forge, layout, whyMaybePrivate }: Mirror,
  parent: Tip | undefined,
  changedPaths: string[] | undefined,
  wishes: Wishes,
): CommitPlan | undefined {
  const isBundle = (path: string): boolean => parseBundlePath(layout, path) !== undefined;
  const ruleDigest = digest([forge.normaliser.version, wishes.rule.inputs]);
  // The Rust tool does not note what it writes.
  const isKnown =
    parent?.pending && parent.rule === ruleDigest && changedPaths && !isWrittenByRustTool(manifest);
  const paths = isKnown ? new Set([...changedPaths, ...(parent.pending ?? [])]) : undefined;
  const mayDiffer = (path: string): boolean => paths?.has(path) ?? true;
  const weeklyFiles = optionalFiles(layout).filter(mayDiffer);
  const attachmentsMayDiffer = mayDiffer(ATTACHMENTS_DIRECTORY);
  const hasExtras = weeklyFiles.length > 0 || (wishes.attachments && attachmentsMayDiffer);
  if (isKnown && !changedPaths.some(isBundle) && !hasExtras) return undefined;
  return {
    ...wishes,
    parent,
    ruleDigest,
    bundles: paths && [...paths].filter(isBundle),
    weeklyFiles,
    attachmentsMayDiffer,
    topLevel: requiredFiles(layout).filter(mayDiffer),
    isPublic: whyMaybePrivate === undefined && (parent?.isPublic ?? true),
  };
}
