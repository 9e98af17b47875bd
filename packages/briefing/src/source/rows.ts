import {
  bundlePath,
  INDEX_FILE,
  listBundles,
  loose,
  parseBundlePath,
  readIndex,
  readIntactJson,
  unlessDamaged,
  type Fields,
  type IndexRow,
  type ItemKey,
  type Kind,
} from "@x/format";
import { bisectIndex } from "./index-row.js";
import type { Mirror } from "./mirror.js";

/** What the top-level files say of an item. Each file is read at most once, and only when asked for. */
export class Rows {
  readonly #mirror: Mirror;
  #index: { rows: Map<string, IndexRow> | undefined } | undefined;
  readonly #lists = new Map<Kind, Map<unknown, Fields>>();

  constructor(mirror: Mirror) {
    this.#mirror = mirror;
  }

  /** By bundle path. Undefined if no index has been published, or it is damaged. */
  get index(): Map<string, IndexRow> | undefined {
    this.#index ??= { rows: this.#readIndex() };
    return this.#index.rows;
  }

  /** Every item that has a bundle or a row, by bundle path. */
  keys(): Map<string, ItemKey> {
    const { dir, normaliser } = this.#mirror;
    // Bundles come first, because a sync lists an item before it writes the bundle.
    const keys = new Map(listBundles(dir, normaliser.layout).map((key) => [bundlePath(key), key]));
    for (const path of this.index?.keys() ?? []) {
      const key = keys.get(path) ?? parseBundlePath(normaliser.layout, path);
      if (key) keys.set(path, key);
    }
    return keys;
  }

  #readIndex(): Map<string, IndexRow> | undefined {
    const { dir, normaliser } = this.#mirror;
    const rows = unlessDamaged(() => readIndex(dir));
    if (!rows) return undefined;
    const index = new Map<string, IndexRow>();
    for (const row of rows) {
      const kind = normaliser.layout.kinds.find(({ name }) => name === row.kind);
      if (kind && row.number > 0) index.set(bundlePath({ kind, number: row.number }), row);
    }
    return index;
  }

  /** One item's row, without reading the whole of a large index. */
  indexRow(key: ItemKey): IndexRow | undefined {
    const row = this.#index ? undefined : bisectIndex(`${this.#mirror.dir}/${INDEX_FILE}`, key);
    return row === undefined ? this.index?.get(bundlePath(key)) : (row ?? undefined);
  }

  listRow({ kind, number }: ItemKey): Fields | undefined {
    let list = this.#lists.get(kind);
    if (!list) {
      const { dir, normaliser } = this.#mirror;
      const rows = loose.records(readIntactJson(`${dir}/${kind.openList ?? ""}`));
      list = new Map(rows.map((row) => [row[normaliser.numberField], row]));
      this.#lists.set(kind, list);
    }
    return list.get(number);
  }
}
