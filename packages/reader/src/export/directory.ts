// The directory that an export owns. A record in it names every file that an export wrote, so that a later
// one can tell them from anybody else's, which it must never replace or remove.
import {
  chmodSync,
  existsSync,
  appendFileSync,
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
import { crc32 } from "node:zlib";
import { messageOf, unlessMissing } from "@x/format";
import { ReaderError } from "../errors.js";

/** One line for each file: its checksum, a space and its path. A note has `NOTE` in place of a checksum. */
const RECORD = ".forge-sync-export";
const NOTE = "note ";
const UNFINISHED = /^\.forge-sync-export\.\d+$/;
/** File managers leave these in any directory that they show. */
const FILE_MANAGER_FILES = /(^|\/)(\.DS_Store|Thumbs\.db|desktop\.ini)$/;

export interface Changes {
  written: number;
  unchanged: number;
  removed: number;
}

function refusal(message: string, hint: string): ReaderError {
  return new ReaderError("ERR_UNSAFE_DESTINATION", message, hint);
}

function recordLine(path: string, bytes: Buffer): string {
  return `${crc32(bytes)} ${path}`;
}

function readRecord(root: string): string[] {
  return unlessMissing(() => readFileSync(join(root, RECORD), "utf8"))?.split("\n") ?? [];
}

/** What earlier exports have noted for later ones, oldest first. */
export function readNotes(root: string): string[] {
  return readRecord(root).flatMap((line) => (line.startsWith(NOTE) ? line.slice(NOTE.length) : []));
}

export class ExportDirectory {
  readonly #root: string;
  readonly #mode: number;
  readonly #recorded: Set<string>;
  readonly #oldFiles = new Set<string>();
  readonly #oldFolders: string[] = [];
  readonly #readyFolders = new Set<string>();
  readonly #lines: string[] = [];
  readonly #changes: Changes = { written: 0, unchanged: 0, removed: 0 };

  /** Refuses, before it changes anything, a directory that holds what no export wrote. */
  constructor(root: string, directoryMode: number) {
    this.#root = root;
    this.#mode = directoryMode;
    const stats = statSync(root, { throwIfNoEntry: false });
    if (stats && !stats.isDirectory())
      throw refusal(`${root} is not a directory.`, "Choose a new or empty one.");
    this.#recorded = new Set(readRecord(root).filter((line) => line !== "" && !line.startsWith(NOTE)));
    const paths = Array.from(this.#recorded, (line) => line.slice(line.indexOf(" ") + 1));
    if (stats) this.#scan(".", new Set(paths.flatMap(withFolders)));
    this.#prepare(".");
  }

  /** Keeps one line of text for the next export. It is there even if this one is killed. */
  note(text: string): void {
    this.#lines.push(NOTE + text);
    if (!readNotes(this.#root).includes(text))
      appendFileSync(join(this.#root, RECORD), `\n${NOTE}${text}`, { mode: this.#fileMode });
  }

  /** Leaves a file alone if it holds these bytes already. `path` has forward slashes. */
  write(path: string, content: string | Buffer): void {
    const bytes = typeof content === "string" ? Buffer.from(content) : content;
    const line = recordLine(path, bytes);
    this.#lines.push(line);
    try {
      // The record comes first, so that an export that is killed leaves no file that it does not name.
      if (!this.#recorded.has(line))
        appendFileSync(join(this.#root, RECORD), `\n${line}`, { mode: this.#fileMode });
      const isWritten = this.#put(path, bytes, this.#oldFiles.delete(path));
      this.#changes[isWritten ? "written" : "unchanged"]++;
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
    for (const path of this.#oldFiles) {
      const kept = keep(path) && this.#read(path);
      if (kept) this.#lines.push(recordLine(path, kept));
      else rmSync(join(this.#root, path), { force: true });
      if (!kept && !UNFINISHED.test(path)) this.#changes.removed++;
    }
    for (const folder of this.#oldFolders) {
      const path = join(this.#root, folder);
      if (readdirSync(path).length === 0) rmdirSync(path);
    }
    this.#put(RECORD, Buffer.from(this.#lines.sort().join("\n")), existsSync(join(this.#root, RECORD)));
    return this.#changes;
  }

  get #fileMode(): number {
    return this.#mode & 0o666;
  }

  #read(path: string): Buffer | undefined {
    return unlessMissing(() => readFileSync(join(this.#root, path)));
  }

  #scan(folder: string, known: Set<string>): void {
    for (const entry of readdirSync(join(this.#root, folder), { withFileTypes: true })) {
      const path = posix.join(folder, entry.name);
      if (entry.isFile() && (path === RECORD || FILE_MANAGER_FILES.test(path))) continue;
      if (entry.isDirectory() && known.has(`${path}/`)) {
        this.#scan(path, known);
        this.#oldFolders.push(path);
      } else if (entry.isFile() && (known.has(path) || UNFINISHED.test(path))) {
        this.#refuseEditedNote(path);
        this.#oldFiles.add(path);
      } else {
        const hint = "Move it away, or export to a new or empty directory.";
        throw refusal(`${this.#root} holds ${path}, which no export wrote. Nothing was changed.`, hint);
      }
    }
  }

  /** People keep Markdown files among their notes, and write in them. */
  #refuseEditedNote(path: string): void {
    const bytes = path.endsWith(".md") ? this.#read(path) : undefined;
    if (!bytes?.length || this.#recorded.has(recordLine(path, bytes))) return;
    const message = `${join(this.#root, path)} has been edited since it was exported. Nothing was changed.`;
    throw refusal(message, "Move it away to keep your words, or delete it to have it written again.");
  }

  /** Modes are set outright, since the umask would take the group's rights away. */
  #prepare(folder: string): void {
    if (this.#readyFolders.has(folder)) return;
    if (folder !== ".") this.#prepare(posix.dirname(folder));
    const path = join(this.#root, folder);
    mkdirSync(path, { recursive: true, mode: this.#mode });
    setMode(path, this.#mode);
    this.#readyFolders.add(folder);
  }

  #put(path: string, bytes: Buffer, exists: boolean): boolean {
    this.#prepare(posix.dirname(path));
    const target = join(this.#root, path);
    const isChanged = !exists || !this.#read(path)?.equals(bytes);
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

/** "a/b/c" gives "a/", "a/b/" and itself. */
function withFolders(path: string): string[] {
  return [...Array.from(path.matchAll(/\//g), ({ index }) => path.slice(0, index + 1)), path];
}
