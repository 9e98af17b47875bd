import { bundlePath, parseBundlePath, type Kind } from "@x/format";
import type { Hint, Listed, Listing } from "../forge.js";
import { PAGE_SIZE } from "../paging/page-size.js";
import { endsRun } from "../parts.js";
import { settleAll } from "../settle.js";
import { isoTime, WEEK_MS } from "../time.js";
import { Checkpoint } from "./checkpoint.js";
import { PackedRow } from "./packed-row.js";
import type { Context } from "./context.js";
import { noteGap } from "./top-level.js";
import { walk } from "./walk.js";

/** A listing that has pages left. */
interface Walk {
  name: string;
  since: string;
  next?: string;
}

interface Saved {
  basis: string | null;
  since: string | undefined;
  startedAt: number | undefined;
  walks: Walk[];
  /** The bundle of each saved row. */
  paths: string[];
  hints: Hint[];
  lagging?: Record<string, string>;
}

/** The rows of some listings, gathered over as many runs as it takes. */
export class Scan {
  readonly items = new Map<string, PackedRow>();
  readonly hints = new Map<number, Hint>();
  /** The listings that failed, had a blank row or were not due, and the time from which each is still to be read. */
  readonly lagging: Record<string, string> = {};
  readonly resumed: boolean;
  /** The lower bound of the first round. */
  since: string | undefined;
  /** The server's time when the latest round began. Whatever changed before it has been or will be read. */
  startedAt: number | undefined;
  /** Whether some listing took more than a page. */
  paged = false;
  readonly #context: Context;
  readonly #checkpoint: Checkpoint<Saved>;
  readonly #basis: string | null;
  readonly #list: (since: string) => Listing[];
  #walks: Walk[] = [];
  #savedSize = 0;
  #saving: Promise<void> = Promise.resolve();

