// Carries out a plan: compares the mirror with the last commit, and makes the next.
import {
  ATTACHMENTS_DIRECTORY,
  bundlePath,
  INDEX_FILE,
  listBundles,
  parseBundlePath,
  readForgotten,
  readIndex,
  sumLeftOut,
  unlessDamaged,
  type LeftOut,
} from "@x/format";
import type { Store } from "@x/mirror";
import { TransactionError, type Repository, type Transaction } from "@x/push-daemon";
import { readBundle } from "./bundle.js";
import { damaged } from "./errors.js";
import { stageAttachments, stageWeeklyFile, type StagedExtra } from "./extras.js";
import { commitMessage, summarise, type Changes } from "./message.js";
import type { Mirror } from "./mirror.js";
import type { CommitPlan } from "./plan.js";
import { bundlesThatMayName } from "./references.js";
import { removeBundle, stageBundle } from "./stage-bundle.js";
import { EVERYTHING_TRAILER, PUBLIC_TRAILER, type Omission, type Tip } from "./tip.js";
import { stageTopLevel } from "./top-level.js";

const AUTHOR = { name: "forge-sync", email: "forge-sync@localhost" };

/** What committing a mirror came to. */
export interface Snapshot {
  /** The new commit, or null if nothing had changed. */
  commit: string | null;
  /** The new commit's subject. */
  summary: string | null;
  itemsChanged: number;
  /** Damaged files that were left out. Those of closed items may be beyond repair, so they stop nothing. */
  skipped: string[];
  /** All that the newest commit lacks because it may not leave the machine, whichever run left it out. */
  leftOut: LeftOut;
  /** The bundles and lists from which this commit took something that earlier commits still hold. */
  stillInHistory: string[];
}

export function unchanged(tip: Tip | undefined): Snapshot {
  const leftOut = sumLeftOut(Object.values(tip?.omissions ?? {}).map(({ counts }) => counts));
  return { commit: null, summary: null, itemsChanged: 0, skipped: [], leftOut, stillInHistory: [] };
}

interface Staged extends Changes, Pick<Snapshot, "skipped" | "stillInHistory">, Pick<Tip, "omissions"> {
  /** The bundles in which only the marker differs. */
  markerOnly: string[];
}

/** Thrown to leave a transaction without a commit. */
class NothingToCommit extends Error {
  readonly result: { snapshot: Snapshot; tip: Tip };

  constructor(result: NothingToCommit["result"]) {
    super();
    this.result = result;
  }
}

function openBundles({ dir, layout }: Mirror): Set<string> {
  const rows = unlessDamaged(() => readIndex(dir));
  if (!rows) throw damaged(INDEX_FILE);
  const paths = layout.kinds.flatMap((kind) =>
    rows.filter((row) => row.kind === kind.name).map(({ number }) => bundlePath({ kind, number })),
  );
  return new Set(paths);
}

function noteOmission({ omissions }: Staged, path: string, omission: Omission | undefined): void {
  if (omission) omissions[path] = omission;
  else Reflect.deleteProperty(omissions, path);
}

async function stageBundles(
  tx: Transaction,
  store: Store,
  mirror: Mirror,
  plan: CommitPlan,
  staged: Staged,
): Promise<void> {
  const { dir, layout, manifest } = mirror;
  const forgotten = new Set(readForgotten(dir).filter((path) => !store.has(path)));
  // The index is large, so it is read only when it is needed.
  let open: Set<string> | undefined;
  const paths =
    plan.bundles ??
    new Set([...listBundles(dir, layout).map(bundlePath), ...(open = openBundles(mirror)), ...forgotten]);
  for (const path of paths) {
    const key = parseBundlePath(layout, path);
    if (!key) continue;
    if (forgotten.has(path)) {
      noteOmission(staged, path, undefined);
      if (await removeBundle(tx, key)) {
        staged.items.push({ ...key, verb: "removed" });
        staged.stillInHistory.push(path);
      }
      continue;
    }
    const bundle = readBundle(mirror, key);
    const [faulty] = bundle.faulty;
    // The sync has already named an item that it could not fetch, and that must not hold back the others.
    const isOwed = manifest.owed?.includes(path) ?? false;
    if (faulty !== undefined && !isOwed && (open ??= openBundles(mirror)).has(path)) throw damaged(faulty);
    if (!bundle.isFinished) continue;
    staged.skipped.push(...bundle.faulty);
    if (!bundle.files.has(key.kind.files[0])) {
      // Without its own file, nothing tells whether the item is confidential.
      noteOmission(staged, path, { counts: {}, state: "frozen" });
      continue;
    }
    const { verb, omission, isStillInHistory } = await stageBundle(tx, mirror, plan, bundle);
    noteOmission(staged, path, omission);
    if (isStillInHistory) staged.stillInHistory.push(path);
    if (verb === "marker only") staged.markerOnly.push(path);
    else if (verb !== "unchanged") staged.items.push({ ...key, verb });
  }
}

