import { codeOf, MirrorError } from "../errors.js";
import { field } from "../fields.js";
import type { Listed, Patch, Stored } from "../forge.js";
import { missingFiles, readMeta, type GoneReason, type SyncMeta, type Watch } from "../format/bundle.js";
import { bundlePath, META_FILE, STATE_DIRECTORY, type Kind } from "../format/layout.js";
import { isTransient } from "../parts.js";
import { isRetryDue, sortParts, type SortedParts } from "../plan/gaps.js";
import { isBehind, jobFor, predates, type Job } from "../plan/job.js";
import { unlessExpired, watchIfApproved, type Recheck } from "../plan/watches.js";
import { PathLog } from "../store/path-log.js";
import { isoTime } from "../time.js";
import { openBundle, readItem, saveBundle } from "./bundles.js";
import type { Context } from "./context.js";
import { WatchList } from "./watch-list.js";

export const PASS_LOG = `${STATE_DIRECTORY}/reconciled`;

/** Brings one item at a time up to date, and keeps count of how that went. All sets are of `bundlePath`s. */
export class ItemFetcher {
  /** Fetched, or found gone. */
  readonly settled = new Set<string>();
  readonly failures = new Map<string, string>();
  /** Those that the forge no longer has. */
  readonly gone = new Set<string>();
  /** The kinds that the project has turned off. */
  readonly disabled: Kind[] = [];
  readonly watches: WatchList;
  /** While a weekly pass is under way, the bundles that it has been through. */
  readonly passLog: PathLog;
  /** Those whose content changed, over all attempts. */
  readonly changed: Set<string>;
  readonly #context: Context;
  readonly #approvalWords: readonly string[];

  constructor(context: Context, changed: Set<string>, approvalWords: readonly string[]) {
    this.#context = context;
    this.changed = changed;
    this.#approvalWords = approvalWords;
    this.watches = new WatchList(context.store);
    this.passLog = new PathLog(context.store.dir, PASS_LOG);
  }

