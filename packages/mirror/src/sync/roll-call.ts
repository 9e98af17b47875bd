// A closed item's deletion shows only in that a whole listing lacks it.
import { bundlePath, listBundles, STATE_DIRECTORY, type ItemKey } from "@x/format";
import type { Listed, Listing } from "../forge.js";
import { jobFor } from "../plan/job.js";
import { PathLog } from "../store/path-log.js";
import { readBundleStates } from "./bundle-states.js";
import type { Context } from "./context.js";
import type { Executor } from "./executor.js";
import { noteGap } from "./top-level.js";
import { rowGapOf } from "./walk.js";

/** So many items are asked for before an empty listing is believed or called wrong. */
const SAMPLES = 3;

/** The items that one listing of a backfill has shown, over as many runs as it takes. */
export class RollCall {
  readonly #context: Context;
  readonly #listing: Listing;
  readonly #path: string;
  readonly #seen: PathLog;

  constructor(context: Context, listing: Listing) {
    this.#context = context;
    this.#listing = listing;
    this.#path = `${STATE_DIRECTORY}/listed-${listing.name.replaceAll(/\W+/g, "-")}`;
    this.#seen = new PathLog(context.store.dir, this.#path);
  }

  /** Call it before the first page. Without that, as after a lost file, nothing counts as missing. */
  async begin(): Promise<void> {
    await this.#context.store.put(this.#path, Buffer.alloc(0));
    this.#seen.reload();
  }

  note(items: readonly Listed[]): Promise<void> {
    return this.#seen.add(...items.map(bundlePath));
  }

  /** Asks the forge for each stored item that the listing lacked. */
  async finish(executor: Executor): Promise<void> {
    const { store, open } = this.#context;
    const missing = this.#seen.exists ? await this.#missing(executor) : [];
    const locate = (keys: readonly ItemKey[]): Promise<void> =>
      executor.fetch(keys.map((key) => jobFor(key, undefined, "if-behind")));
    const samples = this.#seen.list()?.length === 0 ? missing.splice(0, SAMPLES) : [];
    await locate(samples);
    if (samples.some((key) => !executor.fetcher.gone.has(bundlePath(key)) && !open.has(key))) {
      const reason = "The forge sent an empty list, although it still has items that belong in it.";
      noteGap(this.#context, rowGapOf(this.#listing), reason);
    } else await locate(missing);
    await store.remove(this.#path);
  }

  async #missing({ fetcher }: Executor): Promise<ItemKey[]> {
    const { store, forge, open } = this.#context;
    const kinds = this.#listing.kinds?.filter((kind) => !fetcher.disabled.includes(kind)) ?? [];
    const unseen = listBundles(store.dir, forge.normaliser.layout).filter((key) => {
      const path = bundlePath(key);
      return (
        kinds.includes(key.kind) && !this.#seen.has(path) && !open.has(key) && !fetcher.settled.has(path)
      );
    });
    const bundles = await readBundleStates(this.#context, unseen);
    return [...bundles.values()].filter(({ meta }) => meta && !meta.gone);
  }
}
