import { join } from "node:path";
import { afterGiving, audienceOf, isCaughtUp, readRule, reviewClearance, type Clearance } from "@x/format";
import { lockMirror, type ForgeProvider, type Store } from "@x/mirror";
import { readClearance, saveClearance } from "./clearance.js";
import { commitMirror, unchanged, type Snapshot } from "./commit.js";
import { checkBranch, destinationOf, type Destination } from "./destination.js";
import { historyError, notComplete, PublishError } from "./errors.js";
import { History } from "./history.js";
import { describeMirror, type Mirror } from "./mirror.js";
import { fillOutbox } from "./outbox.js";
import { planCommit, type Wishes } from "./plan.js";
import { awaitsCheck, notChecked, pushRefusal, type PrivacyOptions } from "./privacy.js";
import { pushNow, type Deliver } from "./push.js";
import { HISTORY, saveTip, type Tip } from "./tip.js";
import { warningsOf, type Warning } from "./warnings.js";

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
  /** Told of what was left out, and of what went wrong without stopping anything. */
  onWarning?: (warning: Warning) => void;
  /** Called once the history is up to date, before any push. */
  onSnapshot?: (snapshot: Snapshot) => void;
}

export interface PublishReport extends Omit<Snapshot, "skipped" | "stillInHistory"> {
  /** The history's newest commit. */
  head: string;
  /** Without its credentials. */
  remote: string | null;
  branch: string;
  /** Whether the remote is known to have `head`. */
  pushed: boolean;
}

interface Update {
  /** Undefined if the mirror is in no state to be committed. */
  snapshot?: Snapshot;
  /** The history's newest commit before and after. */
  parent: Tip | undefined;
  tip: Tip | undefined;
  clearance: Clearance | undefined;
}

function wishesOf(
  { dir, manifest, layout, exposure }: Mirror,
  { parent, clearance }: Pick<Update, "parent" | "clearance">,
  options: PublishOptions,
): Wishes {
  // Such a history goes only to destinations that should lose nothing, so a run without the option takes nothing out of it.
  const everything = options.everything === true || parent?.holdsEverything === true;
  const rule = readRule(dir, manifest, layout, audienceOf(exposure, clearance, everything));
  return { rule, everything, attachments: everything || options.attachments === true };
}

/** Commits what has changed. If the last sync did not catch up, it only finds the newest commit. */
async function updateHistory(store: Store, mirror: Mirror, options: PublishOptions): Promise<Update> {
  const { branch, signal } = options;
  const history = new History(mirror, { mode: store.modes.file, branch: checkBranch(branch), signal });
  const canCommit = isCaughtUp(mirror.manifest);
  try {
    const parent = canCommit || history.exists ? await history.tip() : undefined;
    // This is saved before the commit, so that no kill leaves private data in a history that may be pushed.
    const clearance = reviewClearance(
      await readClearance(mirror, history, parent),
      mirror.exposure,
      options.nowPrivate === true,
    );
    await saveClearance(store, clearance);
    const wishes = wishesOf(mirror, { parent, clearance }, options);
    const plan = canCommit ? planCommit(mirror, parent, store.changedPaths(), wishes) : undefined;
    if (!plan) return { snapshot: canCommit ? unchanged(parent) : undefined, parent, tip: parent, clearance };
    const made = await commitMirror(await history.open(), store, mirror, plan, signal);
    // In this order, a crash between the two only has the next publish look at more than it needs to.
    await saveTip(store, mirror.manifest, made.tip);
    await store.forgetChanges();
    return { ...made, parent, clearance };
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
  { parent, tip, clearance }: Update,
  destination: Destination,
  options: PublishOptions,
): Promise<boolean> {
  if (!tip) return false;
  const { deliver = pushNow(options.signal) } = options;
  const refusal = pushRefusal(mirror, tip, clearance, options);
  if (refusal) throw refusal;
  await saveClearance(store, afterGiving(clearance, mirror.exposure));
  // During a long backfill every sync ends early, so the pushes then follow one commit behind.
  const cleared = [tip, parent].find((each) => each && !awaitsCheck(mirror, each, clearance, options));
  const pushed =
    cleared && (await deliver(await fillOutbox(store, destination, cleared.head), destination, cleared.head));
  if (cleared !== tip) throw notChecked(mirror);
  return pushed ?? false;
}

/** Throws for options that cannot be used. Gives the remote's branch, if they name one. */
export function checkOptions(options: Omit<PublishOptions, "forges">): Destination | undefined {
  if (options.nowPrivate === true && options.allowPrivate !== true && options.everything !== true) {
    throw new PublishError("ERR_BAD_ARGUMENT", "--now-private goes only with --allow-private.", {
      hint: "Give both, if everyone who can read the destination may see private data.",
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
    const everything = options.everything === true || tip?.holdsEverything === true;
    for (const warning of warningsOf(snapshot, mirror, everything)) options.onWarning?.(warning);
    options.onSnapshot?.(snapshot);
  }
  // Earlier commits were whole snapshots, so they are pushed whatever state the mirror is in now.
  const pushed = destination ? await pushHistory(store, mirror, update, destination, options) : false;
  if (!snapshot || !tip) throw notComplete(mirror.manifest);
  const { commit, summary, itemsChanged, leftOut } = snapshot;
  const remote = destination?.shown ?? null;
  return {
    commit,
    summary,
    itemsChanged,
    leftOut,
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
