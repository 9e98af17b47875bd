// Keeps track of which links each bundle has, and reads only the bundles that have changed.
import { join } from "node:path";
import {
  bundlePath,
  bundleReader,
  isSpeech,
  linksIn,
  listBundles,
  loose,
  readIntactJson,
  screenedReader,
  screenFile,
  screenItem,
  type Item,
  type ItemKey,
  type Normaliser,
  type Rule,
} from "@x/format";
import { scanSources, type Source } from "../store/scan.js";
import type { Store } from "../store/store.js";

export interface LinkScan {
  normaliser: Normaliser;
  /** Only the texts that this rule lets through are read. Those of deleted items are read too. */
  rule: Rule;
  /** Which links are wanted. Default: all. */
  accepts?: (link: string) => boolean;
  /** The name of the cache entry, and what the result depends on besides the files and the normaliser. */
  cache?: { name: string; version: string };
  signal?: AbortSignal | undefined;
}

function linksOf(item: Item): string[] {
  const texts = [item, ...item.entries.filter(isSpeech)];
  return texts
    .flatMap(({ body, attached = [] }) => [body, ...attached.map(({ url }) => url)])
    .flatMap(linksIn);
}

function linksOfBundle(dir: string, { normaliser, rule }: LinkScan, key: ItemKey): string[] {
  const stored = bundleReader(dir, key);
  const screened = screenItem(rule, key.kind, stored);
  const read = screenedReader(screened, stored);
  return screened.withheld
    ? []
    : linksOf(normaliser.item(key.kind, loose.record(read(key.kind.files[0])), read));
}

/** Releases and milestones have texts too. */
function linksOfList(dir: string, { rule }: LinkScan, file: string): string[] {
  const rows = loose.records(screenFile(rule, file, readIntactJson(join(dir, file))).value);
  return rows.flatMap((row) => linksIn(loose.text(row.body ?? row.description)));
}

function sourcesOf(dir: string, scan: LinkScan): Source[] {
  const { layout } = scan.normaliser;
  return [
    ...listBundles(dir, layout).map((key): Source => [bundlePath(key), () => linksOfBundle(dir, scan, key)]),
    ...(layout.weeklyFiles ?? []).map((file): Source => [file, () => linksOfList(dir, scan, file)]),
  ];
}

/** The links of the whole mirror, by the path of their bundle or list. */
export function scanLinks(store: Store, scan: LinkScan): Promise<Map<string, string[]>> {
  const { normaliser, accepts = () => true, cache, signal } = scan;
  const sources = sourcesOf(store.dir, scan).map(([path, links]): Source => [
    path,
    () => links().filter(accepts),
  ]);
  return scanSources(store, sources, {
    cache: cache && { ...cache, version: `${normaliser.version}/${cache.version}` },
    signal,
  });
}

/** The rule by which a mirror saves attachments for itself: it passes over only those of draft releases. */
export function savingRule({ layout }: Normaliser): Rule {
  const places = layout.privatePlaces?.filter(({ privacy }) => privacy === "draft") ?? [];
  return {
    places,
    givesDeleted: true,
    withheldRepositories: [],
    inputs: "",
    project: {},
    isOwn: () => true,
    isKeptBack: () => false,
  };
}
