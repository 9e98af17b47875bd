import { bundlePath, codeOf, field, missingFiles, type Kind, type SyncMeta, type Watch } from "@x/format";
import type { Listed, Patch, Stored } from "../forge.js";
import { endsRun, settlePart } from "../parts.js";
import { mayConcernProject, requiredFailures, sortParts, type SortedParts } from "../plan/gaps.js";
import { goneMarker, holdsOtherItem } from "../plan/gone.js";
import { isBehind, jobFor, predates, type Job } from "../plan/job.js";
import type { Recheck } from "../plan/rechecks.js";
import { expiryOf, watchIfApproved } from "../plan/watches.js";
import { DAILY_MS, isoTime } from "../time.js";
import { openBundle, readItem, saveBundle } from "./bundles.js";
import type { Context } from "./context.js";
import { doubtDeletion } from "./doubted-deletions.js";
import { Rollback } from "./rollback.js";

/** Brings one item at a time up to date, and keeps count of how that went. All sets are of `bundlePath`s. */
export class ItemFetcher {
  /** Fetched, or found gone. */
  readonly settled = new Set<string>();
  readonly failures = new Map<string, string>();
  /** Those that the forge no longer has. */
  readonly gone = new Set<string>();
  /** The kinds that the project has turned off. */
  readonly disabled: Kind[] = [];
  readonly rollback: Rollback;
  /** Those whose content changed, over all attempts. */
  readonly changed: Set<string>;
  readonly #context: Context;
  readonly #approvalWords: readonly string[];

  constructor(context: Context, changed: Set<string>, approvalWords: readonly string[]) {
    this.#context = context;
    this.changed = changed;
    this.#approvalWords = approvalWords;
    this.rollback = new Rollback(context, changed);
  }

