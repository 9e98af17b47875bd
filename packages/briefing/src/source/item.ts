import {
  bundleFile,
  bundlePath,
  bundleReader,
  hasBotName,
  INDEX_FILE,
  isRecord,
  loose,
  META_FILE,
  readIntactJson,
  readMeta,
  readRestrictions,
  withRestrictions,
  type ChangedFile,
  type Details,
  type Fields,
  type GoneReason,
  type IndexRow,
  type Item,
  type ItemKey,
  type Manifest,
  type ReadFile,
  type Rule,
  type SyncMeta,
} from "@x/format";
import type { Mirror } from "./mirror.js";
import { Rows } from "./rows.js";
import { isTurnedOff } from "./turned-off.js";
import { asAssistantSees } from "./withheld.js";

export type State = Item["state"] | GoneReason;

/** An item, and how far the mirror can vouch for it. */
export interface MirroredItem extends Omit<Item, "state"> {
  key: ItemKey;
  state: State;
  details: Details;
  /** The file that holds its title and text, relative to the root. */
  file: string;
  /** The file that its state comes from. */
  stateFile: string;
  incomplete: NonNullable<SyncMeta["incomplete"]>;
  /** Why each of the unavailable files is so, where that is known. */
  gap_reasons: Record<string, string | undefined>;
  /** Some of its files are there, but no sync has fetched it whole yet. */
  unfinished: boolean;
  /** The number that it had on the forge, if the mirror keeps it under another. */
  former_number?: number | undefined;
  /** Only members see it, even if the project is public. */
  restricted?: true;
  /** The forge deleted it, and this reader gets nothing else of it. */
  withheld?: true;
}

/** A followed mirror gets a new manifest for each answer, and then a new rule too. */
const restrictions = new WeakMap<Manifest, Rule>();

function restrictionsOf({ dir, manifest, normaliser }: Mirror): Rule {
  const rule = restrictions.get(manifest) ?? readRestrictions(dir, manifest, normaliser.layout);
  restrictions.set(manifest, rule);
  return rule;
}

function isLater(a: unknown, b: unknown): boolean {
  return (loose.time(a) ?? "") > (loose.time(b) ?? "");
}

/** An index row is in no forge's own words, so it is laid over an item that the normaliser made. */
function withRow(item: Item, row: IndexRow): Item {
  const login = loose.text(row.author);
  return {
    ...item,
    state: row.state === "closed" || row.state === "merged" ? row.state : "open",
    title: loose.text(row.title),
    author: item.author ?? (login ? { login, role: hasBotName(login) ? "bot" : "other" } : null),
    draft: row.draft === true,
    created_at: loose.time(row.created_at),
    updated_at: loose.time(row.updated_at),
    url: loose.url(row.url),
    labels: loose.names(row.labels, "name"),
    assignees: loose.names(row.assignees, "name"),
  };
}

/** The index may have been published before the bundle was fetched, or after it fell behind. */
function isBehind(own: Fields, meta: SyncMeta | undefined, row: IndexRow | undefined): boolean {
  if (!row) return false;
  if (isLater(row.updated_at, own.updated_at) && isLater(row.updated_at, meta?.updated_at)) return true;
  if (row.details === "missing") return !meta;
  return row.details === "stale" && !isLater(meta?.updated_at, row.updated_at);
}

