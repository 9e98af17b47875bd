import { appendFileSync, existsSync, lstatSync, renameSync, rmSync, unlinkSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import type { Lock } from "@x/dirlock";
import {
  CHANGED_FILE,
  checkPath,
  EARLIER_DIRECTORY,
  fileTooLarge,
  MANIFEST_FILE,
  MAX_FILE_BYTES,
  parseJson,
  readBytes,
  readManifest,
  serialise,
  STATE_DIRECTORY,
  unlessDamaged,
  unlessMissing,
} from "@x/format";
import { settleAll } from "../settle.js";
import { takeLock } from "./lock.js";
import { PathLog } from "./path-log.js";
import { makeDirectory, makeRoot, type Modes } from "./permissions.js";
import { flush, Staging } from "./staging.js";
import { writeError } from "./write-error.js";

const JOURNAL = `${STATE_DIRECTORY}/changed-paths`;

/** Paths relative to the root, all in one directory, with their new content. */
export type Writes = readonly (readonly [path: string, bytes: Buffer])[];

/** Disposable JSON under `.forge-sync/cache/`. Losing an entry only ever costs requests. */
export interface Cache {
  get(name: string): unknown;
  set(name: string, value: unknown): void;
}

/** The journal names a top-level file, or else its directory. An item's earlier texts count with its bundle. */
function journalEntryOf(path: string): string {
  if (path.startsWith(`${EARLIER_DIRECTORY}/`))
    return path.slice(EARLIER_DIRECTORY.length + 1).replace(/\..*/, "");
  return dirname(path) === "." ? path : dirname(path);
}

/** A locked mirror directory: the one way to write to it. */
export class Store {
  readonly dir: string;
  readonly modes: Modes;
  readonly lock: Lock;
  readonly #staging: Staging;
  #journal: PathLog | undefined;
  /** How often something new was stored. */
  contentWrites = 0;
  /** The top-level files that bring nothing new by themselves. */
  readonly uncounted = new Set([MANIFEST_FILE, CHANGED_FILE]);

  private constructor(dir: string, modes: Modes, lock: Lock) {
    this.dir = dir;
    this.modes = modes;
    this.lock = lock;
    this.#staging = new Staging(join(dir, STATE_DIRECTORY, "staging"), modes, lock.token);
  }

  /** Locks a checked path, creating the directory if need be. */
  static async open(dir: string, signal?: AbortSignal): Promise<Store> {
    let lock: Lock | undefined;
    try {
      const { modes, isNew } = makeRoot(dir);
      if (isNew) await flush(dirname(dir));
      lock = await takeLock(join(dir, STATE_DIRECTORY, "lock"), modes.directory, signal);
      return new Store(dir, modes, lock);
    } catch (error) {
      await lock?.release();
      throw signal?.aborted ? error : writeError(dir, dir, error);
    }
  }

  readonly cache: Cache = {
    get: (name) => {
      const bytes = this.read(`${STATE_DIRECTORY}/cache/${name}.json`);
      return bytes && unlessDamaged(() => parseJson(bytes, name));
    },
    set: (name, value) => {
      const path = `${STATE_DIRECTORY}/cache/${name}.json`;
      try {
        this.lock.assertHeld();
        this.#makeDirectories(dirname(path));
        renameSync(this.#staging.write(Buffer.from(JSON.stringify(value))), join(this.dir, path));
      } catch {
        // A cache is never worth a failure, and the next real write reports a full disk or a lost lock.
      }
    },
  };

  has(path: string): boolean {
    return unlessMissing(() => lstatSync(join(this.dir, path), { throwIfNoEntry: false })) !== undefined;
  }

  /** Undefined for what is missing, or is no regular file. */
  read(path: string): Buffer | undefined {
    return existsSync(`${this.dir}/${path}`)
      ? unlessDamaged(() => readBytes(`${this.dir}/${path}`))
      : undefined;
  }

  /** Whether a file holds exactly these bytes. */
  holds(path: string, bytes: Buffer): boolean {
    const stats = unlessMissing(() => lstatSync(join(this.dir, path), { throwIfNoEntry: false }));
    if (!stats?.isFile() || stats.size !== bytes.length) return false;
    return readBytes(join(this.dir, path))?.equals(bytes) ?? false;
  }

  /** Writes one file durably, unless it is unchanged. A Buffer is written as it is, anything else as JSON. */
  async put(path: string, value: unknown): Promise<void> {
    const bytes = Buffer.isBuffer(value) ? value : serialise(value);
    if (!this.holds(path, bytes)) await this.replace([[path, bytes]]);
  }

  /** Replaces files in the order given. Each later group is renamed only once the earlier ones are durable. */
  async replace(...groups: Writes[]): Promise<void> {
    const [first] = groups.flat()[0] ?? [];
    if (first === undefined) return;
    const directory = dirname(first);
    for (const [path, bytes] of groups.flat()) if (bytes.length > MAX_FILE_BYTES) throw fileTooLarge(path);
    try {
      this.lock.assertHeld();
      const isNew = directory !== "." && !this.has(directory);
      await (isNew && groups.flat().length > 1
        ? this.#addDirectory(groups.flat())
        : this.#replaceFiles(groups, first));
    } catch (error) {
      throw writeError(this.dir, join(this.dir, directory === "." ? first : directory), error);
    }
  }

  /** Writes a file durably from pieces, without holding it in memory. `fill` gives its path as `file`. */
  async putStream<T extends { file: string }>(
    fill: (append: (chunk: Buffer) => void) => Promise<T>,
  ): Promise<T> {
    const fail = (error: unknown): never => {
      throw writeError(this.dir, this.dir, error);
    };
    const onDisk = <R>(write: () => R): R => {
      try {
        return write();
      } catch (error) {
        return fail(error);
      }
    };
    const staged = onDisk(() => this.#staging.write(Buffer.alloc(0)));
    try {
      const result = await fill((chunk) => onDisk(() => appendFileSync(staged, chunk)));
      await this.takeIn(staged, result.file);
      return result;
    } finally {
      rmSync(staged, { force: true });
    }
  }

  /** Gives a whole file that lies in the mirror's state directory its real name, durably. `source` is absolute. */
  async takeIn(source: string, path: string): Promise<void> {
    try {
      await settleAll([flush(source), this.#note(journalEntryOf(path))]);
      await this.#moveIn([[[source, path]]], dirname(path));
    } catch (error) {
      throw writeError(this.dir, join(this.dir, path), error);
    }
  }

  /** Gives a bundle's directory, or a file of the mirror's state, another name beside its own. */
  async move(from: string, to: string): Promise<void> {
    if (!this.has(from)) return;
    try {
      await settleAll([this.#note(from), this.#note(to)]);
      this.lock.assertHeld();
      renameSync(join(this.dir, from), join(this.dir, to));
      await flush(join(this.dir, dirname(to)));
    } catch (error) {
      throw writeError(this.dir, join(this.dir, from), error);
    }
  }

  async remove(path: string): Promise<void> {
    if (!this.has(path)) return;
    try {
      this.lock.assertHeld();
      if (dirname(path) !== ".") await this.#note(journalEntryOf(path));
      unlinkSync(join(this.dir, path));
      await flush(join(this.dir, dirname(path)));
    } catch (error) {
      throw writeError(this.dir, join(this.dir, path), error);
    }
  }

  /** Removes a bundle with all that it holds. It first takes another name, so that a kill leaves none of it half there. */
  async removeDirectory(path: string): Promise<void> {
    if (!this.has(path)) return;
    try {
      await this.#note(path);
      this.lock.assertHeld();
      const doomed = this.#staging.newPath();
      renameSync(join(this.dir, path), doomed);
      await flush(join(this.dir, dirname(path)));
      rmSync(doomed, { recursive: true });
    } catch (error) {
      throw writeError(this.dir, join(this.dir, path), error);
    }
  }

  /**
   * The top-level files and bundle directories that may have changed since `forgetChanges`, crashes
   * included: a path is noted before it is replaced. Undefined means that any path may have.
   */
  changedPaths(): string[] | undefined {
    return this.#loadJournal().list();
  }

  /** Call it once the changes are safely elsewhere. */
  async forgetChanges(): Promise<void> {
    await this.put(JOURNAL, Buffer.alloc(0));
    this.#journal = undefined;
  }

  /** For when another program has written to the mirror. */
  async assumeAllChanged(): Promise<void> {
    await this.remove(JOURNAL);
    this.#journal = undefined;
  }

  async close(): Promise<void> {
    try {
      unlessMissing(() => this.#staging.clear());
    } finally {
      await this.lock.release();
    }
  }

  async #replaceFiles(groups: readonly Writes[], first: string): Promise<void> {
    const stage = async ([path, bytes]: Writes[number]): Promise<readonly [string, string]> => [
      await this.#staging.writeDurably(bytes),
      path,
    ];
    const [staged] = await settleAll([
      settleAll(groups.map((group) => settleAll(group.map(stage)))),
      this.#note(journalEntryOf(first)),
    ]);
    await this.#moveIn(staged, dirname(first));
  }

  /** A new bundle is put together in the staging directory. One rename then brings in all of it, or none. */
  async #addDirectory(writes: Writes): Promise<void> {
    const first = writes[0]?.[0] ?? "";
    const [directory, staged] = [dirname(first), this.#staging.newPath()];
    makeDirectory(staged, this.modes.directory);
    const files = writes.map(([path, bytes]) =>
      this.#staging.writeDurably(bytes, `${staged}/${basename(path)}`),
    );
    await settleAll([...files, flush(staged), this.#note(journalEntryOf(first))]);
    await this.#moveIn([[[staged, directory]]], dirname(directory));
  }

  /** Gives what is staged and flushed its real names in `directory`, durably and group by group. */
  async #moveIn(staged: (readonly [source: string, path: string])[][], directory: string): Promise<void> {
    const grown = this.#makeDirectories(directory);
    for (const group of staged.filter(({ length }) => length > 0)) {
      this.lock.assertHeld();
      for (const [source, path] of group) renameSync(source, join(this.dir, path));
      await settleAll([directory, ...grown.splice(0)].map((path) => flush(join(this.dir, path))));
    }
  }

  #loadJournal(): PathLog {
    return (this.#journal ??= new PathLog(this.dir, JOURNAL));
  }

  async #note(path: string): Promise<void> {
    if (path.startsWith(STATE_DIRECTORY)) return;
    if (!this.uncounted.has(path)) this.contentWrites++;
    await this.#loadJournal().add(path);
  }

  /** Makes each level, refusing links, and gives the directories that gained an entry. */
  #makeDirectories(path: string): string[] {
    if (path === ".") return [];
    const grown = this.#makeDirectories(dirname(path));
    return makeDirectory(join(this.dir, path), this.modes.directory) ? [...grown, dirname(path)] : grown;
  }
}

/** Locks an existing mirror, so that no sync changes it while you read it. Close the store when done. */
export async function lockMirror(dir: string, options: { signal?: AbortSignal } = {}): Promise<Store> {
  const path = checkPath(dir);
  readManifest(path);
  return Store.open(path, options.signal);
}
