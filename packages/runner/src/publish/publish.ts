import { githubLayout } from "@x/forge-github/read";
import { gitlabLayout } from "@x/forge-gitlab/read";
import { forProvider, lockMirror, readManifest, type Manifest, type Store } from "@x/mirror";
import type { PublishConfig } from "../config/types.js";
import { RunnerError } from "../errors.js";
import type { Failure } from "../outcome.js";
import { RunLog, type RecordOptions } from "../runs/log.js";
import { commitMirror, UNCHANGED, type Snapshot } from "./commit.js";
import { checkBranch, destinationOf } from "./destination.js";
import { findTip, type Subject } from "./history.js";
import { fillOutbox } from "./outbox.js";
import { DOUBT_ABOUT_HISTORY, doubtAboutMirror, notPublic } from "./privacy.js";
import { pushNow, type Deliver } from "./push.js";

export interface PublishOptions extends PublishConfig, RecordOptions {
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

function notComplete({ state, failure }: Manifest): RunnerError {
  const why = state === "failed" ? "its last sync failed" : "its last sync has not finished";
  return new RunnerError(
    state === "failed" ? "ERR_MIRROR_FAILED" : "ERR_INCOMPLETE",
    `The mirror was not committed, because ${why}.${failure ? ` ${failure}` : ""}`,
    { hint: "Sync until it is complete, then publish again." },
  );
}

function leftOut([first, ...others]: string[]): Failure {
  const more = others.length > 0 ? ` and ${others.length} more` : "";
  return {
    code: "ERR_MIRROR_DAMAGED",
    message: `Left out of the history, as missing, damaged or a link: ${String(first)}${more}.`,
    hint: "The history keeps any earlier version, which you can copy back.",
  };
}

async function publish(store: Store, options: PublishOptions, deliver: Deliver): Promise<PublishReport> {
  const destination = destinationOf(options);
  const manifest = readManifest(store.dir);
  const doubt = doubtAboutMirror(store.dir, manifest);
  const layout = forProvider([githubLayout, gitlabLayout], manifest);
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

/** Publishes a mirror that is locked already. */
export function recordedPublish(
  store: Store,
  log: RunLog,
  options: PublishOptions,
  deliver: Deliver,
): Promise<PublishReport> {
  const tally = { requests: 0, itemsChanged: 0 };
  function onSnapshot(snapshot: Snapshot): void {
    tally.itemsChanged = snapshot.itemsChanged;
    options.onSnapshot?.(snapshot);
  }
  return log.record({
    kind: "publish",
    work: async () => ({ ...tally, ...(await publish(store, { ...options, onSnapshot }, deliver)) }),
    soFar: () => tally,
  });
}

/** Commits a complete mirror to its git history and, given a remote, pushes that. The run is recorded. */
export async function publishMirror(dir: string, options: PublishOptions = {}): Promise<PublishReport> {
  destinationOf(options);
  const store = await lockMirror(dir, options);
  try {
    return await RunLog.use(store, options, (log) =>
      recordedPublish(store, log, options, pushNow(options.signal)),
    );
  } finally {
    await store.close();
  }
}