async function stageExtras(
  tx: Transaction,
  store: Store,
  mirror: Mirror,
  plan: CommitPlan,
  staged: Staged,
): Promise<void> {
  function note(name: string, { changed, faulty }: StagedExtra): void {
    if (changed && plan.parent) staged.extras.push(name);
    staged.skipped = staged.skipped.concat(faulty);
  }
  for (const name of plan.weeklyFiles) {
    const extra = await stageWeeklyFile(tx, mirror, plan, name);
    note(name, extra);
    if (extra.isStillInHistory) staged.stillInHistory.push(name);
    if (extra.faulty.length === 0) noteOmission(staged, name, extra.omission);
  }
  // Which attachments may go depends on which texts do, so a change to any item can change that.
  const hidesTexts = [staged, plan.parent].some((each) =>
    Object.values(each?.omissions ?? {}).some(({ state }) => state),
  );
  if (hidesTexts || (plan.attachments && plan.attachmentsMayDiffer))
    note(ATTACHMENTS_DIRECTORY, await stageAttachments(tx, store, mirror, plan, staged.omissions));
}

/** Resolves to what was committed, and to the tip that the next publish starts from. */
export async function commitMirror(
  repo: Repository,
  store: Store,
  mirror: Mirror,
  plan: CommitPlan,
  signal: AbortSignal | undefined,
): Promise<{ snapshot: Snapshot; tip: Tip }> {
  const { parent, isPublic, everything, ruleDigest: rule } = plan;
  const options = {
    message: (staged: Staged) => commitMessage(staged, mirror.layout),
    author: AUTHOR,
    trailers: {
      [PUBLIC_TRAILER]: isPublic ? "yes" : "no",
      ...(everything && { [EVERYTHING_TRAILER]: "yes" }),
    },
    signal,
  };
  // Attachments that may differ wait until they are asked for.
  const waiting = plan.attachmentsMayDiffer && !plan.attachments ? [ATTACHMENTS_DIRECTORY] : [];

  async function stage(tx: Transaction): Promise<Staged> {
    if (tx.parent !== (parent?.head ?? null))
      throw new TransactionError("parent_moved", "Its branch was moved.");
    const omissions = plan.bundles ? { ...parent?.omissions } : {};
    const staged: Staged = {
      items: [],
      extras: [],
      markerOnly: [],
      skipped: [],
      stillInHistory: [],
      omissions,
    };
    await stageBundles(tx, store, mirror, plan, staged);
    const others = bundlesThatMayName(mirror, plan, staged);
    if (others.length > 0) await stageBundles(tx, store, mirror, { ...plan, bundles: others }, staged);
    await stageExtras(tx, store, mirror, plan, staged);
    if (parent && staged.items.length + staged.extras.length === 0) {
      const tip = {
        ...parent,
        rule,
        omissions,
        pending: [...staged.markerOnly, ...plan.topLevel, ...waiting],
      };
      throw new NothingToCommit({ snapshot: { ...unchanged(tip), skipped: staged.skipped }, tip });
    }
    await stageTopLevel(tx, mirror, plan, omissions);
    store.lock.assertHeld();
    return staged;
  }

  try {
    const { value, commitHash } = await repo.transact(options, stage);
    // Whatever got this far has changed a file, so there is a commit.
    const head = commitHash as string;
    const { items, skipped, stillInHistory, omissions } = value;
    const { uncheckedSince } = mirror.exposure;
    const tip = {
      head,
      isPublic,
      holdsEverything: everything,
      rule,
      omissions,
      pending: waiting,
      uncheckedSince,
    };
    const summary = summarise(value, mirror.layout);
    return {
      snapshot: {
        ...unchanged(tip),
        commit: head,
        summary,
        itemsChanged: items.length,
        skipped,
        stillInHistory,
      },
      tip,
    };
  } catch (error) {
    if (error instanceof NothingToCommit) return error.result;
    throw error;
  }
}
