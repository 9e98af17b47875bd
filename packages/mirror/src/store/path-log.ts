import { constants } from "node:fs";
import { appendFile } from "node:fs/promises";
import { join } from "node:path";
import { readBytes } from "@x/format";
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

  /** Resolves once the paths are on disk. */
  async add(...paths: string[]): Promise<void> {
    const entries = this.#entries;
    if (!entries) return;
    const added = paths.filter((path) => !entries.has(path));
    // The first newline ends a line that a crash may have cut.
    const written = added.length > 0 ? this.#append(`\n${added.join("\n")}\n`) : undefined;
    for (const path of added) entries.set(path, written);
    for (const path of paths) await entries.get(path);
  }

  async #append(text: string): Promise<void> {
    const flag = constants.O_WRONLY | constants.O_APPEND | constants.O_NOFOLLOW;
    await appendFile(this.#file, text, { flag, flush: true }).catch((error: unknown) => {
      throw writeError(this.#dir, this.#file, error);
    });
  }
}
