// What is known about the history's newest commit. It is saved, so that most publishes need not ask git.
import { join } from "node:path";
import type { Store } from "@x/mirror";
import {
  isRecord,
  readBytes,
  readIntactJson,
  STATE_DIRECTORY,
  loose,
  textField,
  type LeftOut,
  type Manifest,
} from "@x/format";
import type { Mirror } from "./mirror.js";

/** Relative to the mirror's root. */
export const HISTORY = `${STATE_DIRECTORY}/history.git`;
/** Inside the repository, so that the two are moved or deleted together. */
const TIP_FILE = `${HISTORY}/forge-sync.json`;

/** Every commit has this trailer. It says `yes` only if the commit and all before it are known to be public. */
export const PUBLIC_TRAILER = "Forge-Sync-Public";

/** A commit has this trailer if it, or one before it, was made for a private destination that should lose nothing. */
export const EVERYTHING_TRAILER = "Forge-Sync-Everything";

/** What the tree lacks of one bundle or list. */
export interface Omission {
  counts: LeftOut;
  /**
   * "withheld" is a whole item that only a login can see, and "cut" one that lacks some such rows. "frozen" is an item
   * that is gone from the forge, or damaged. It stays as it was last committed, if it ever was.
   */
  state?: "withheld" | "cut" | "frozen";
  /** The items whose numbers were taken out of it, each as its kind's name, a space and its number. */
  unnamed?: string[];
}

export interface Tip {
  head: string;
  /** Whether every commit up to `head` is known to be public. */
  isPublic: boolean;
  /** Paths that differ from `head` though no item has changed. Undefined means that any path may differ. */
  pending: string[] | undefined;
  /** The mirror's `exposure.uncheckedSince` when `head` was made. */
  uncheckedSince: string | undefined;
  holdsEverything: boolean;
  /** A digest of the rule that the tree was last held to. With any other, every file has to be looked at again. */
  rule: string | undefined;
  /** By path. */
  omissions: Record<string, Omission>;
}

function projectOf({ provider, identity, project }: Manifest): string {
  return project ? `${provider} ${project.id} ${project.created_at}` : `${provider} ${identity}`;
}

/** Gives undefined if none was saved, or it was saved for another project. */
export function readSavedTip({ dir, manifest }: Mirror): Tip | undefined {
  const value = readIntactJson(join(dir, TIP_FILE));
  if (!isRecord(value) || value.project !== projectOf(manifest)) return undefined;
  const { head, isPublic, pending } = value;
  if (typeof head !== "string" || typeof isPublic !== "boolean" || !Array.isArray(pending)) return undefined;
  return {
    head,
    isPublic,
    pending: pending.map(String),
    uncheckedSince: textField(value, "uncheckedSince") ?? undefined,
    holdsEverything: value.holdsEverything === true,
    rule: textField(value, "rule") ?? undefined,
    omissions: loose.record(value.omissions) as Tip["omissions"],
  };
}

export function saveTip(store: Store, manifest: Manifest, tip: Tip): Promise<void> {
  return store.put(TIP_FILE, { ...tip, project: projectOf(manifest) });
}

/** The commit in the branch's own file. After `git gc` there is no such file, and git must be asked. */
export function readLooseHead(gitDir: string): string | undefined {
  const read = (name: string): string | undefined => readBytes(join(gitDir, name))?.toString().trim();
  const ref = read("HEAD")?.replace("ref: ", "");
  return ref && read(ref);
}
