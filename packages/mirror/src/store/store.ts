import { appendFileSync, lstatSync, renameSync, rmSync, unlinkSync } from "node:fs";
import { dirname, join } from "node:path";
import type { Lock } from "@x/dirlock";
import { unlessMissing } from "../errors.js";
import { fileTooLarge, MAX_FILE_BYTES, readBytes, readIntactJson } from "../format/json.js";
import { CHANGED_FILE, MANIFEST_FILE, STATE_DIRECTORY } from "../format/layout.js";
import { readManifest } from "../format/manifest.js";
import { checkPath } from "../format/path.js";
import { serialise } from "../format/serialise.js";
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
    get: (name) => readIntactJson(join(this.dir, STATE_DIRECTORY, "cache", `${name}.json`)),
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
      const staged = groups.map((group) =>
        group.map(([path, bytes]) => [this.#staging.write(bytes), path] as const),
      );
      await this.#moveIn(staged, first);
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
      await this.#moveIn([[[staged, result.file]]], result.file).catch(fail);
      return result;
    } finally {
      rmSync(staged, { force: true });
    }
  }

  async remove(path: string): Promise<void> {
    if (!this.has(path)) return;
    try {
      this.lock.assertHeld();
      if (dirname(path) !== ".") await this.#note(dirname(path));
      unlinkSync(join(this.dir, path));
      await flush(join(this.dir, dirname(path)));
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

  /** Gives staged files their real names, durably and group by group. `first` is the first of those names. */
  async #moveIn(staged: (readonly [source: string, path: string])[][], first: string): Promise<void> {
    const directory = dirname(first);
    await settleAll([
      ...staged.flat().map(([source]) => flush(source)),
      this.#note(directory === "." ? first : directory),
    ]);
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
