// The commits that the mirrored reviews name.
import {
  bundlePath,
  bundleReader,
  listBundles,
  loose,
  readMeta,
  type ItemKey,
  type Normaliser,
} from "@x/format";
import { scanSources, type Source } from "../store/scan.js";
import type { Context } from "../sync/context.js";

export interface NamedCommits {
  hashes: string[];
  /** Each review's head, by the forge's name for it. */
  heads: Map<string, string>;
}

/** The first is the head, or empty if the review has none that its ref should name. */
function commitsOf(dir: string, normaliser: Normaliser, key: ItemKey): string[] {
  const read = bundleReader(dir, key);
  const raw = loose.record(read(key.kind.files[0]));
  const { proposal, entries } = normaliser.item(key.kind, raw, read);
  const revisions = normaliser.revisions?.(raw, read);
  const others = [
    proposal?.head_sha,
    revisions?.base,
    ...entries.flatMap(({ type, sha }) => (type === "review" ? sha : [])),
    ...(revisions?.pushes ?? []).flatMap(({ before, after }) => [before, after]),
    ...[...(revisions?.threads.values() ?? [])].flatMap((sides) => [sides.new, sides.old]),
  ];
  // The number of a review that is gone may be another's by now.
  const head = readMeta(dir, key)?.gone ? "" : (proposal?.head_sha ?? "");
  return [head, ...others.flatMap((hash) => hash || [])];
}

export async function namedCommits({ store, forge: { normaliser }, signal }: Context): Promise<NamedCommits> {
  const { layout, version } = normaliser;
  const reviews = listBundles(store.dir, layout).filter(({ kind }) => kind.isReview);
  const sources = reviews.map((key): Source => [
    bundlePath(key),
    () => commitsOf(store.dir, normaliser, key),
  ]);
  const found = await scanSources(store, sources, {
    cache: { name: "named-commits", version: `${version}` },
    signal,
  });
  const heads = reviews.flatMap((key) => {
    const [head] = found.get(bundlePath(key)) ?? [];
    return head && layout.reviewRefs
      ? [[layout.reviewRefs.replace("*", String(key.number)), head] as const]
      : [];
  });
  return { hashes: [...new Set([...found.values()].flat().filter(Boolean))].sort(), heads: new Map(heads) };
}
