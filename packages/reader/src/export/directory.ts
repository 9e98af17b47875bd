// The directory that an export writes to. Other people's files may be there too, and it never replaces, removes
// or follows one of those, or a file of its own that was edited.
import {
  chmodSync,
  lstatSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  renameSync,
  rmdirSync,
  rmSync,
  statSync,
  writeFileSync,
} from "node:fs";
import { join, posix } from "node:path";
import { messageOf } from "@x/format";
import { ReaderError } from "../errors.js";
import type { Conflict } from "./conflicts.js";
import { ExportRecord, RECORD } from "./record.js";

const UNFINISHED = /^\.forge-sync-export\.\d+$/;
/** Git, static hosts, Obsidian and file managers put these in a directory that its owner still thinks of as empty. */
const HOUSEKEEPING = new Set([
  ".git",
  ".nojekyll",
  "CNAME",
  ".obsidian",
  ".DS_Store",
  "Thumbs.db",
  "desktop.ini",
]);

export interface Changes {
  written: number;
  unchanged: number;
  removed: number;
  conflicts: Conflict[];
}

function refusal(message: string, hint: string): ReaderError {
  return new ReaderError("ERR_UNSAFE_DESTINATION", message, hint);
}

export class ExportDirectory {
  readonly #root: string;
  readonly #mode: number;
  readonly #record: ExportRecord;
  /** The paths that the record goes on naming after this export. */
  readonly #kept = new Set<string>();
  readonly #readyFolders = new Set<string>();
  readonly #conflicts = new Map<string, Conflict["reason"]>();
  readonly #counts = { written: 0, unchanged: 0, removed: 0 };

  /** Refuses, before it changes anything, a directory that holds other files and no earlier export. */
  constructor(root: string, directoryMode: number) {
    this.#root = root;
    this.#mode = directoryMode;
    const stats = statSync(root, { throwIfNoEntry: false });
    if (stats && !stats.isDirectory())
      throw refusal(`${root} is not a directory.`, "Choose a new or empty one.");
    this.#record = new ExportRecord(root, this.#fileMode);
    const other = stats && !this.#record.exists && readdirSync(root).find((name) => !HOUSEKEEPING.has(name));
    if (other) {
      const hint = "Export to a new or empty directory. Other files can be added after the first export.";
      throw refusal(`${root} holds ${other}, which no export wrote. Nothing was changed.`, hint);
    }
    this.#prepare(".");
  }

  /** Keeps one line of text for the next export. It is there even if this one is killed. */
  note(text: string): void {
    this.#record.note(text);
  }

  /** Leaves a file alone if it holds these bytes already, or somebody's own. `path` has forward slashes. */
  write(path: string, content: string | Buffer): void {
    try {
      this.#write(path, typeof content === "string" ? Buffer.from(content) : content);
    } catch (error) {
      const message = `${join(this.#root, path)} could not be written: ${messageOf(error)}`;
      throw new ReaderError(
        "ERR_WRITE_FAILED",
        message,
        "The mirror is unharmed. The next export finishes the work.",
      );
    }
  }