  get #now(): number {
    return this.#context.connection.usage().now;
  }

  async fetch(job: Job): Promise<void> {
    const { identity, store, open, due } = this.#context;
    await identity.verify();
    const stored = openBundle(store.dir, job);
    const item =
      job.listed && !predates(job.listed, stored.meta) ? job.listed : await this.#locateOrMarkGap(stored);
    if (
      item &&
      item !== job.listed &&
      job.fetch === "if-behind" &&
      !isBehind(item, { ...stored, missing: missingFiles(store.dir, job) })
    ) {
      open.apply({ type: "put", item, details: "current" });
      due.remove("unsettled", bundlePath(job));
      return;
    }
    const isRetryDue =
      due.find("gap", bundlePath(job)) !== undefined && !due.isWaiting("gap", bundlePath(job));
    const withGaps = job.fetch === "with-gaps" || due.passLog.exists || isRetryDue;
    if (item) await this.#fetchBundle(item, stored, withGaps);
    this.settled.add(bundlePath(job));
    await due.passLog.add(bundlePath(job));
  }

  /** The forge's pulse shows no change, which stands in for the weekly fetch and for the daily poll. */
  async noteUnchanged(jobs: readonly Job[]): Promise<void> {
    const { due } = this.#context;
    const paths = jobs.map(bundlePath);
    for (const path of paths) if (due.find("approved", path)) due.note("approved", path, DAILY_MS);
    await due.passLog.add(...paths);
  }

  /** Looks for changes that moved no `updated_at`, in a bundle that is otherwise current. */
  async recheck({ hints, poll, look, ...key }: Recheck): Promise<void> {
    const { connection, store, open, due } = this.#context;
    const stored = openBundle(store.dir, key);
    if (!stored.meta || stored.meta.gone) {
      due.noteItem(key, {}, false);
      return;
    }
    const answer = await connection
      .recheck(stored, hints, poll, look)
      .then(async (patch) => (typeof patch === "object" ? this.#accept(stored, patch) : patch))
      .catch((error: unknown) => {
        if (this.#stopsRun(error)) throw error;
        // A whole fetch finds out whether the item is gone, and otherwise marks the gap where it belongs.
        return "stale" as const;
      });
    if (!answer) return;
    // A repository that was made again under its name answers with another item, which a whole fetch tells apart.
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
    if (poll || marker.gaps) due.noteItem(key, marker, open.has(key));
  }

  async save(stored: Stored, files: Record<string, unknown>, marker: SyncMeta | undefined): Promise<void> {
    this.#context.due.expectChange();
    if (await saveBundle(this.#context, stored, files, marker)) this.changed.add(bundlePath(stored));
  }

  async #fetchBundle(item: Listed, stored: Stored, withGaps: boolean): Promise<void> {
    const { connection, forge, manifest, open, store, due } = this.#context;
    const isGone = async (errors: readonly unknown[]): Promise<boolean> => {
      const isMissing = errors.some((error) => codeOf(error) === "ERR_ITEM_MISSING");
      if (!isMissing || (await settlePart(this.#locate(stored)))) return false;
      doubtDeletion(this.#context, item, stored);
      return true;
    };
    let fetched;
    try {
      fetched = await connection.fetch(item, stored, withGaps);
    } catch (error) {
      if (await isGone([error])) return;
      throw error;
    }
    if (await isGone(requiredFailures(item.kind, fetched))) return;
    // The answers lean on what was stored, so after another item has left the directory they are asked for anew.
    if (await this.rollback.makeRoom(item, stored, fetched.files[item.kind.files[0]]))
      return this.#fetchBundle(item, openBundle(store.dir, item), withGaps);
    const parts = await this.#accept(stored, fetched, item);
    await this.rollback.keepIfReverted(item, stored, parts.files);
    const isUnsettled =
      fetched.lookAgain === true || fetched.since - Date.parse(item.updatedAt) < forge.settleMs;
    const marker: SyncMeta = {
      updated_at: item.updatedAt,
      id: item.id,
      revision: item.revision,
      unsettled: isUnsettled ? true : undefined,
      diff: fetched.diff,
      pulse: fetched.pulse,
      watch: this.#nextWatch(stored, item.open, parts),
      ...parts.marks,
    };
    await this.save(stored, parts.files, marker);
    if (stored.meta?.gone) manifest.note({ vanishedAt: null });
    due.noteItem(item, marker, item.open);
    open.apply({ type: "put", item, details: "current" });
  }

  #stopsRun(error: unknown): boolean {
    return this.#context.signal.aborted || endsRun(error);
  }

  /** Sorts a forge's answers, and makes sure that a failure is the part's own and not that of the server or the login. */
  async #accept(stored: Stored, patch: Patch, item?: Listed): Promise<SortedParts> {
    const failures = Object.values(patch.files).filter((answer) => answer instanceof Error);
    // A part that was interrupted is no gap.
    if (failures.length > 0) this.#context.signal.throwIfAborted();
    if (failures.some(mayConcernProject)) await this.#context.identity.verifyAgain();
    const parts = sortParts(stored, patch, this.#now, item);
    for (const [file, { reason, lacks_permission: isGeneral }] of Object.entries(parts.marks.gaps ?? {})) {
      if (stored.meta?.incomplete?.[file] === "unavailable") continue;
      const subject = isGeneral ? file : `${bundlePath(stored)}/${file}`;
      this.#context.emit({ type: "warning", message: `${subject} is unavailable. ${reason}` });
    }
    return parts;
  }

  #nextWatch(stored: Stored, isOpen: boolean, parts: SortedParts): Watch | undefined {
    const watch = parts.watch && this.#now < expiryOf(parts.watch, isOpen) ? parts.watch : undefined;
    if (watch ?? !(isOpen && stored.kind.isReview)) return watch;
    return watchIfApproved(readItem(this.#context.forge, stored, parts.files), this.#approvalWords);
  }

  /** Where the forge will not say what became of a stored item, that is a gap in the item's own file. */
  async #locateOrMarkGap(stored: Stored): Promise<Listed | undefined> {
    const { open, manifest, due } = this.#context;
    try {
      return await this.#locate(stored);
    } catch (error) {
      if (!stored.meta || manifest.before.owed?.includes(bundlePath(stored)) || this.#stopsRun(error))
        throw error;
      const { marks } = await this.#accept(stored, { files: { [stored.kind.files[0]]: error } });
      const marker = { ...stored.meta, incomplete: marks.incomplete, gaps: marks.gaps };
      await this.save(stored, {}, marker);
      due.noteItem(stored, marker, false);
      // An item is located because no list shows it as open. It comes back if a later try finds it so.
      open.apply({ type: "remove", item: stored });
      return undefined;
    }
  }

  /** Asks the forge for an item's row. If it has none, the item leaves the index and its files stay. */
  async #locate(stored: Stored): Promise<Listed | undefined> {
    const { connection, forge, identity, store, open } = this.#context;
    const isOff = this.disabled.includes(stored.kind);
    const found = isOff ? "disabled" : await connection.locate(stored);
    if (typeof found === "object" && found.kind === stored.kind) return found;
    // In a project that has taken the name, every item would seem deleted.
    const project = isOff ? undefined : await identity.verifyAgain();
    if (found === "disabled" || project?.disabled?.includes(stored.kind)) {
      if (!isOff) this.disabled.push(stored.kind);
    } else if (store.has(bundlePath(stored))) {
      // The number may now be that of another kind of item, which is either this one converted or a new one.
      const isReplaced =
        typeof found === "object" && holdsOtherItem(forge.normaliser, stored, found, undefined);
      const reason = typeof found === "object" ? "transferred" : found;
      if (isReplaced) await this.rollback.setAside(stored, found);
      else
        await this.save(
          stored,
          {},
          goneMarker({ ...stored, missing: missingFiles(store.dir, stored) }, reason, isoTime(this.#now)),
        );
    }
    this.#context.due.noteItem(stored, {}, false);
    open.apply({ type: "remove", item: stored });
    this.gone.add(bundlePath(stored));
    return undefined;
  }
}