/** Puts together what the bundle and the top-level files say, whichever is newer. */
function combine(
  mirror: Mirror,
  rows: Rows,
  key: ItemKey,
  row: IndexRow | undefined,
  readKept: ReadFile,
): MirroredItem | undefined {
  const { dir, normaliser } = mirror;
  const { kind } = key;
  const meta = readMeta(dir, key);
  const absent: string[] = [];
  const refused: string[] = [];
  const read = (file: string): unknown => {
    // What is left of a file that the forge now refuses tells nothing about the present.
    // The item's own file is read all the same, since without it there would be no item.
    if (meta?.incomplete?.[file] === "unavailable" && file !== kind.files[0]) return void refused.push(file);
    const value = readKept(file);
    if (value === undefined && kind.files.includes(file)) absent.push(file);
    return value;
  };
  const value = read(kind.files[0]);
  const own = isRecord(value) ? value : undefined;
  if (!own && !row) return undefined;

  const rowIsNewer = row !== undefined && (!own || isLater(row.updated_at, own.updated_at));
  const listRow = rowIsNewer ? rows.listRow(key) : undefined;
  const raw = { ...own, ...listRow };
  const normalised = normaliser.item(kind, raw, read);
  if (refused.length > 0) {
    // What was said stays true, and the mirror may have the only copy of it.
    normalised.entries = normaliser.item(kind, raw, readKept).entries;
  }
  const item = withRestrictions(
    restrictionsOf(mirror),
    normaliser,
    { kind, raw, read: readKept },
    rowIsNewer ? withRow(normalised, row) : normalised,
  );
  const path = bundlePath(key);
  const file =
    listRow && kind.openList ? kind.openList : rowIsNewer ? INDEX_FILE : `${path}/${kind.files[0]}`;
  const details = !own ? "missing" : absent.length > 0 || isBehind(own, meta, row) ? "stale" : "current";
  const unfinished =
    own !== undefined && !meta && absent.length > 0 && !normaliser.layout.adoptsWithoutMarkers;
  const loaded: MirroredItem = {
    ...item,
    conversation_known: item.conversation_known && !unfinished,
    key,
    details,
    file,
    stateFile: file,
    incomplete: meta?.incomplete ?? {},
    gap_reasons: Object.fromEntries(
      Object.entries(loose.record(meta?.gaps)).map(([name, gap]) => [
        name,
        loose.text(loose.record(gap).reason),
      ]),
    ),
    unfinished,
    former_number: loose.integer(meta?.former_number) ?? undefined,
  };

  // An item can come back, as when it stops being confidential. Then its row is newer than the mark.
  const gone =
    isRecord(meta?.gone) && !(row && isLater(row.updated_at, meta.gone.at)) ? meta.gone : undefined;
  if (gone) {
    const state = gone.reason === "transferred" || gone.reason === "lost" ? gone.reason : "deleted";
    const closedAt = (state === "lost" && loaded.closed_at) || loose.time(gone.at);
    // Its addresses lead to whatever the forge now has under its old number.
    const unlinked = loaded.former_number && {
      url: null,
      entries: loaded.entries.map((entry) => ({ ...entry, url: null })),
    };
    return { ...loaded, ...unlinked, state, closed_at: closedAt, stateFile: `${path}/${META_FILE}` };
  }
  return loaded;
}

/** Reads one item, or gives undefined if the mirror has none. Pass one `rows` to read many. */
export function loadItem(
  mirror: Mirror,
  key: ItemKey,
  rows = new Rows(mirror),
  read = bundleReader(mirror.dir, key),
): MirroredItem | undefined {
  const row = rows.indexRow(key);
  const stored = combine(mirror, rows, key, row, read);
  const item = stored && mirror.assistant ? asAssistantSees(stored) : stored;
  // An item that the index leaves out is not open any more.
  if (item?.state !== "open" || row || !key.kind.openList || rows.index === undefined) return item;
  // The index also leaves out a whole kind that is turned off, which closes none of its items.
  if (isTurnedOff(mirror, key.kind)) return item;
  // A sync that has not ended may have written a new item's bundle, but not yet the index.
  const { state, cursor } = mirror.manifest;
  if (state !== "complete" && !isLater(cursor.next_safe, item.updated_at)) return item;
  return { ...item, state: "closed", details: "stale", stateFile: INDEX_FILE };
}

/** Reads only the item's own file. That holds its description if its details are current. */
export function loadDescription(
  { dir, normaliser }: Mirror,
  key: ItemKey,
): Pick<MirroredItem, "body" | "file"> {
  const [main] = key.kind.files;
  const raw = loose.record(readIntactJson(bundleFile(dir, key, main)));
  return { body: normaliser.item(key.kind, raw, () => undefined).body, file: `${bundlePath(key)}/${main}` };
}

/** An entry's file, relative to the root. */
export function fileOf(item: MirroredItem, file: string): string {
  return `${bundlePath(item.key)}/${file}`;
}

/** The files of a bundle from which its diff is read. */
export function diffFiles({ normaliser }: Mirror): string[] {
  const files: string[] = [];
  normaliser.diff?.((file) => (files.push(file), []));
  return files;
}

/** A review's changed files, or null if they are not mirrored. */
export function loadDiff(
  { dir, normaliser }: Mirror,
  { key, incomplete }: MirroredItem,
): ChangedFile[] | null {
  const files = normaliser.diff?.((file) => readIntactJson(bundleFile(dir, key, file))) ?? null;
  // A file that was unavailable from the start is stored empty, which does not mean that nothing changed.
  return files?.length === 0 && Object.values(incomplete).includes("unavailable") ? null : files;
}
