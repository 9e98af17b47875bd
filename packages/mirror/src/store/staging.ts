import { closeSync, fsync, lstatSync, openSync, readdirSync, rmSync } from "node:fs";
import { promisify } from "node:util";
import writeFileAtomic from "write-file-atomic";
import { makeDirectory, type Modes } from "./permissions.js";

const fsyncAsync = promisify(fsync);

/** Flushes a file or a directory, off the main thread. */
export async function flush(path: string): Promise<void> {
  const fd = openSync(path, "r");
  try {
    await fsyncAsync(fd);
  } finally {
    closeSync(fd);
  }
}

/** Where files are written whole before they take their real names. */
export class Staging {
  readonly #directory: string;
  readonly #mode: number;
  readonly #prefix: string;
  #count = 0;

  /** `token` is the lock's, so that no two runs share a name. */
  constructor(directory: string, modes: Modes, token: number) {
    this.#directory = directory;
    this.#mode = modes.file;
    this.#prefix = `${directory}/${token}-`;
    makeDirectory(directory, modes.directory);
    // Besides tidying up, this fences a deposed run: what it staged can no longer be renamed.
    this.#remove((name) => !(parseInt(name) >= token));
  }

  /** Gives the path of a new file that holds all of `bytes`. */
  write(bytes: Buffer): string {
    const path = `${this.#prefix}${this.#count++}`;
    writeFileAtomic.sync(path, bytes, { mode: this.#mode, fsync: false });
    // write-file-atomic takes a short write for a whole one.
    const { size } = lstatSync(path);
    if (size === bytes.length) return path;
    rmSync(path);
    throw Object.assign(new Error(`only ${size} of ${bytes.length} bytes fit on the disk`), {
      code: "ENOSPC",
    });
  }

  /** Removes what this run staged and never used. */
  clear(): void {
    this.#remove((name) => `${this.#directory}/${name}`.startsWith(this.#prefix));
  }

  #remove(matches: (name: string) => boolean): void {
    for (const name of readdirSync(this.#directory).filter(matches)) {
      rmSync(`${this.#directory}/${name}`, { force: true, recursive: true });
    }
  }
}
