// A server that is put back to an older dump loses items and comments, and gives their numbers to new ones. The mirror
// may then have the only copy, so it keeps each as an item of its own, which is marked as lost and not as deleted.
import { join } from "node:path";
import {
  bundlePath,
  earlierPath,
  listBundles,
  META_FILE,
  MirrorError,
  missingFiles,
  readBytes,
  readMeta,
  SET_ASIDE_STEP,
  type ItemKey,
  type SyncMeta,
} from "@x/format";
import type { Listed, Stored } from "../forge.js";
import { createdAt, goneMarker, haveCommentIdsGoneBack, holdsOtherItem } from "../plan/gone.js";
import { predates } from "../plan/job.js";
import { isName, lostTexts, textsOf } from "../store/texts.js";
import { isoTime } from "../time.js";
import { openBundle, readItem } from "./bundles.js";
import type { Context } from "./context.js";

const MOST_NAMED = 5;
/** Bounds the memory of a run in which very many texts were edited. Their words are still kept as earlier texts. */
const MOST_SUSPECTS = 200;

/** A bundle as it was before a fetch took words from it. */
interface FormerState {
  key: ItemKey;
  marker: SyncMeta;
  files: [name: string, bytes: Buffer][];
}

function timeOf(text: string | null | undefined): number {
  return Date.parse(text ?? "") || 0;
}

export class Rollback {
  readonly #context: Context;
  readonly #changed: Set<string>;
  /** What looked like edits in this attempt, and counts as lost if a sign of a rollback follows. */
  readonly #suspects: FormerState[] = [];
  /** The paths of what this attempt has found lost. */
  readonly #found = new Set<string>();
  #moving: Promise<void> = Promise.resolve();

  constructor(context: Context, changed: Set<string>) {
    this.#context = context;
    this.#changed = changed;
  }

  /** Whether there are signs of a rollback that no run has reported yet. */
  get isUnreported(): boolean {
    return this.#context.manifest.current.rollback?.unreported === true;
  }

