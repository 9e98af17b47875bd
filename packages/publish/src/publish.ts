import { join } from "node:path";
import { isCaughtUp, lockMirror, type ForgeProvider, type Store } from "@x/mirror";
import { commitMirror, UNCHANGED, type Snapshot } from "./commit.js";
import { checkBranch, destinationOf, type Destination } from "./destination.js";
import { historyError, notComplete, PublishError } from "./errors.js";
import { History } from "./history.js";
import { describeMirror, type Mirror } from "./mirror.js";
import { fillOutbox } from "./outbox.js";
import { planCommit } from "./plan.js";
import { awaitsCheck, nextPushRecord, notChecked, pushRefusal, type PrivacyOptions } from "./privacy.js";
import { pushNow, type Deliver } from "./push.js";
import { HISTORY, saveTip, type Tip } from "./tip.js";
import { currentVisibility, readPushRecord, savePushRecord, type PushRecord } from "./visibility.js";

interface Warning {
  code: string;
  message: string;
  hint: string;
}

export interface PublishOptions extends PrivacyOptions {
  /** The forges that the mirror may be of. */
  forges: readonly ForgeProvider[];
  /** Without one, the history stays on this machine. */
  remote?: string;
  /** Default: `main`. */
  branch?: string;
  /** Commit the saved attachments too. */
  attachments?: boolean;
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

function firstAndCount([first, ...others]: string[]): string {
  return `${String(first)}${others.length > 0 ? ` and ${others.length} more` : ""}`;
}

function warningsOf({ skipped }: Snapshot, { manifest: { owed = [] } }: Mirror): Warning[] {
  const damaged = {
    code: "ERR_MIRROR_DAMAGED",
    message: `Left out of the history, as missing, damaged or a link: ${firstAndCount(skipped)}.`,
    hint: "The history keeps any earlier version, which you can copy back.",
  };
  const unfetched = {
    code: "ERR_ITEMS_FAILED",
    message: `The history is up to date, except for what the last sync could not fetch: ${firstAndCount(owed)}.`,
    hint: 'Each sync asks for it again, and "forge-sync status" says why it failed.',
  };
  return [...(skipped.length > 0 ? [damaged] : []), ...(owed.length > 0 ? [unfetched] : [])];
}

interface Update {
  /** Undefined if the mirror is in no state to be committed. */
  snapshot?: Snapshot;
  /** The history's newest commit before and after. */
  parent: Tip | undefined;
  tip: Tip | undefined;
  record: PushRecord | undefined;
}

/** Commits what has changed. If the last sync did not catch up, it only finds the newest commit. */
async function updateHistory(store: Store, mirror: Mirror, options: PublishOptions): Promise<Update> {
  const { branch, signal } = options;
  const history = new History(mirror, { mode: store.modes.file, branch: checkBranch(branch), signal });
  const canCommit = isCaughtUp(mirror.manifest);
  try {
    const parent = canCommit || history.exists ? await history.tip() : undefined;
    // This is saved before the commit, so that no kill leaves private data in a history that may be pushed.
    const record = nextPushRecord(
      await readPushRecord(mirror, history, parent),
      currentVisibility(mirror),
      options,
    );
    await savePushRecord(store, record);
    const plan = canCommit ? planCommit(mirror, parent, store.changedPaths(), options) : undefined;
    if (!plan) return { snapshot: canCommit ? UNCHANGED : undefined, parent, tip: parent, record };
    const made = await commitMirror(await history.open(), mirror, plan, { lock: store.lock, signal });
    // In this order, a crash between the two only has the next publish look at more than it needs to.
    await saveTip(store, mirror.manifest, made.tip);
    await store.forgetChanges();
    return { ...made, parent, record };
  } catch (error) {
    throw historyError(join(store.dir, HISTORY), error);
  } finally {
    await history.close();
  }
}

/** Pushes as much of the history as may leave the machine. Resolves to whether it has all arrived. */
async function pushHistory(
  store: Store,
  mirror: Mirror,
  { parent, tip, record }: Update,
  destination: Destination,
  options: PublishOptions,
): Promise<boolean> {
  if (!tip) return false;
  const { deliver = pushNow(options.signal) } = options;
  const refusal = pushRefusal(mirror, tip, record, options);
  if (refusal) throw refusal;
  const visibility = currentVisibility(mirror);
  if (visibility) await savePushRecord(store, { visibility, stopped: false });
  // During a long backfill every sync ends early, so the pushes then follow one commit behind.
  const cleared = [tip, parent].find((each) => each && !awaitsCheck(mirror, each, record, options));
  const pushed = cleared && (await deliver(await fillOutbox(store, destination, cleared.head), destination));
  if (cleared !== tip) throw notChecked(mirror);
  return pushed ?? false;
}

/** Throws for options that cannot be used. Gives the remote's branch, if they name one. */
export function checkOptions(options: Omit<PublishOptions, "forges">): Destination | undefined {
  if (options.nowPrivate === true && options.allowPrivate !== true) {
    throw new PublishError("ERR_BAD_ARGUMENT", "--now-private goes only with --allow-private.", {
      hint: "Give both, if everyone who can read the remote may see private data.",
    });
  }
  return destinationOf(options);
}

/** Publishes a mirror whose lock the caller holds. */
export async function publishLocked(store: Store, options: PublishOptions): Promise<PublishReport> {
  const destination = checkOptions(options);
  const mirror = describeMirror(store.dir, options.forges);

  const update = await updateHistory(store, mirror, options);
  const { snapshot, tip } = update;
  if (snapshot) {
    for (const warning of warningsOf(snapshot, mirror)) options.onWarning?.(warning);
    options.onSnapshot?.(snapshot);
  }
  // Earlier commits were whole snapshots, so they are pushed whatever state the mirror is in now.
  const pushed = destination ? await pushHistory(store, mirror, update, destination, options) : false;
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

/** Commits a mirror to its git history and, given a remote, pushes that. */
export async function publishMirror(dir: string, options: PublishOptions): Promise<PublishReport> {
  checkOptions(options);
  const store = await lockMirror(dir, options);
  try {
    return await publishLocked(store, options);
  } finally {
    await store.close();
  }
}
