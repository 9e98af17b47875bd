import { constants } from "node:fs";
import { appendFile } from "node:fs/promises";
import { join } from "node:path";
import { readBytes } from "../format/json.js";
import { writeError } from "./write-error.js";

/** A set of paths in a file, one a line, that only grows. While the file is absent, nothing is noted. */
export class PathLog {
  readonly #dir: string;
  readonly #file: string;
  #entries: Map<string, Promise<void> | undefined> | undefined;

  constructor(dir: string, path: string) {
    this.#dir = dir;
    this.#file = join(dir, path);
    this.reload();
  }

  /** Call it after the file was emptied or removed. */
  reload(): void {
    const lines = readBytes(this.#file)?.toString().split("\n");
    this.#entries = lines && new Map(lines.filter(Boolean).map((line) => [line, undefined]));
  }

  get exists(): boolean {
    return this.#entries !== undefined;
  }

  has(path: string): boolean {
    return this.#entries?.has(path) ?? false;
  }

  list(): string[] | undefined {
    return this.#entries && [...this.#entries.keys()];
  }

  /** Resolves once the path is on disk. */
  async add(path: string): Promise<void> {
    if (this.#entries && !this.#entries.has(path)) {
      // The first newline ends a line that a crash may have cut.
      this.#entries.set(path, this.#append(`\n${path}\n`));
    }
    await this.#entries?.get(path);
  }

  async #append(text: string): Promise<void> {
    const flag = constants.O_WRONLY | constants.O_APPEND | constants.O_NOFOLLOW;
    await appendFile(this.#file, text, { flag, flush: true }).catch((error: unknown) => {
      throw writeError(this.#dir, this.#file, error);
    });
  }
}
