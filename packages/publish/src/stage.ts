import { closeSync, lstatSync, openSync, readSync } from "node:fs";
import { join } from "node:path";
import {
  bundlePath,
  INDEX_FILE,
  isRecord,
  listBundles,
  MANIFEST_FILE,
  META_FILE,
  parseBundlePath,
  parseJson,
  readBytes,
  readIndex,
  requiredFiles,
  serialise,
  unlessDamaged,
  withoutSecrets,
  type ItemKey,
  type Layout,
  type Manifest,
  type SyncMeta,
} from "@x/mirror/read";
import type { Transaction } from "@x/push-daemon";
import { PublishError } from "./errors.js";
import type { ItemChange } from "./message.js";

function parse(bytes: Buffer | null | undefined): unknown {
  return bytes ? unlessDamaged(() => parseJson(bytes, "")) : undefined;
}

function stateOf(item: unknown): "merged" | "closed" | "reopened" {
  if (!isRecord(item)) return "reopened";
  if (item.state === "merged" || typeof item.merged_at === "string") return "merged";
  return item.state === "closed" ? "closed" : "reopened";
}

function goneOf(meta: unknown): SyncMeta["gone"] {
  return isRecord(meta) ? (meta as Partial<SyncMeta>).gone : undefined;
}

/** Parsing a list of many megabytes would cost more than the whole commit. This tells one that was cut or zeroed. */
function looksWhole(list: string): boolean {
  const stats = lstatSync(list, { throwIfNoEntry: false });
  if (!stats?.isFile()) return false;
  const fd = openSync(list, "r");
  try {
    const bytes = Buffer.alloc(8);
    const textAt = (position: number): string =>
      bytes.toString("latin1", 0, readSync(fd, bytes, { position }));
    return /^\s*\[/.test(textAt(0)) && /]\s*$/.test(textAt(Math.max(0, stats.size - bytes.length)));
  } finally {
    closeSync(fd);
  }
}

function damaged(path: string): PublishError {
  return new PublishError(
    "ERR_MIRROR_DAMAGED",
    `Nothing was committed: ${path} is missing, damaged or a link.`,
    {
      hint: "Sync with --reconcile to repair it, then publish again.",
    },
  );
}

/**
 * Copies a mirror's files into a commit. It takes only the names that the format defines, follows no link,
 * and deletes nothing, so that the history keeps what the mirror loses.
 */
export class Stage {
  readonly changes: ItemChange[] = [];
  /** The bundles that differ from the last commit, if only in their markers. */
  readonly touched: string[] = [];
  /** Damaged files of closed or gone items, which no sync may be able to repair. */
  readonly skipped: string[] = [];
  readonly #tx: Transaction;
  readonly #dir: string;
  readonly #layout: Layout;
  readonly #needsMarkers: boolean;
  #open: Set<string> | undefined;

  constructor(tx: Transaction, dir: string, layout: Layout, manifest: Manifest) {
    this.#tx = tx;
    this.#dir = dir;
    this.#layout = layout;
    // The Rust tool writes none for some forges.
    this.#needsMarkers = manifest.api_url !== undefined;
  }

  /** Without `paths`, every bundle. */
  async addBundles(paths: ReadonlySet<string> | undefined): Promise<void> {
    const all = (): string[] => [
      ...listBundles(this.#dir, this.#layout).map(bundlePath),
      ...this.#openBundles(),
    ];
    for (const path of paths ?? new Set(all())) {
      const key = parseBundlePath(this.#layout, path);
      if (key) await this.#addBundle(key);
    }
  }

  /** The manifest, and those of the other top-level files that are among `paths`. */
  async addTopLevel(paths: ReadonlySet<string> | undefined): Promise<void> {
    for (const name of requiredFiles(this.#layout)) {
      if (paths && !paths.has(name) && name !== MANIFEST_FILE) continue;
      if (name === MANIFEST_FILE || this.#layout.projectFiles.includes(name)) await this.#addRecord(name);
      else await this.#addList(name, paths !== undefined);
    }
  }

  async #addRecord(name: string): Promise<void> {
    const value = parse(this.#read(name));
    if (!isRecord(value)) throw damaged(name);
    // The Rust tool stores a project's secrets.
    await this.#tx.writeFile(name, serialise(withoutSecrets(this.#layout, value)));
  }

  async #addList(name: string, hasChanged: boolean): Promise<void> {
    const path = join(this.#dir, name);
    if (!looksWhole(path)) throw damaged(name);
    // With no earlier version to compare it to, it is read once instead of twice.
    if (hasChanged) await this.#tx.deleteFile(name);
    await this.#tx.writeFileFrom(name, path);
  }

  async #addBundle(key: ItemKey): Promise<void> {
    const path = bundlePath(key);
    const files = this.#readBundle(key);
    const [main] = key.kind.files;
    const oldItem = parse(await this.#tx.readFile(`${path}/${main}`));
    const gone = goneOf(files.get(META_FILE)?.value);
    const newlyGone = gone && !goneOf(parse(await this.#tx.readFile(`${path}/${META_FILE}`)));

    const written = [];
    for (const [name, { bytes }] of files)
      if (await this.#tx.writeFile(`${path}/${name}`, bytes)) written.push(name);
    if (written.length > 0) this.touched.push(path);
    if (!newlyGone && written.every((name) => name === META_FILE)) return;

    const state = stateOf(files.get(main)?.value ?? oldItem);
    const verb = oldItem === undefined ? "added" : state === stateOf(oldItem) ? "updated" : state;
    this.changes.push({ ...key, verb: newlyGone && oldItem !== undefined ? gone.reason : verb });
  }

  /** The files that are sound; none if the bundle is still being backfilled. */
  #readBundle(key: ItemKey): Map<string, { bytes: Buffer; value: unknown }> {
    const path = bundlePath(key);
    const isDirectory = (name: string): boolean =>
      lstatSync(join(this.#dir, name), { throwIfNoEntry: false })?.isDirectory() ?? false;
    const reachable = isDirectory(key.kind.directory) && isDirectory(path);
    const files = new Map<string, { bytes: Buffer; value: unknown }>();
    const faulty = [];
    for (const name of [...key.kind.files, META_FILE]) {
      const bytes = reachable ? this.#read(`${path}/${name}`) : undefined;
      const value = parse(bytes);
      if (bytes && value !== undefined) files.set(name, { bytes, value });
      else if (name !== META_FILE || this.#needsMarkers) faulty.push(`${path}/${name}`);
    }
    if (faulty[0] === undefined) return files;
    if (this.#openBundles().has(path)) throw damaged(faulty[0]);
    if (this.#needsMarkers && !files.has(META_FILE)) return new Map();
    this.skipped.push(...faulty);
    return files;
  }

  #read(path: string): Buffer | undefined {
    return unlessDamaged(() => readBytes(`${this.#dir}/${path}`));
  }

  #openBundles(): Set<string> {
    if (this.#open) return this.#open;
    const rows = unlessDamaged(() => readIndex(this.#dir));
    if (!rows) throw damaged(INDEX_FILE);
    const paths = this.#layout.kinds.flatMap((kind) =>
      rows.filter((row) => row.kind === kind.name).map(({ number }) => bundlePath({ kind, number })),
    );
    return (this.#open = new Set(paths));
  }
}
