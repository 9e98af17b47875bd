import { TransactionError } from "../errors.js";
import type { ObjectReader, Oid } from "../store/objects.js";
import type { PackWriter } from "../store/pack-writer.js";
import { showName, type Name } from "./paths.js";
import { encodeTree, MODE, parseTree, type Entry } from "./tree-format.js";

export interface Change {
  path: string;
  kind: "added" | "modified" | "deleted";
}

export interface DirectoryEntry {
  name: string;
  type: "file" | "directory" | "symlink" | "submodule";
}

const NOTHING: ReadonlyMap<Name, Entry> = new Map();

/** A directory that the transaction has looked into: what the parent commit has, and the edits over that. */
class Directory {
  readonly mode = MODE.directory;
  readonly oid: Oid | undefined;
  readonly base: ReadonlyMap<Name, Entry>;
  readonly edits = new Map<Name, Node | undefined>();

  constructor(oid?: Oid, base = NOTHING) {
    this.oid = oid;
    this.base = base;
  }

  get(name: Name): Node | undefined {
    return this.edits.has(name) ? this.edits.get(name) : this.base.get(name);
  }

  *names(): Iterable<Name> {
    yield* this.base.keys();
    for (const name of this.edits.keys()) if (!this.base.has(name)) yield name;
  }
}

type Node = Entry | Directory;

/** Git has no empty directories, so one whose files were all deleted is gone. */
function exists(node: Node | undefined): node is Node {
  if (!(node instanceof Directory)) return node !== undefined;
  for (const name of node.names()) if (exists(node.get(name))) return true;
  return false;
}

const isSame = (a: Node | undefined, b: Node | undefined): boolean =>
  a?.oid === b?.oid && a?.mode === b?.mode;

function typeOf({ mode }: Node): DirectoryEntry["type"] {
  return (["directory", "symlink", "submodule"] as const).find((type) => MODE[type] === mode) ?? "file";
}

function conflict(names: Name[], node: Node, wanted: string): TransactionError {
  const path = JSON.stringify(showName(names.join("/")));
  return new TransactionError("path_conflict", `${path} is a ${typeOf(node)}, not a ${wanted}.`);
}

/** The files of a transaction. It reads only the directories that are asked about. */
export class Tree {
  readonly #reader: ObjectReader;
  readonly #root: Directory;

  private constructor(reader: ObjectReader, root: Directory) {
    this.#reader = reader;
    this.#root = root;
  }

  static async open(reader: ObjectReader, oid: Oid | undefined): Promise<Tree> {
    return new Tree(reader, oid === undefined ? new Directory() : await Tree.#load(reader, oid));
  }

  static async #load(reader: ObjectReader, oid: Oid): Promise<Directory> {
    return new Directory(oid, parseTree(await reader.read(oid), oid.length));
  }

  async #open(node: Node): Promise<Directory> {
    return node instanceof Directory ? node : Tree.#load(this.#reader, node.oid);
  }

  /** Walks down to a directory. Without `create`, one that is not there reads as empty. */
  async #directory(names: Name[], create: boolean): Promise<Directory> {
    let directory = this.#root;
    for (const [depth, name] of names.entries()) {
      let node = directory.get(name);
      if (!(node instanceof Directory)) {
        if (node?.mode !== MODE.directory && !create) return new Directory();
        if (node && node.mode !== MODE.directory)
          throw conflict(names.slice(0, depth + 1), node, "directory");
        node = node ? await this.#open(node) : new Directory();
        directory.edits.set(name, node);
      }
      directory = node;
    }
    return directory;
  }

  /** The file or link at a path, and the means to replace it. Anything else there is a conflict. */
  async file(names: Name[], create: boolean): Promise<{ entry?: Entry; set: (entry?: Entry) => void }> {
    const directory = await this.#directory(names.slice(0, -1), create);
    const name = names.at(-1) ?? "";
    const node = directory.get(name);
    const set = (entry?: Entry): void => void directory.edits.set(name, entry);
    if (!exists(node)) return { set };
    if (node instanceof Directory || node.mode === MODE.directory || node.mode === MODE.submodule) {
      throw conflict(names, node, "file");
    }
    return { entry: node, set };
  }

  async deleteDirectory(names: Name[]): Promise<boolean> {
    const parent = await this.#directory(names.slice(0, -1), false);
    const name = names.at(-1) ?? "";
    const node = parent.get(name);
    if (!exists(node)) return false;
    if (node.mode !== MODE.directory) throw conflict(names, node, "directory");
    parent.edits.set(name, undefined);
    return true;
  }

  async list(names: Name[]): Promise<DirectoryEntry[]> {
    const directory = await this.#directory(names, false);
    return [...directory.names()].sort().flatMap((name) => {
      const node = directory.get(name);
      return exists(node) ? [{ name: showName(name), type: typeOf(node) }] : [];
    });
  }

  async changes(): Promise<Change[]> {
    const changes: Change[] = [];
    await this.#compare(this.#root, this.#root, "", changes);
    return changes.sort((a, b) => (a.path < b.path ? -1 : 1));
  }

  /** Compares the base of `before` with what `after` holds now. */
  async #compare(before: Directory, after: Directory, prefix: string, changes: Change[]): Promise<void> {
    const names = before === after ? after.edits.keys() : new Set([...before.base.keys(), ...after.names()]);
    for (const name of names) {
      const [was, is] = [before.base.get(name), after.get(name)];
      if (!(is instanceof Directory) && isSame(was, is)) continue;
      const path = prefix + showName(name);
      const [wasFile, isFile] = [was, is].map((node) => node !== undefined && node.mode !== MODE.directory);
      if (wasFile || isFile)
        changes.push({ path, kind: !wasFile ? "added" : isFile ? "modified" : "deleted" });
      if (was?.mode !== MODE.directory && is?.mode !== MODE.directory) continue;

      const now = is && !isFile ? await this.#open(is) : new Directory();
      const old = was && !wasFile ? was : undefined;
      const then = old?.oid === now.oid ? now : old ? await this.#open(old) : new Directory();
      await this.#compare(then, now, `${path}/`, changes);
    }
  }

  /** Writes the directories that changed. Resolves to the root's id, or to nothing if that is as it was. */
  async write(pack: PackWriter, yieldIfBusy: () => Promise<void> | undefined): Promise<Oid | undefined> {
    async function store(directory: Directory): Promise<Oid | undefined> {
      let entries: Map<Name, Entry> | undefined;
      for (const [name, node] of directory.edits) {
        let entry = node as Entry | undefined;
        if (node instanceof Directory) {
          const oid = await store(node);
          entry = oid === undefined ? undefined : { mode: node.mode, oid };
        }
        if (isSame(entry, directory.base.get(name))) continue;
        entries ??= new Map(directory.base);
        if (entry) entries.set(name, entry);
        else entries.delete(name);
      }
      directory.edits.clear();
      await yieldIfBusy();
      if (!entries) return directory.oid;
      return entries.size === 0 ? undefined : pack.add("tree", encodeTree(entries));
    }

    const oid = await store(this.#root);
    if (oid === this.#root.oid) return undefined;
    return oid ?? pack.add("tree", Buffer.alloc(0));
  }
}