  /** Whether a rollback was noticed in this attempt, or its weekly pass is still to be finished. */
  get #isUnderWay(): boolean {
    const { outcome, current } = this.#context.manifest;
    return (
      outcome.rollback !== undefined ||
      timeOf(current.rollback?.noticed_at) > timeOf(current.last_reconciliation_at)
    );
  }

  #sharesNumbers({ kind }: ItemKey, other: ItemKey): boolean {
    return kind === other.kind || this.#context.forge.normaliser.reviewSigil === "#";
  }

  noteReported(): void {
    const { manifest } = this.#context;
    const { rollback } = manifest.current;
    manifest.note({ rollback: rollback && { noticed_at: rollback.noticed_at } });
  }

  /** Moves away any other item that is stored under this one's number. Says whether that was in its own directory. */
  async makeRoom(item: Listed, stored: Stored, main: unknown): Promise<boolean> {
    const { forge, store } = this.#context;
    const { layout, reviewSigil } = forge.normaliser;
    const isOther = holdsOtherItem(forge.normaliser, stored, item, main);
    if (isOther) await this.setAside(stored, item);
    // Where issues and reviews share their numbers, a new one of either kind can take a lost one's.
    const sharesNumbers =
      reviewSigil === "#" && item.kind.openList !== undefined && (isOther || !stored.meta);
    for (const kind of layout.kinds.filter((each) => sharesNumbers && each !== item.kind && each.openList)) {
      const key = { kind, number: item.number };
      const rival = store.has(bundlePath(key)) && openBundle(store.dir, key);
      if (!rival || !holdsOtherItem(forge.normaliser, rival, item, undefined)) continue;
      await this.setAside(rival, item);
    }
    return isOther;
  }

  /** Keeps a copy of a bundle if `files` are of an older state of its item, which lacks some of its words. */
  async keepIfReverted(item: Listed, stored: Stored, files: Record<string, unknown>): Promise<void> {
    const { forge, store } = this.#context;
    const { meta } = stored;
    const isSameTime = timeOf(meta?.updated_at) === timeOf(item.updatedAt);
    if (!meta || meta.gone || (isSameTime && !this.#isUnderWay)) return;
    const [before, after] = [textsOf(readItem(forge, stored)), textsOf(readItem(forge, stored, files))];
    const hasGoneBack = haveCommentIdsGoneBack(before, after);
    if (!hasGoneBack && lostTexts(before, after, "").every(isName)) return;
    const state: FormerState = {
      key: { kind: stored.kind, number: stored.number },
      marker: { ...this.#marker(stored), former_number: stored.number },
      files: stored.kind.parts.flatMap(({ file }) => {
        const bytes = stored.read(file) !== undefined && readBytes(join(store.dir, bundlePath(stored), file));
        return bytes ? [[file, bytes]] : [];
      }),
    };
    const isFromBefore =
      timeOf(meta.updated_at) <= timeOf(this.#context.manifest.current.rollback?.noticed_at);
    if (hasGoneBack || predates(item, meta) || (this.#isUnderWay && isFromBefore)) {
      await this.#notice();
      await this.#keepCopy(state);
    } else if (this.#suspects.length < MOST_SUSPECTS) this.#suspects.push(state);
  }

  async #keepCopy({ key, marker, files }: FormerState): Promise<void> {
    const { store } = this.#context;
    // A run that was killed while it copied has left the marker of this very state.
    const copy = this.#freeKey(key, (other) => other?.updated_at === marker.updated_at);
    // The marker goes first, so that no sync takes a half-made copy for an item to ask the forge about.
    await store.put(`${bundlePath(copy)}/${META_FILE}`, marker);
    for (const [file, bytes] of files) await store.put(`${bundlePath(copy)}/${file}`, bytes);
    this.#note(
      copy,
      `The forge has lost some words of ${bundlePath(key)}. Its earlier copy is kept as ${bundlePath(copy)}.`,
    );
  }

  /**
   * Finds the other items that the rollback took, which would otherwise pass for deleted. They are the newest ones, so
   * it asks for each with `locate`, down to the first that is older than a loss and still there.
   */
  async findLosses(locate: (key: ItemKey) => Promise<void>): Promise<void> {
    const { store, forge, manifest } = this.#context;
    for (const state of this.#suspects.splice(0)) await this.#keepCopy(state);
    const bundles = listBundles(store.dir, forge.normaliser.layout).sort((a, b) => b.number - a.number);
    const noticedAt = timeOf(manifest.current.rollback?.noticed_at);
    const metaOf = (key: ItemKey): SyncMeta | undefined => readMeta(store.dir, key);
    const lastChange = (keys: readonly ItemKey[]): number =>
      keys.reduce((latest, key) => Math.max(latest, timeOf(metaOf(key)?.updated_at)), 0);
    const missing = bundles.filter((key) => key.number > SET_ASIDE_STEP);
    const knownLossAt = lastChange(missing);
    for (const kind of forge.normaliser.layout.kinds) {
      for (const key of bundles.filter((each) => each.kind === kind && each.number < SET_ASIDE_STEP)) {
        if (!metaOf(key)?.gone) await locate(key);
        const stored = openBundle(store.dir, key);
        if (stored.meta?.gone) missing.push(key);
        else if (timeOf(createdAt(forge.normaliser, key, stored.read(kind.files[0]))) <= knownLossAt) break;
      }
    }
    // An item that was seen to be gone before the last of the lost changes was made has really been deleted.
    const rolledBackAfter = Math.min(lastChange(missing), noticedAt);
    for (const key of missing) {
      const meta = metaOf(key);
      if (meta?.gone?.reason !== "deleted" || timeOf(meta.gone.at) < rolledBackAfter) continue;
      // Numbers are given out in order, so the number of a lost item would have been used before any higher one.
      const isPassedOver = bundles.some(
        (other) =>
          this.#sharesNumbers(other, key) &&
          other.number > key.number &&
          other.number < SET_ASIDE_STEP &&
          !metaOf(other)?.gone,
      );
      if (isPassedOver) continue;
      await store.put(`${bundlePath(key)}/${META_FILE}`, { ...meta, gone: { ...meta.gone, reason: "lost" } });
      this.#note(
        key,
        `The forge has lost ${key.kind.noun} ${key.number % SET_ASIDE_STEP}. It is kept in ${bundlePath(key)}.`,
      );
    }
  }

  /** The failure that tells of the rollback. */
  error(): MirrorError {
    const { store, forge } = this.#context;
    const lost = listBundles(store.dir, forge.normaliser.layout)
      // A run that only reports for one that was killed cannot tell these losses from those of an earlier rollback.
      .filter((key) => this.#found.size === 0 || this.#found.has(bundlePath(key)))
      .filter((key) => readMeta(store.dir, key)?.gone?.reason === "lost")
      .map((key) => ({ noun: key.kind.noun, number: key.number % SET_ASIDE_STEP }))
      .sort((a, b) => a.number - b.number)
      .map(({ noun, number }) => `${noun} ${number}`);
    const more = lost.length > MOST_NAMED ? ` and ${lost.length - MOST_NAMED} more` : "";
    return new MirrorError(
      "ERR_ROLLED_BACK",
      `The server seems to have been rolled back to an older state. It has lost all or part of ${lost.slice(0, MOST_NAMED).join(", ")}${more}.`,
      {
        hint: `The mirror has kept them, and "forge-sync list --state lost" shows them. Tell whoever runs the server, who may have a newer dump. The next sync goes on as usual.`,
      },
    );
  }

  /** Moves a bundle whose number the forge has given to `successor`. */
  setAside(stored: Stored, successor: ItemKey): Promise<void> {
    // The worker that fetches the new item and the one that misses the old one may both get here, so they take turns.
    const move = (): Promise<void> => this.#move(stored, successor);
    return (this.#moving = this.#moving.then(move, move));
  }

  async #move(stored: Stored, successor: ItemKey): Promise<void> {
    const { store, manifest, open } = this.#context;
    if (!store.has(bundlePath(stored))) return;
    const { gone } = stored.meta ?? {};
    // The numbers of a known rollback are given out again one by one, which is no news.
    const isKnown =
      gone && (gone.reason === "lost" || timeOf(gone.at) <= timeOf(manifest.current.rollback?.noticed_at));
    if (!isKnown) await this.#notice();
    // A row that leaves the index is compared with its bundle, so the bundle must still be in its place.
    if (successor.kind !== stored.kind) open.apply({ type: "remove", item: stored });
    const target = this.#freeKey(stored);
    // The marker goes first, so that after a kill the next run still knows that this bundle is in the way.
    await store.put(`${bundlePath(stored)}/${META_FILE}`, {
      ...this.#marker(stored),
      former_number: stored.number,
    });
    await store.move(earlierPath(stored), earlierPath(target));
    await store.move(bundlePath(stored), bundlePath(target));
    this.#note(
      target,
      `The forge has given the number of ${bundlePath(stored)} to a new item. The old one is kept as ${bundlePath(target)}.`,
    );
    if (gone?.reason === "lost" && !this.#found.has(bundlePath(stored)))
      this.#found.delete(bundlePath(target));
  }

  /** Records a rollback before anything is moved, unless it is the one whose weekly pass is still to be finished. */
  async #notice(): Promise<void> {
    const { manifest, identity, connection } = this.#context;
    // In a project that has taken the name, every item would seem to be another.
    await identity.verifyAgain();
    if (this.#isUnderWay) return;
    await manifest.save({ rollback: { noticed_at: isoTime(connection.usage().now), unreported: true } });
  }

  #marker(stored: Stored): SyncMeta {
    const { store, connection } = this.#context;
    return goneMarker(
      { ...stored, missing: missingFiles(store.dir, stored) },
      "lost",
      isoTime(connection.usage().now),
    );
  }

  #freeKey(
    { kind, number }: ItemKey,
    canReuse: (meta: SyncMeta | undefined) => boolean = () => false,
  ): ItemKey {
    const { store, forge } = this.#context;
    for (let free = number + SET_ASIDE_STEP; ; free += SET_ASIDE_STEP) {
      // Readers find an item by its number alone where the kinds share their numbers.
      const rivals = forge.normaliser.reviewSigil === "#" ? forge.normaliser.layout.kinds : [kind];
      const isTaken = rivals.some((each) => store.has(bundlePath({ kind: each, number: free })));
      if (!isTaken || canReuse(readMeta(store.dir, { kind, number: free }))) return { kind, number: free };
    }
  }

  #note(key: ItemKey, message: string): void {
    this.#changed.add(bundlePath(key));
    this.#found.add(bundlePath(key));
    this.#context.emit({ type: "warning", message });
  }
}
