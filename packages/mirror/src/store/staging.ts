import { closeSync, fchmodSync, fsync, openSync, readdirSync, rmSync, writeFileSync } from "node:fs";
import { promisify } from "node:util";
import { makeDirectory, type Modes } from "./permissions.js";

const fsyncAsync = promisify(fsync);

/** Flushes a file or a directory, off the main thread. */
export async function flush(path: string): Promise<void> {
  await flushAndClose(openSync(path, "r"));
}

async function flushAndClose(fd: number): Promise<void> {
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

  /** A name that nothing has yet. */
  newPath(): string {
    return `${this.#prefix}${this.#count++}`;
  }

  /** Gives the path of a new file that holds all of `bytes`. */
  write(bytes: Buffer): string {
    const path = this.newPath();
    closeSync(this.#create(path, bytes));
    return path;
  }

  /** The same, once the file is on disk. */
  async writeDurably(bytes: Buffer, path = this.newPath()): Promise<string> {
    await flushAndClose(this.#create(path, bytes));
    return path;
  }

  #create(path: string, bytes: Buffer): number {
    const fd = openSync(path, "wx", this.#mode);
    try {
      // The umask would take a group's rights away.
      fchmodSync(fd, this.#mode);
      writeFileSync(fd, bytes);
      return fd;
    } catch (error) {
      closeSync(fd);
      rmSync(path);
      throw error;
    }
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