  /** Removes the files of earlier exports that this one did not write, except those to `keep`. */
  finish(keep: (path: string) => boolean): Changes {
    const leftOver = this.#record.paths.filter((path) => !this.#kept.has(path));
    this.#sweep(".", byPlace(leftOver), keep);
    this.#replace(RECORD, this.#record.bytesFor(this.#kept), this.#read(RECORD));
    const conflicts = Array.from(this.#conflicts, ([path, reason]) => ({ path, reason }));
    return { ...this.#counts, conflicts: conflicts.sort((a, b) => a.path.localeCompare(b.path, "en")) };
  }

  get #fileMode(): number {
    return this.#mode & 0o666;
  }

  /** Gives "other" for a directory, a symbolic link or anything else that is no plain file. */
  #read(path: string): Buffer | "other" | undefined {
    const stats = lstatSync(join(this.#root, path), { throwIfNoEntry: false });
    return stats && (stats.isFile() ? readFileSync(join(this.#root, path)) : "other");
  }

  /** A file is judged just before it is replaced, since somebody may edit it while a long export runs. */
  #write(path: string, bytes: Buffer): void {
    this.#kept.add(path);
    const obstacle = this.#prepare(posix.dirname(path));
    if (obstacle !== undefined) {
      // If earlier files were moved behind a link, their texts can still be reached through it.
      if (this.#conflicts.get(obstacle) !== "outdated")
        this.#conflicts.set(obstacle, this.#record.has(path) ? "outdated" : "foreign");
      return;
    }
    const old = this.#read(path);
    if (old === "other" || (old && !old.equals(bytes) && !this.#record.isUnedited(path, old))) {
      const ofOwnFile = this.#record.matches(path, bytes) ? "edited" : "outdated";
      this.#conflicts.set(path, this.#record.has(path) ? ofOwnFile : "foreign");
      return;
    }
    this.#record.add(path, bytes);
    this.#counts[this.#replace(path, bytes, old) ? "written" : "unchanged"]++;
  }

  /**
   * Removes what is left over in a folder. It goes by what is on the disk, so no path in the record can lead it
   * out of the export. An edited file stays in the record, so that every export tells of it until it is gone.
   */
  #sweep(folder: string, leftOver: Map<string, string[]>, keep: (path: string) => boolean): void {
    for (const entry of readdirSync(join(this.#root, folder), { withFileTypes: true })) {
      const path = posix.join(folder, entry.name);
      const target = join(this.#root, path);
      if (entry.isFile() && UNFINISHED.test(path)) rmSync(target, { force: true });
      const paths = leftOver.get(path);
      if (!paths || HOUSEKEEPING.has(path)) continue;
      if (entry.isDirectory()) {
        this.#sweep(path, leftOver, keep);
        if (!this.#record.has(path) && readdirSync(target).length === 0) rmdirSync(target);
        continue;
      }
      if (!paths.every(keep)) {
        const old = this.#read(path);
        if (old instanceof Buffer && this.#record.isUnedited(path, old)) {
          rmSync(target, { force: true });
          this.#counts.removed++;
          continue;
        }
        this.#conflicts.set(path, "withdrawn");
      }
      for (const each of paths) this.#kept.add(each);
    }
  }

  /** Makes a folder, or gives the path of what stands in its way. */
  #prepare(folder: string): string | undefined {
    if (this.#readyFolders.has(folder)) return undefined;
    const obstacle = folder === "." ? undefined : this.#prepare(posix.dirname(folder));
    if (obstacle !== undefined) return obstacle;
    const path = join(this.#root, folder);
    if (lstatSync(path, { throwIfNoEntry: false })?.isDirectory() === false) return folder;
    mkdirSync(path, { recursive: true, mode: this.#mode });
    // Modes are set outright, since the umask would take the group's rights away.
    setMode(path, this.#mode);
    this.#readyFolders.add(folder);
    return undefined;
  }

  #replace(path: string, bytes: Buffer, old: Buffer | "other" | undefined): boolean {
    const target = join(this.#root, path);
    const isChanged = !(old instanceof Buffer && old.equals(bytes));
    if (isChanged) {
      // By way of a rename, nobody who reads the export meets half a file.
      const unfinished = join(this.#root, `${RECORD}.${process.pid}`);
      writeFileSync(unfinished, bytes, { mode: this.#fileMode });
      renameSync(unfinished, target);
    }
    setMode(target, this.#fileMode);
    return isChanged;
  }
}

/** Keeps the set-group-id bit, by which a shared directory hands on its group. */
function setMode(path: string, mode: number): void {
  const now = statSync(path).mode;
  if ((now & 0o777) !== mode) chmodSync(path, mode | (now & 0o2000));
}

/** Lists each path under itself and under every folder above it: "a/b" under "a" and "a/b". */
function byPlace(paths: readonly string[]): Map<string, string[]> {
  const places = new Map<string, string[]>();
  for (const path of paths) {
    for (const { index } of path.matchAll(/\/|$/g)) {
      const below = places.get(path.slice(0, index)) ?? [];
      places.set(path.slice(0, index), below);
      below.push(path);
    }
  }
  return places;
}
