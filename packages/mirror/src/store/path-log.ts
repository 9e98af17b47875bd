import { constants } from "node:fs";
import { appendFile } from "node:fs/promises";
import { readBytes } from "../format/json.js";

/** A set of paths in a file, one a line, that only grows. While the file is absent, nothing is noted. */
export class PathLog {
  readonly #file: string;
  #entries: Map<string, Promise<void> | undefined> | undefined;

  constructor(file: string) {
    this.#file = file;
    const lines = readBytes(file)?.toString().split("\n");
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
      const flag = constants.O_WRONLY | constants.O_APPEND | constants.O_NOFOLLOW;
      // The first newline ends a line that a crash may have cut.
      this.#entries.set(path, appendFile(this.#file, `\n${path}\n`, { flag, flush: true }));
    }
    await this.#entries?.get(path);
  }
}