  get #now(): number {
    return this.#context.connection.usage().now;
  }

  async fetch(job: Job): Promise<void> {
    const { identity, store, open } = this.#context;
    await identity.verify();
    const stored = openBundle(store.dir, job);
    const item = job.listed && !predates(job.listed, stored.meta) ? job.listed : await this.#locate(stored);
    if (
      item &&
      item !== job.listed &&
      job.fetch === "if-behind" &&
      !isBehind(item, { ...stored, missing: missingFiles(store.dir, job) })
    ) {
      open.apply({ type: "put", item, details: "current" });
      return;
    }
    const withGaps = job.fetch === "with-gaps" || this.passLog.exists || isRetryDue(stored.meta, this.#now);
    if (item) await this.#fetchBundle(item, stored, withGaps);
    this.settled.add(bundlePath(job));
    await this.passLog.add(bundlePath(job));
  }

  /** The forge's pulse shows no change, which stands in for the weekly fetch and for the daily poll. */
  async noteUnchanged(key: Job): Promise<void> {
    const meta = key.kind.isReview ? readMeta(this.#context.store.dir, key) : undefined;
    if (meta?.watch?.reason === "approved") this.watches.note(key, meta, this.#now);
    await this.passLog.add(bundlePath(key));
  }

  /** Looks for changes that moved no `updated_at`, in a bundle that is otherwise current. */
  async recheck({ hints, poll, ...key }: Recheck): Promise<void> {
    const { connection, store, open } = this.#context;
    const stored = openBundle(store.dir, key);
    if (!stored.meta || stored.meta.gone) return;
    const answer = await connection
      .recheck(stored, hints, poll)
      .then(async (patch) => (typeof patch === "object" ? this.#accept(stored, patch) : patch))
      .catch((error: unknown) => {
        if (codeOf(error) === "ERR_ITEM_MISSING") return "stale" as const;
        throw error;
      });
    if (!answer) return;
    // A repository that was made again under its name answers with another item, which a whole fetch refuses.
    const [main] = key.kind.files;
    if (
      answer === "stale" ||
      (main in answer.files && field(answer.files[main], "id") !== field(stored.read(main), "id"))
    ) {
      return this.fetch(jobFor(key, open.listed(key), "always"));
    }
    const watch = poll ? this.#nextWatch(stored, open.has(key), answer) : stored.meta.watch;
    // Only a whole fetch gives a bundle the files that were added after it was written.
    const marker = { ...stored.meta, watch, ...answer.marks, files: stored.meta.files && answer.marks.files };
    await this.save(stored, answer.files, marker);
    if (poll || marker.gaps) this.watches.note(key, marker, this.#now);
  }

  async save(stored: Stored, files: Record<string, unknown>, marker: SyncMeta | undefined): Promise<void> {
    if (await saveBundle(this.#context, stored, files, marker)) this.changed.add(bundlePath(stored));
  }

  async #fetchBundle(item: Listed, stored: Stored, withGaps: boolean): Promise<void> {
    const { connection, forge, manifest, open } = this.#context;
    let fetched, parts;
    try {
      fetched = await connection.fetch(item, stored, withGaps);
      parts = await this.#accept(stored, fetched);
    } catch (error) {
      if (codeOf(error) === "ERR_ITEM_MISSING" && !(await this.#locate(stored))) return;
      throw error;
    }
    await this.#checkSameItem(item, stored, parts.files[item.kind.files[0]]);
    const marker: SyncMeta = {
      updated_at: item.updatedAt,
      id: item.id,
      revision: item.revision,
      unsettled: fetched.since - Date.parse(item.updatedAt) < forge.settleMs ? true : undefined,
      diff: fetched.diff,
      pulse: fetched.pulse,
      watch: this.#nextWatch(stored, item.open, parts),
      ...parts.marks,
    };
    await this.save(stored, parts.files, marker);
    if (stored.meta?.gone) manifest.note({ vanishedAt: null });
    this.watches.note(item, marker, this.#now);
    open.apply({ type: "put", item, details: "current" });
  }

  /** Sorts a forge's answers, and makes sure that a failure is the part's own and not an outage of the server. */
  async #accept(stored: Stored, patch: Patch): Promise<SortedParts> {
    const parts = sortParts(stored, patch, this.#now);
    // A part that was interrupted is no gap.
    if (parts.failures.size > 0) this.#context.signal.throwIfAborted();
    if ([...parts.failures.values()].some(isTransient)) await this.#context.identity.verifyAgain();
    for (const [file, { reason, lacks_permission: isGeneral }] of Object.entries(parts.marks.gaps ?? {})) {
      if (stored.meta?.incomplete?.[file] === "unavailable") continue;
      const subject = isGeneral ? file : `${bundlePath(stored)}/${file}`;
      this.#context.emit({ type: "warning", message: `${subject} is unavailable. ${reason}` });
    }
    return parts;
  }

  #nextWatch(stored: Stored, isOpen: boolean, parts: SortedParts): Watch | undefined {
    const watch = unlessExpired(parts.watch, isOpen, this.#now);
    if (watch ?? !(isOpen && stored.kind.isReview)) return watch;
    return watchIfApproved(readItem(this.#context.forge, stored, parts.files), this.#approvalWords);
  }

  /** Throws unless the stored bundle is of this item. A list row and an item's own file can have unlike ids. */
  async #checkSameItem(item: Listed, stored: Stored, main: unknown): Promise<void> {
    const storedId = stored.meta?.id ?? field(stored.read(item.kind.files[0]), "id") ?? item.id;
    if (storedId === item.id || (stored.meta?.id === undefined && storedId === field(main, "id"))) return;
    await this.#context.identity.verifyAgain();
    throw new MirrorError(
      "ERR_OTHER_ITEM",
      `The forge now has another item under this number, so the stored one was left as it is. To mirror the new one, move ${bundlePath(item)} out of the mirror.`,
    );
  }

  /** Asks the forge for an item's row. If it has none, the item leaves the index and its files stay. */
  async #locate(stored: Stored): Promise<Listed | undefined> {
    const { connection, identity, store, open } = this.#context;
    const isOff = this.disabled.includes(stored.kind);
    const found = isOff ? "disabled" : await connection.locate(stored);
    if (typeof found === "object" && found.kind === stored.kind) return found;
    // In a project that has taken the name, every item would seem deleted.
    if (!isOff) await identity.verifyAgain();
    if (found === "disabled") {
      if (!isOff) this.disabled.push(stored.kind);
    } else if (store.has(bundlePath(stored))) {
      await this.save(
        stored,
        {},
        this.#goneMarker(stored, typeof found === "object" ? "transferred" : found),
      );
    }
    this.watches.note(stored, {}, 0);
    open.apply({ type: "remove", item: stored });
    this.gone.add(bundlePath(stored));
    return undefined;
  }

  #goneMarker(stored: Stored, reason: GoneReason): SyncMeta {
    const at = isoTime(this.#now);
    if (stored.meta) return { ...stored.meta, watch: undefined, gone: stored.meta.gone ?? { reason, at } };
    // What a bundle that was never finished lacks can no longer be fetched.
    const lacking = missingFiles(this.#context.store.dir, stored).filter((file) => file !== META_FILE);
    const incomplete = Object.fromEntries(lacking.map((file) => [file, "unavailable" as const]));
    return { updated_at: at, gone: { reason, at }, incomplete };
  }
}
