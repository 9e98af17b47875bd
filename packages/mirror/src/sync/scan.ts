import type { Hint, Listed, Listing } from "../forge.js";
import { bundlePath, parseBundlePath } from "../format/layout.js";
import { PAGE_SIZE } from "../paging/page-size.js";
import { settleAll } from "../settle.js";
import { Checkpoint } from "./checkpoint.js";
import { PackedRow } from "./packed-row.js";
import type { Context } from "./context.js";
import { oncePerInterval, noteGap } from "./top-level.js";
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
  /** The optional listings that failed or were not due, and the time from which each is still to be read. */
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

  get #size(): number {
    return this.items.size + this.hints.size;
  }

  /** Reads every listing from its top, down to `since`. */
  async readNewest(since = ""): Promise<void> {
    this.since ??= since;
    const waiting = this.#walks.filter(({ next }) => next === undefined);
    const listings = this.#list(since).filter(({ name }) => !waiting.some((other) => other.name === name));
    const lagging = this.resumed ? this.lagging : (this.#context.manifest.before.feeds ?? {});
    for (const { name, optional } of listings) if (optional) this.lagging[name] = lagging[name] ?? since;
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
          ({ name, intervalMs }) => intervalMs && oncePerInterval(this.#context, name, intervalMs),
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
      await settleAll(walks.map((state) => this.#follow(state, onPage)));
    } catch (error) {
      await this.save();
      throw error;
    }
  }

  async #follow(state: Walk, onPage?: (at: number) => void): Promise<void> {
    const listing = this.#list(state.since).find(({ name }) => name === state.name);
    try {
      if (listing) await this.#gather(listing, state, onPage);
      if (listing?.optional) noteGap(this.#context, state.name, undefined);
    } catch (error) {
      if (!listing?.optional) throw error;
      noteGap(this.#context, state.name, error);
      if (!(Date.parse(this.lagging[state.name] ?? "") < Date.parse(state.since)))
        this.lagging[state.name] = state.since;
    }
    this.#walks = this.#walks.filter((other) => other !== state);
  }

  async #gather(listing: Listing, state: Walk, onPage?: (at: number) => void): Promise<void> {
    for await (const { items = [], hints = [], next, at } of walk(this.#context, listing, state.next)) {
      onPage?.(at);
      for (const item of items) keepNewer(this.items, PackedRow.of(this.#context.forge, item));
      for (const hint of hints) this.hints.set(hint.id, hint);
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
