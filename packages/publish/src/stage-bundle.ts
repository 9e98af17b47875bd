// Puts one item into a commit, as far as the rule lets it leave the machine.
import { existsSync } from "node:fs";
import { dirname, join } from "node:path";
import {
  bundlePath,
  countLeftOut,
  earlierPath,
  isRecord,
  META_FILE,
  readBytes,
  screenFile,
  screenItem,
  serialise,
  unlessDamaged,
  unlessEmpty,
  type ItemKey,
  type ReadFile,
  type Rule,
  type ScreenedItem,
  type SyncMeta,
} from "@x/format";
import type { Transaction } from "@x/push-daemon";
import { isRealDirectory, markerOf, parseIfIntact, type Bundle } from "./bundle.js";
import type { ItemChange } from "./message.js";
import type { Mirror } from "./mirror.js";
import type { CommitPlan } from "./plan.js";
import { notingUnnamed } from "./references.js";
import type { Omission } from "./tip.js";

export interface StagedBundle {
  /** What happened to the item since the last commit. A change to the marker alone is no news. */
  verb: ItemChange["verb"] | "marker only" | "unchanged";
  omission?: Omission | undefined;
  /** The last commit held something of it that may no longer leave the machine. */
  isStillInHistory?: boolean;
}

function stateOf(item: unknown): "merged" | "closed" | "reopened" {
  if (!isRecord(item)) return "reopened";
  if (item.state === "merged" || typeof item.merged_at === "string") return "merged";
  return item.state === "closed" || item.closed === true ? "closed" : "reopened";
}

async function readCommitted(tx: Transaction, key: ItemKey, file: string): Promise<unknown> {
  return parseIfIntact(await tx.readFile(`${bundlePath(key)}/${file}`));
}

/** Resolves to whether the tree had the item. */
export async function removeBundle(tx: Transaction, key: ItemKey): Promise<boolean> {
  await tx.deleteFile(earlierPath(key));
  return tx.deleteDirectory(bundlePath(key));
}

/** Takes a bundle's old directory out of the commit, once the bundle is kept under another number and nothing has taken its place. */
async function stageMove(tx: Transaction, { dir }: Mirror, { key, files }: Bundle): Promise<void> {
  const { former_number: number } = markerOf(files.get(META_FILE)?.value);
  const former = number !== undefined && { ...key, number };
  if (former && !existsSync(join(dir, bundlePath(former)))) await removeBundle(tx, former);
}

/** Resolves to whether they have changed. A damaged file leaves the committed one as it is. */
async function stageEarlierTexts(tx: Transaction, { dir }: Mirror, key: ItemKey): Promise<boolean> {
  const path = earlierPath(key);
  if (!existsSync(join(dir, path))) return tx.deleteFile(path);
  const bytes = isRealDirectory(dir, dirname(path))
    ? unlessDamaged(() => readBytes(join(dir, path)))
    : undefined;
  return bytes !== undefined && Array.isArray(parseIfIntact(bytes)) && tx.writeFile(path, bytes);
}

function omissionOf(screened: ScreenedItem, unnamed: string[] | undefined): Omission | undefined {
  const counts = countLeftOut(screened);
  if (screened.leftOut.some(({ privacy, keep }) => privacy === "restricted" && !keep))
    return { counts, state: "cut", unnamed };
  return Object.keys(counts).length > 0 ? { counts, unnamed } : undefined;
}

async function withhold(tx: Transaction, key: ItemKey, screened: ScreenedItem): Promise<StagedBundle> {
  const wasCommitted = await removeBundle(tx, key);
  return {
    verb: wasCommitted ? "removed" : "unchanged",
    omission: { counts: countLeftOut(screened), state: "withheld" },
    isStillInHistory: wasCommitted,
  };
}

