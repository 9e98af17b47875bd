import { join } from "node:path";
import type { Forge, Listed } from "../forge.js";
import { bundleFile } from "../format/bundle.js";
import { readIndex, type Details, type IndexRow } from "../format/index-file.js";
import { isRecord, readIntactJson, unlessDamaged } from "../format/json.js";
import { bundlePath, INDEX_FILE, type ItemKey, type Kind } from "../format/layout.js";
import { readRows } from "../format/rows.js";
import { joinRows } from "../format/serialise.js";
import type { EarlierText } from "../model.js";
import { keepEarlier, lostTexts, textsOf, type Text } from "../store/earlier.js";
import type { Store } from "../store/store.js";
import { PackedRow } from "./packed-row.js";

interface Entry extends ItemKey {
  indexRow: IndexRow;
  /** Absent until the lists are loaded, or if they lack it. */
  listed?: PackedRow;
}

/** The rows of one kind's open list, or undefined if it is missing or damaged. */
export function readOpenList(dir: string, forge: Forge, kind: Kind): PackedRow[] | undefined {
  if (kind.openList === undefined) return [];
  return readRows(join(dir, kind.openList), (rows) =>
    rows.map((bytes) => PackedRow.read(forge, kind, bytes)).filter(({ open }) => open),
  );
}

export function isIndexed(item: Listed): boolean {
  return item.open && item.kind.openList !== undefined;
}

/** The index and the open lists. The lists are large, so a run in which nothing changed never loads them. */
export class OpenItems {
  readonly #store: Store;
  readonly #forge: Forge;
  readonly #entries = new Map<string, Entry>();
  readonly #loaded = new Set<Kind>();
  readonly #changedLists = new Set<Kind>();
  readonly #now: () => string;
  #losses: { key: ItemKey; texts: EarlierText[] }[] = [];
  #indexChanged = false;
  /** A list is missing or damaged, so only a new listing can tell what is open. Until then nothing is published. */
  incomplete: boolean;

  constructor(store: Store, forge: Forge, now: () => string) {
    this.#now = now;
    this.#store = store;
    this.#forge = forge;
    const { kinds } = forge.normaliser.layout;
    this.incomplete = kinds.some(({ openList }) => openList !== undefined && !store.has(openList));
    const rows = unlessDamaged(() => readIndex(store.dir));
    if (rows?.every((row) => row.details !== undefined)) {
      for (const indexRow of rows) {
        const kind = kinds.find(({ name }) => name === indexRow.kind);
        const entry = kind && { kind, number: indexRow.number, indexRow };
        if (entry) this.#entries.set(bundlePath(entry), entry);
      }
    } else {
      this.#indexChanged = true;
      this.load();
    }
  }

