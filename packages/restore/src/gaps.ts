// What a mirror lacks, and so a project that is restored from it too.
import { bundlePath, hasBackfilled, isCaughtUp, readIndex, unlessDamaged } from "@x/format";
import type { Source } from "./source.js";

const NAMED = 5;

/** Counts what is missing or different, and names the first few. Empty if there is nothing to tell. */
export function gap(what: string, found: number | readonly string[]): string[] {
  const [count, names] = typeof found === "number" ? [found, []] : [found.length, found.slice(0, NAMED)];
  const examples = names.length > 0 ? ` (${names.join(", ")}${count > NAMED ? ", …" : ""})` : "";
  return count > 0 ? [`${what}: ${count}${examples}.`] : [];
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
