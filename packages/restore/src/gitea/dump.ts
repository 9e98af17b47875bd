// The directory that `restore-repo` reads. It is made beside its place, and takes its name only when it is whole.
import {
  chmodSync,
  constants,
  copyFileSync,
  existsSync,
  mkdirSync,
  mkdtempSync,
  readdirSync,
  realpathSync,
  renameSync,
  rmSync,
  statSync,
  writeFileSync,
} from "node:fs";
import { basename, dirname, join, resolve, sep } from "node:path";
import { RestoreError } from "../errors.js";
import { storable } from "../remarks.js";

/** Raw, these fail the importer's YAML parser, or are read as line breaks. */
const NEEDS_ESCAPE = /[\u007f-\u009f\u2028\u2029\ufeff\ufffe\uffff]/g;

/** The importer takes JSON for YAML. */
function asYaml(value: unknown): string {
  const json = JSON.stringify(
    value,
    (_key, each: unknown) => (typeof each === "string" ? storable(each) : each),
    1,
  );
  return `${json.replace(NEEDS_ESCAPE, (character) => `\\u${character.charCodeAt(0).toString(16).padStart(4, "0")}`)}\n`;
}

/** Resolves symbolic links, also in a path whose end does not exist yet. */
function realPath(path: string): string {
  return existsSync(path) ? realpathSync(path) : join(realPath(dirname(path)), basename(path));
}

/** Where an export goes. */
export interface Output {
  /** Makes the directories that lead to a file, and gives its present path. */
  pathOf(name: string): string;
  write(name: string, value: unknown): void;
  copy(path: string, name: string): void;
  /** Whether its repositories may read the mirror's objects where they are. */
  borrows?: boolean;
}

export class Dump implements Output {
  /** Where it will be. */
  readonly out: string;
  readonly #draft: string;
  readonly #mirror: string;

  constructor(out: string, mirror: string) {
    this.out = realPath(resolve(out));
    this.#mirror = mirror;
    const refusal = (problem: string, hint: string): RestoreError =>
      new RestoreError("ERR_UNSAFE_DESTINATION", `${this.out} ${problem}.`, hint);
    if (`${this.out}${sep}`.startsWith(`${mirror}${sep}`))
      throw refusal(`is within the mirror in ${mirror}`, "Export to a directory outside it.");
    if (existsSync(this.out) && (!statSync(this.out).isDirectory() || readdirSync(this.out).length > 0))
      throw refusal("is not empty", "This format needs a new or empty directory.");
    mkdirSync(dirname(this.out), { recursive: true });
    // Only its owner can enter this, whatever the modes within.
    this.#draft = mkdtempSync(`${this.out}.unfinished-`);
  }

  pathOf(name: string): string {
    mkdirSync(dirname(join(this.#draft, name)), { recursive: true });
    return join(this.#draft, name);
  }

  write(name: string, value: unknown): void {
    writeFileSync(this.pathOf(name), asYaml(value));
  }

  copy(path: string, name: string): void {
    copyFileSync(path, this.pathOf(name), constants.COPYFILE_FICLONE);
  }

  finish(): void {
    // Nobody may read it who may not read the mirror.
    chmodSync(this.#draft, (statSync(this.#mirror).mode & 0o777) | 0o700);
    renameSync(this.#draft, this.out);
  }

  discard(): void {
    rmSync(this.#draft, { recursive: true, force: true });
  }
}
