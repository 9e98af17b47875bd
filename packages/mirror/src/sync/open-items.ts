import { join } from "node:path";
import {
  bundleFile,
  bundlePath,
  INDEX_FILE,
  isRecord,
  joinRows,
  readIndex,
  readIntactJson,
  readRows,
  unlessDamaged,
  type Details,
  type EarlierText,
  type ItemKey,
  type Kind,
  type Text,
} from "@x/format";
import type { Forge, Listed } from "../forge.js";
import { createdAt } from "../plan/gone.js";
import { belongsInIndex, type IndexChange, type OpenItem } from "../plan/job.js";
import { keepEarlier } from "../store/earlier.js";
import type { Store } from "../store/store.js";
import { lostTexts, textsOf } from "../store/texts.js";
import { isoTime } from "../time.js";
import { PackedRow } from "./packed-row.js";

interface Entry extends OpenItem {
  listed?: PackedRow | undefined;
}

/** The rows of one kind's open list, or undefined if it is missing or damaged. */
export function readOpenList(dir: string, forge: Forge, kind: Kind): PackedRow[] | undefined {
  if (kind.openList === undefined) return [];
  return readRows(join(dir, kind.openList), (rows) =>
    rows.map((bytes) => PackedRow.read(forge, kind, bytes)).filter(({ open }) => open),
  );
}

/** The index and the open lists. The lists are large, so a run in which nothing changed never loads them. */
export class OpenItems {
  readonly #store: Store;
  readonly #forge: Forge;
  readonly #entries = new Map<string, Entry>();
  readonly #loaded = new Set<Kind>();
  readonly #changedLists = new Set<Kind>();
  readonly #now: () => number;
  #losses: { key: ItemKey; texts: EarlierText[] }[] = [];
  #indexChanged = false;
  /** A list is missing or damaged, so only a new listing can tell what is open. Until then nothing is written. */
  incomplete: boolean;

  constructor(store: Store, forge: Forge, now: () => number) {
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

  /** Reads the lists, and says whether any was new. A row that the index does not vouch for counts as stale. */
  load(kinds = this.#forge.normaliser.layout.kinds): boolean {
    const unread = new Set(kinds.filter((kind) => !this.#loaded.has(kind)));
    for (const kind of unread) {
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
        if (entry.kind === kind && !entry.listed) this.#mark(entry, "stale");
      }
    }
    return unread.size > 0;
  }

  all(): OpenItem[] {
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

  apply(change: IndexChange): void {
    const { type, item } = change;
    if (type === "put" && belongsInIndex(item)) {
      this.#replaceRow(item, item);
      this.#set(item, change.details);
    } else if (type === "mark") this.#mark(item, change.details);
    else if (this.has(item)) {
      this.#replaceRow(item, type === "put" ? item : undefined);
      if (type === "unlist") this.#mark(item, "stale");
      else this.#entries.delete(bundlePath(item));
      this.#indexChanged = true;
    }
  }

  /** Writes what changed. The lists go first, because the index can be rebuilt from them. */
  async save(): Promise<void> {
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

  #mark(key: ItemKey, details: Details): void {
    const row = this.#entries.get(bundlePath(key))?.indexRow;
    if (!row || row.details === details) return;
    row.details = details;
    this.#indexChanged = true;
  }

  /** Takes an item's row out of its list. Until the details are fetched, that row alone holds its title and body. */
  #replaceRow(key: ItemKey, next: Listed | undefined): void {
    this.load([key.kind]);
    const entry = this.#entries.get(bundlePath(key));
    const before = entry?.listed;
    if (entry) entry.listed = undefined;
    if (before && next instanceof PackedRow && next.bytes.equals(before.bytes)) return;
    this.#changedLists.add(key.kind);
    if (!before) return;
    const texts = (row: unknown): Text[] =>
      isRecord(row) ? textsOf(this.#forge.normaliser.item(key.kind, row, () => undefined)) : [];
    const inBundle = (): Text[] => texts(readIntactJson(bundleFile(this.#store.dir, key, key.kind.files[0])));
    const [held, noticedAt] = [texts(before.row), isoTime(this.#now())];
    // The row of another item that has taken the number is no edit of this one.
    const { normaliser } = this.#forge;
    const isSame = next && createdAt(normaliser, key, next.row) === createdAt(normaliser, key, before.row);
    // A row from a checkpoint can be older than the one that it replaces, and is then no edit either.
    const isOlder = next !== undefined && Date.parse(next.updatedAt) < Date.parse(before.updatedAt);
    const edited = lostTexts(held, isSame ? texts(next.row) : inBundle(), noticedAt);
    const lost = isOlder ? [] : edited;
    // A closed item's row is in no list. What its bundle lacks counts as deleted until a fetch brings it back.
    if (isOlder ? edited.length > 0 : isSame && !belongsInIndex(next))
      lost.push(
        ...lostTexts(held, inBundle(), noticedAt).map((text) => ({ ...text, change: "deleted" as const })),
      );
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
