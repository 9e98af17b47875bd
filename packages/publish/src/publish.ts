import { join } from "node:path";
import { lockMirror, type ForgeProvider, type Store } from "@x/mirror";
import { commitMirror, UNCHANGED, type Snapshot } from "./commit.js";
import { checkBranch, destinationOf } from "./destination.js";
import { historyError } from "./errors.js";
import { History } from "./history.js";
import { describeMirror, type Mirror } from "./mirror.js";
import { fillOutbox } from "./outbox.js";
import { notComplete, planCommit, pushRefusal } from "./plan.js";
import { pushNow, type Deliver } from "./push.js";
import { HISTORY, saveTip, type Tip } from "./tip.js";

interface Warning {
  code: string;
  message: string;
  hint: string;
}

export interface PublishOptions {
  /** The forges that the mirror may be of. */
  forges: readonly ForgeProvider[];
  /** Without one, the history stays on this machine. */
  remote?: string;
  /** Default: `main`. */
  branch?: string;
  /** Push even if the mirror is not known to be public. */
  allowPrivate?: boolean;
  /** How the commits get to the remote. Default: one push, waited for. */
  deliver?: Deliver;
  signal?: AbortSignal;
  /** Told of what went wrong without stopping anything. */
  onWarning?: (warning: Warning) => void;
  /** Called once the history is up to date, before any push. */
  onSnapshot?: (snapshot: Snapshot) => void;
}

export interface PublishReport extends Omit<Snapshot, "skipped"> {
  /** The history's newest commit. */
  head: string;
  /** Without its credentials. */
  remote: string | null;
  branch: string;
  /** Whether the remote is known to have `head`. */
  pushed: boolean;
}

function leftOut([first, ...others]: string[]): Warning {
  const more = others.length > 0 ? ` and ${others.length} more` : "";
  return {
    code: "ERR_MIRROR_DAMAGED",
    message: `Left out of the history, as missing, damaged or a link: ${String(first)}${more}.`,
    hint: "The history keeps any earlier version, which you can copy back.",
  };
}

/** Commits what has changed. If the mirror is not complete, it only finds the newest commit. */
async function updateHistory(
  store: Store,
  mirror: Mirror,
  { branch, signal }: PublishOptions,
): Promise<{ snapshot?: Snapshot; tip: Tip | undefined }> {
  const history = new History(mirror, { mode: store.modes.file, branch: checkBranch(branch), signal });
  try {
    if (mirror.manifest.state !== "complete")
      return { tip: history.exists ? await history.tip() : undefined };
    const parent = await history.tip();
    const plan = planCommit(mirror, parent, store.changedPaths());
    if (!plan) return { snapshot: UNCHANGED, tip: parent };
    const made = await commitMirror(await history.open(), mirror, plan, { lock: store.lock, signal });
    // In this order, a crash between the two only has the next publish look at more than it needs to.
    await saveTip(store, mirror.manifest, made.tip);
    await store.forgetChanges();
    return made;
  } catch (error) {
    throw historyError(join(store.dir, HISTORY), error);
  } finally {
    await history.close();
  }
}

/** Publishes a mirror whose lock the caller holds. */
export async function publishLocked(store: Store, options: PublishOptions): Promise<PublishReport> {
  const { deliver = pushNow(options.signal) } = options;
  const destination = destinationOf(options);
  const mirror = describeMirror(store.dir, options.forges);

  const { snapshot, tip } = await updateHistory(store, mirror, options);
  if (snapshot?.skipped.length) options.onWarning?.(leftOut(snapshot.skipped));
  if (snapshot) options.onSnapshot?.(snapshot);

  // Earlier commits were complete snapshots, so they are pushed whatever state the mirror is in now.
  let pushed = false;
  if (tip && destination) {
    const refusal = pushRefusal(mirror, tip, options);
    if (refusal) throw refusal;
    pushed = await deliver(await fillOutbox(store, destination, tip.head), destination);
  }
  if (!snapshot || !tip) throw notComplete(mirror.manifest);
  const { commit, summary, itemsChanged } = snapshot;
  const remote = destination?.shown ?? null;
  return {
    commit,
    summary,
    itemsChanged,
    head: tip.head,
    remote,
    branch: checkBranch(options.branch),
    pushed,
  };
}

/** Commits a complete mirror to its git history and, given a remote, pushes that. */
export async function publishMirror(dir: string, options: PublishOptions): Promise<PublishReport> {
  destinationOf(options);
  const store = await lockMirror(dir, options);
  try {
    return await publishLocked(store, options);
  } finally {
    await store.close();
  }
}