/** An item that the forge has taken back stays as it was last committed. What it gained since then is not given out. */
async function stageGone(
  tx: Transaction,
  rule: Rule,
  key: ItemKey,
  marker: Partial<SyncMeta>,
  local: ScreenedItem,
): Promise<StagedBundle> {
  const path = bundlePath(key);
  const committed = new Map<string, unknown>();
  for (const { name } of await tx.list(path)) committed.set(name, await readCommitted(tx, key, name));
  if (committed.size === 0)
    return { verb: "unchanged", omission: { counts: countLeftOut(local), state: "frozen" } };
  // It may have been committed under an earlier rule.
  const screened = screenItem(rule, key.kind, (file) => committed.get(file));
  if (screened.withheld) return withhold(tx, key, screened);
  for (const [file, value] of screened.changed) await tx.writeFile(`${path}/${file}`, serialise(value));
  const oldMarker = markerOf(committed.get(META_FILE) ?? marker);
  const isMarked = await tx.writeFile(
    `${path}/${META_FILE}`,
    serialise({ ...oldMarker, watch: undefined, gone: marker.gone }),
  );
  const isCut = screened.changed.size > 0;
  const isNewlyGone = isMarked && !markerOf(committed.get(META_FILE)).gone;
  return {
    verb:
      isNewlyGone && marker.gone
        ? marker.gone.reason
        : isCut
          ? "updated"
          : isMarked
            ? "marker only"
            : "unchanged",
    omission: { counts: {}, state: "frozen" },
    isStillInHistory: screened.leftOut.some(({ noun }) => noun),
  };
}

async function wasGivenOut(
  tx: Transaction,
  rule: Rule,
  key: ItemKey,
  { changed }: ScreenedItem,
  read: ReadFile,
): Promise<boolean> {
  for (const file of changed.keys()) {
    const { leftOut } = screenFile(rule, file, await readCommitted(tx, key, file), read);
    if (leftOut.some(({ noun }) => noun)) return true;
  }
  return false;
}

export async function stageBundle(
  tx: Transaction,
  mirror: Mirror,
  plan: CommitPlan,
  bundle: Bundle,
): Promise<StagedBundle> {
  const { key, files, absent } = bundle;
  const [path, [main]] = [bundlePath(key), key.kind.files];
  const read: ReadFile = (file) => files.get(file)?.value;
  const marker = markerOf(read(META_FILE));
  const { gone } = marker;
  await stageMove(tx, mirror, bundle);
  const { rule, unnamed } = notingUnnamed(plan.rule);
  const screened = screenItem(rule, key.kind, read, gone);
  if (screened.withheld === "restricted") return withhold(tx, key, screened);
  if (screened.withheld) return stageGone(tx, plan.rule, key, marker, screened);

  const oldItem = await readCommitted(tx, key, main);
  const isNewlyGone = gone && !markerOf(await readCommitted(tx, key, META_FILE)).gone;
  const isStillInHistory = oldItem !== undefined && (await wasGivenOut(tx, plan.rule, key, screened, read));
  const written: string[] = [];
  for (const [name, { bytes }] of files) {
    const content = screened.changed.has(name) ? serialise(screened.changed.get(name)) : bytes;
    if (await tx.writeFile(`${path}/${name}`, content)) written.push(name);
  }
  for (const name of absent) if (await tx.deleteFile(`${path}/${name}`)) written.push(name);
  if (plan.everything && (await stageEarlierTexts(tx, mirror, key))) written.push(earlierPath(key));

  function verbOf(): StagedBundle["verb"] {
    if (written.length === 0) return "unchanged";
    if (gone?.reason === "lost" && (oldItem === undefined || isNewlyGone)) return "lost";
    if (oldItem === undefined) return "added";
    if (isNewlyGone) return gone.reason;
    if (written.every((name) => name === META_FILE)) return "marker only";
    const state = stateOf(read(main));
    return state === stateOf(oldItem) ? "updated" : state;
  }
  return { verb: verbOf(), omission: omissionOf(screened, unlessEmpty([...unnamed])), isStillInHistory };
}
