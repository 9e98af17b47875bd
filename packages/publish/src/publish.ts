import {
  forProvider,
  lockMirror,
  readManifest,
  type ForgeProvider,
  type Manifest,
  type Store,
} from "@x/mirror";
import { commitMirror, UNCHANGED, type Snapshot } from "./commit.js";
import { checkBranch, destinationOf } from "./destination.js";
import { PublishError } from "./errors.js";
import { findTip, type Subject } from "./history.js";
import { fillOutbox } from "./outbox.js";
import { DOUBT_ABOUT_HISTORY, doubtAboutMirror, notPublic } from "./privacy.js";
import { pushNow, type Deliver } from "./push.js";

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

function notComplete({ state, failure }: Manifest): PublishError {
  const why = state === "failed" ? "its last sync failed" : "its last sync has not finished";
  return new PublishError(
    state === "failed" ? "ERR_MIRROR_FAILED" : "ERR_INCOMPLETE",
    `The mirror was not committed, because ${why}.${failure ? ` ${failure}` : ""}`,
    { hint: "Sync until it is complete, then publish again." },
  );
}

function leftOut([first, ...others]: string[]): Warning {
  const more = others.length > 0 ? ` and ${others.length} more` : "";
  return {
    code: "ERR_MIRROR_DAMAGED",
    message: `Left out of the history, as missing, damaged or a link: ${String(first)}${more}.`,
    hint: "The history keeps any earlier version, which you can copy back.",
  };
}

/** Publishes a mirror whose lock the caller holds. */
export async function publishLocked(store: Store, options: PublishOptions): Promise<PublishReport> {
  const { forges, deliver = pushNow(options.signal) } = options;
  const destination = destinationOf(options);
  const manifest = readManifest(store.dir);
  const forge = forProvider(
    forges.map((each) => ({ ...each, provider: each.name })),
    manifest,
  );
  const { layout } = forge.normaliser;
  const doubt = doubtAboutMirror(store.dir, manifest, forge);
  const branch = checkBranch(options.branch);
  const subject: Subject = { store, layout, manifest, branch, isPublic: !doubt, signal: options.signal };

  // Earlier commits were complete snapshots, so they are pushed whatever state the mirror is in now.
  const complete = manifest.state === "complete";
  const { snapshot, tip } = complete
    ? await commitMirror(subject)
    : { snapshot: UNCHANGED, tip: await findTip(subject) };
  const { skipped, ...made } = snapshot;
  if (skipped.length > 0) options.onWarning?.(leftOut(skipped));
  if (complete) options.onSnapshot?.(snapshot);

  let pushed = false;
  if (tip && destination) {
    if (options.allowPrivate !== true && (doubt || !tip.isPublic))
      throw notPublic(doubt ?? DOUBT_ABOUT_HISTORY);
    pushed = await deliver(await fillOutbox(store, destination, tip.head), destination);
  }
  if (!complete || !tip) throw notComplete(manifest);
  return { ...made, head: tip.head, remote: destination?.shown ?? null, branch, pushed };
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