  /** Reads the lists. A row that the index does not vouch for counts as stale until it is looked at. */
  load(kinds = this.#forge.normaliser.layout.kinds): void {
    for (const kind of kinds.filter((candidate) => !this.#loaded.has(candidate))) {
      this.#loaded.add(kind);
      const rows = readOpenList(this.#store.dir, this.#forge, kind);
      if (!rows) {
        this.incomplete = true;
        this.#changedLists.add(kind);
      }
      for (const listed of rows ?? []) {
        const entry = this.#entries.get(bundlePath(listed));
        if (entry?.indexRow.updated_at === listed.updatedAt) entry.listed = listed;
        else this.#set(listed, "stale");
      }
      for (const entry of this.#entries.values()) {
        if (entry.kind === kind && !entry.listed) this.mark(entry, "stale");
      }
    }
  }

  all(): (ItemKey & { indexRow: IndexRow })[] {
    return [...this.#entries.values()];
  }

  pending(): ItemKey[] {
    return this.all().filter(({ indexRow }) => indexRow.details !== "current");
  }

  has(key: ItemKey): boolean {
    return this.#entries.has(bundlePath(key));
  }

  listed(key: ItemKey): Listed | undefined {
    if (this.has(key)) this.load([key.kind]);
    return this.#entries.get(bundlePath(key))?.listed;
  }

  /** Whether the index already says what `put(item, "current")` would. */
  reflects(item: Listed): boolean {
    const row = this.#entries.get(bundlePath(item))?.indexRow;
    return isIndexed(item) ? row?.updated_at === item.updatedAt && row.details === "current" : !row;
  }

  /** Records a row. A closed item leaves. */
  put(item: Listed, details: Details): void {
    if (!isIndexed(item)) {
      this.remove(item, item);
      return;
    }
    this.load([item.kind]);
    if (this.#entries.get(bundlePath(item))?.listed !== item) {
      this.#noteLoss(item, item);
      this.#changedLists.add(item.kind);
    }
    this.#set(item, details);
  }

  mark(key: ItemKey, details: Details): void {
    const row = this.#entries.get(bundlePath(key))?.indexRow;
    if (!row || row.details === details) return;
    row.details = details;
    this.#indexChanged = true;
  }

  /** Drops an item's list row, so that this run or a later one asks the forge what became of it. */
  doubt(key: ItemKey): void {
    this.load([key.kind]);
    const entry = this.#entries.get(bundlePath(key));
    if (!entry) return;
    this.#noteLoss(key, undefined);
    entry.listed = undefined;
    this.#changedLists.add(key.kind);
    this.mark(key, "stale");
  }

  /** `closed` is the item's row, unless it has vanished. */
  remove(key: ItemKey, closed?: Listed): void {
    if (!this.has(key)) return;
    this.load([key.kind]);
    this.#noteLoss(key, closed);
    this.#entries.delete(bundlePath(key));
    this.#changedLists.add(key.kind);
    this.#indexChanged = true;
  }

  /** Writes what changed. The lists go first, because the index can be rebuilt from them. */
  async publish(): Promise<void> {
    if (this.incomplete || (!this.#indexChanged && this.#changedLists.size === 0)) return;
    for (const { key, texts } of this.#losses) await keepEarlier(this.#store, key, texts);
    this.#losses = [];
    const entries = [...this.#entries.values()].sort(
      (a, b) => Number(a.kind.name > b.kind.name) - Number(a.kind.name < b.kind.name) || a.number - b.number,
    );
    for (const kind of this.#changedLists) {
      const rows = entries.flatMap((entry) =>
        entry.kind === kind && entry.listed ? [entry.listed.bytes] : [],
      );
      if (kind.openList !== undefined) await this.#store.put(kind.openList, joinRows(rows));
      this.#changedLists.delete(kind);
    }
    await this.#store.put(
      INDEX_FILE,
      entries.map(({ indexRow }) => indexRow),
    );
    this.#indexChanged = false;
  }

  /** Until an item's details are fetched, its list row is the only place that holds its title and body. */
  #noteLoss(key: ItemKey, next: Listed | undefined): void {
    const before = this.#entries.get(bundlePath(key))?.listed;
    if (!before || (next && Date.parse(next.updatedAt) < Date.parse(before.updatedAt))) return;
    if (next instanceof PackedRow && next.bytes.equals(before.bytes)) return;
    const texts = (row: unknown): Text[] =>
      isRecord(row) ? textsOf(this.#forge.normaliser.item(key.kind, row, () => undefined)) : [];
    const after = next?.row ?? readIntactJson(bundleFile(this.#store.dir, key, key.kind.files[0]));
    const lost = lostTexts(texts(before.row), texts(after), this.#now());
    if (lost.length > 0) this.#losses.push({ key, texts: lost });
  }

  #set(listed: Listed, details: Details): void {
    const { kind, number } = listed;
    const path = bundlePath(listed);
    const main = (): unknown => readIntactJson(bundleFile(this.#store.dir, listed, kind.files[0]));
    const indexRow = {
      provider: this.#forge.normaliser.layout.provider,
      kind: kind.name,
      number,
      ...this.#forge.summarise(listed, main),
      raw_paths: kind.files.map((file) => `${path}/${file}`),
      details,
    };
    this.#entries.set(path, { kind, number, indexRow, listed: PackedRow.of(this.#forge, listed) });
    this.#indexChanged = true;
  }
}