  /** `basis` is the manifest's time that this scan will advance. A checkpoint that was saved for another one is ignored. */
  constructor(
    context: Context,
    name: "bootstrap" | "delta" | "reconciliation",
    basis: string | null,
    list: (since: string) => Listing[],
    /** Rows are wanted fresh, so saved ones are used only where they spare reading pages again. */
    wantsFresh = false,
  ) {
    this.#context = context;
    this.#checkpoint = new Checkpoint(context, name);
    this.#basis = basis;
    this.#list = list;
    const saved = this.#checkpoint.read((state, rows) => ({
      ...state,
      items: rows.flatMap((bytes, at) => {
        const key = parseBundlePath(context.forge.normaliser.layout, state.paths[at] ?? "");
        return key ? PackedRow.read(context.forge, key.kind, bytes) : [];
      }),
    }));
    this.resumed =
      saved?.basis === basis &&
      saved.startedAt !== undefined &&
      (!wantsFresh || saved.items.length >= PAGE_SIZE);
    if (!saved || !this.resumed) return;
    this.since = saved.since;
    this.startedAt = saved.startedAt;
    this.#walks = saved.walks;
    this.lagging = { ...saved.lagging };
    for (const item of saved.items) this.items.set(bundlePath(item), item);
    for (const hint of saved.hints) this.hints.set(hint.id, hint);
    this.#savedSize = this.#size;
  }

  get finished(): boolean {
    return this.startedAt !== undefined && this.#walks.length === 0;
  }

  /** The kinds whose listing failed, so that the lack of a row says nothing. */
  get unreadKinds(): Kind[] {
    return this.#list("").flatMap(({ name, kinds = [] }) => (name in this.lagging ? kinds : []));
  }

  get #size(): number {
    return this.items.size + this.hints.size;
  }

  /** Reads every listing from its top, down to `since`. Those that are read again weekly go down to `lastPass`, if given. */
  async readNewest(since = "", lastPass?: string | null): Promise<void> {
    this.since ??= since;
    const waiting = this.#walks.filter(({ next }) => next === undefined);
    const listings = this.#list(since).filter(({ name }) => !waiting.some((other) => other.name === name));
    const behind = this.#context.due.plan().due("lagging feed");
    const lagging = this.resumed
      ? this.lagging
      : Object.fromEntries(behind.map(({ subject, lookedAt }) => [subject, isoTime(lookedAt)]));
    for (const { name, rereadWeekly } of listings) {
      this.lagging[name] = lagging[name] ?? since;
      if (rereadWeekly && lastPass) this.#lag(name, lastPass);
    }
    const begin = (some: Listing[]): Walk[] => {
      const walks = some.map(({ name }) => ({ name, since: this.lagging[name] ?? since }));
      for (const { name } of walks) Reflect.deleteProperty(this.lagging, name);
      this.#walks.unshift(...walks);
      return walks;
    };
    let earliest = Infinity;
    await this.#read([...begin(listings.filter(({ intervalMs }) => !intervalMs)), ...waiting], (at) => {
      this.startedAt = earliest = Math.min(earliest, at);
    });
    // These come second, since the server's time is known only once it has answered.
    await this.#read(
      begin(
        listings.filter(
          ({ name, intervalMs }) => intervalMs && this.#context.due.claim("listing", name, intervalMs),
        ),
      ),
    );
  }

  /** Reads the pages that earlier runs left. */
  async readRest(): Promise<void> {
    await this.#read([...this.#walks]);
  }

  /** Reads the listings once, going on where an earlier run stopped. */
  read(): Promise<void> {
    return this.resumed ? this.readRest() : this.readNewest();
  }

  save(): Promise<void> {
    const basis = this.#basis;
    if (this.startedAt === undefined) return Promise.resolve();
    this.#savedSize = this.#size;
    const write = (): Promise<void> =>
      this.#checkpoint.write(
        {
          basis,
          since: this.since,
          startedAt: this.startedAt,
          walks: this.#walks,
          paths: [...this.items.keys()],
          hints: [...this.hints.values()],
          lagging: this.lagging,
        },
        [...this.items.values()].map(({ bytes }) => bytes),
      );
    return (this.#saving = this.#saving.then(write, write));
  }

  discard(): Promise<void> {
    return this.#checkpoint.remove();
  }

  async #read(walks: readonly Walk[], onPage?: (at: number) => void): Promise<void> {
    try {
      // An optional listing that fails together with the main one is part of an outage, and no gap.
      for (const [name, error] of (await settleAll(walks.map((state) => this.#follow(state, onPage)))).flat())
        noteGap(this.#context, name, error);
    } catch (error) {
      await this.save();
      throw error;
    }
  }

  /** Gives the name of an optional listing, with its failure if it had one. */
  async #follow(state: Walk, onPage?: (at: number) => void): Promise<[name: string, failure: unknown][]> {
    const listing = this.#list(state.since).find(({ name }) => name === state.name);
    let failure: unknown;
    try {
      if (listing) await this.#gather(listing, state, onPage);
    } catch (error) {
      if (!listing?.optional || this.#context.signal.aborted || endsRun(error)) throw error;
      failure = error;
      this.#lag(state.name, state.since);
    }
    this.#walks = this.#walks.filter((other) => other !== state);
    return listing?.optional ? [[state.name, failure]] : [];
  }

  #lag(name: string, since: string): void {
    if (!(Date.parse(this.lagging[name] ?? "") < Date.parse(since))) this.lagging[name] = since;
  }

  async #gather(listing: Listing, state: Walk, onPage?: (at: number) => void): Promise<void> {
    for await (const { items = [], hints = [], gap, next, at } of walk(this.#context, listing, state.next)) {
      onPage?.(at);
      for (const item of items) keepNewer(this.items, PackedRow.of(this.#context.forge, item));
      for (const hint of hints) this.hints.set(hint.id, hint);
      // A blank row may hide a change, so it is looked for again. After a week, the weekly pass has taken that over.
      if (gap && state.since) this.#lag(state.name, isoTime(Math.max(Date.parse(state.since), at - WEEK_MS)));
      if (next === undefined) break;
      state.next = next;
      this.paged = true;
      // Saving whenever the rows have doubled keeps the bytes written linear, and half the work after a kill.
      if (this.#size >= 2 * this.#savedSize) await this.save();
    }
  }
}

/** Of two rows with the same time, the one added later wins. */
export function keepNewer(items: Map<string, Listed>, item: Listed): void {
  const other = items.get(bundlePath(item));
  if (!other || Date.parse(other.updatedAt) <= Date.parse(item.updatedAt)) items.set(bundlePath(item), item);
}
