// The file in an export that names all that was written there, with checksums. By it a later export tells its own
// files from anybody else's, and from those that were edited.
import { appendFileSync, lstatSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { crc32 } from "node:zlib";
import { unlessMissing } from "@x/format";

/** One line for each file: its checksum, a space and its path. A note has `NOTE` in place of a checksum. */
export const RECORD = ".forge-sync-export";
const NOTE = "note";

/** Gives the two parts of each line, or undefined if no export has been here. */
function readLines(root: string): [string, string][] | undefined {
  const path = join(root, RECORD);
  if (!unlessMissing(() => lstatSync(path))?.isFile()) return undefined;
  const lines = readFileSync(path, "utf8").matchAll(/^\uFEFF?(\w+) ([^\r\n]+)/gm);
  return Array.from(lines, ([, first = "", rest = ""]) => [first, rest]);
}

/** What earlier exports have noted for later ones, oldest first. */
export function readNotes(root: string): string[] {
  return readLines(root)?.flatMap(([first, rest]) => (first === NOTE ? rest : [])) ?? [];
}

export class ExportRecord {
  readonly exists: boolean;
  readonly #root: string;
  readonly #mode: number;
  /** By path. A file has several after an export that was killed. */
  readonly #checksums = new Map<string, number[]>();
  readonly #notes: string[] = [];

  constructor(root: string, fileMode: number) {
    this.#root = root;
    this.#mode = fileMode;
    const lines = readLines(root);
    this.exists = lines !== undefined;
    for (const [first, path] of lines ?? [])
      if (first !== NOTE) this.#checksums.set(path, [...(this.#checksums.get(path) ?? []), Number(first)]);
  }

  get paths(): string[] {
    return [...this.#checksums.keys()];
  }

  has(path: string): boolean {
    return this.#checksums.has(path);
  }

  /** Whether an export wrote just these bytes there. */
  matches(path: string, bytes: Buffer): boolean {
    return this.#checksums.get(path)?.includes(crc32(bytes)) ?? false;
  }

  /** A power cut can leave a file empty, and git can check it out with other line endings. Neither is an edit. */
  isUnedited(path: string, bytes: Buffer): boolean {
    if (!this.has(path)) return false;
    if (bytes.length === 0 || this.matches(path, bytes)) return true;
    return this.matches(path, Buffer.from(bytes.toString("latin1").replaceAll("\r\n", "\n"), "latin1"));
  }

  /** Call it before the file is written, so that an export that is killed leaves no file that is not named. */
  add(path: string, bytes: Buffer): void {
    const checksum = crc32(bytes);
    if (!this.#checksums.get(path)?.includes(checksum)) this.#append(`${checksum} ${path}`);
    this.#checksums.set(path, [checksum]);
  }

  note(text: string): void {
    this.#notes.push(`${NOTE} ${text}`);
    if (!readNotes(this.#root).includes(text)) this.#append(`${NOTE} ${text}`);
  }

  /** The whole record anew, with only these files and this export's notes. */
  bytesFor(paths: Iterable<string>): Buffer {
    const lines = [...paths].flatMap(
      (path) => this.#checksums.get(path)?.map((sum) => `${sum} ${path}`) ?? [],
    );
    return Buffer.from([...lines, ...this.#notes].sort().join("\n"));
  }

  #append(line: string): void {
    appendFileSync(join(this.#root, RECORD), `\n${line}`, { mode: this.#mode });
  }
}
