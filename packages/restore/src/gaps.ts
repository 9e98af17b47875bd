// What a mirror lacks, and so a project that is restored from it too.
import { setImmediate as yieldToEvents } from "node:timers/promises";
import { bundlePath, hasBackfilled, isCaughtUp, readIndex, unlessDamaged } from "@x/format";
import type { Source, SourceItem } from "./source.js";

const NAMED = 5;

/** The first few. */
export function examples(names: readonly string[]): string {
  return `${names.slice(0, NAMED).join(", ")}${names.length > NAMED ? ", …" : ""}`;
}

/** Counts what is missing or different, and names the first few. Empty if there is nothing to tell. */
export function gap(what: string, found: number | readonly string[]): string[] {
  const [count, named] = typeof found === "number" ? [found, ""] : [found.length, ` (${examples(found)})`];
  return count > 0 ? [`${what}: ${count}${named}.`] : [];
}

/** In whole sentences. */
export function gapsOfMirror({ dir, manifest, normaliser, keys }: Source): string[] {
  const stored = new Set(keys.map(bundlePath));
  const rows = unlessDamaged(() => readIndex(dir)) ?? [];
  const unfetched = rows.filter(
    ({ raw_paths: [path = ""] }) => !stored.has(path.replace(/\/[^/]*$/, "")),
  ).length;
  const hasClosed = normaliser.mirrorsClosed || hasBackfilled(manifest, normaliser.layout);
  return [
    (!isCaughtUp(manifest) || manifest.backfill_in_progress) &&
      "The last sync is not complete, so items may be missing.",
    ...gap("Open items that were not fetched yet, and cannot be restored", unfetched),
    !hasClosed &&
      "Items that were closed before the first sync are not mirrored. A sync with --everything gets them.",
    ...gap("Items whose private parts this published copy lacks", manifest.withheld?.length ?? 0),
    ...Object.keys(manifest.gaps ?? {}).flatMap((name) =>
      name.endsWith(".json") || name.endsWith(".git") ? `The last sync could not fetch ${name}.` : [],
    ),
  ].filter((each) => typeof each === "string");
}

/** Reads each item that may leave, and keeps account of those that the mirror does not have whole. */
export class ItemReader {
  readonly #source: Source;
  readonly #unreadable: string[] = [];
  readonly #incomplete: string[] = [];

  constructor(source: Source) {
    this.#source = source;
  }

  get gaps(): string[] {
    return [
      ...gap("Items that cannot be read, until a sync with --reconcile repairs them", this.#unreadable),
      ...gap("Items of whose conversation the mirror lacks a part", this.#incomplete),
    ];
  }

  async *all(signal: AbortSignal | undefined): AsyncGenerator<SourceItem> {
    for (const [at, key] of this.#source.keys.entries()) {
      // Reading never waits, so without this pause no signal would get through.
      if (at % 50 === 0) await yieldToEvents();
      signal?.throwIfAborted();
      const item = this.#source.item(key);
      if (item === "unreadable") this.#unreadable.push(bundlePath(key));
      if (typeof item === "string") continue;
      if (!item.isWhole) this.#incomplete.push(bundlePath(key));
      yield item;
    }
  }
}
