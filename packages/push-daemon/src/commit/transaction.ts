import { Readable } from "node:stream";
import { setImmediate } from "node:timers/promises";
import type { ObjectReader, Oid } from "../store/objects.js";
import type { PackWriter } from "../store/pack-writer.js";
import type { Blobs, Content } from "./blobs.js";
import { Operations } from "./operations.js";
import { isReadByGit, splitPath } from "./paths.js";
import { MODE } from "./tree-format.js";
import type { Change, DirectoryEntry, Tree } from "./tree.js";

/** The files of the commit being made. Calls take effect in order, and reads see earlier writes. */
export interface Transaction {
  /** The commit that this one builds on, or null on a new branch. */
  readonly parent: string | null;
  /** Resolves to null if there is no such file. */
  readFile(path: string): Promise<Buffer | null>;
  readFile(path: string, encoding: BufferEncoding): Promise<string | null>;
  /** Resolves to whether that changed the file. */
  writeFile(path: string, content: Content): Promise<boolean>;
  /** Like `writeFile`, with the content of a regular file on disk. A symbolic link is not followed. */
  writeFileFrom(path: string, sourcePath: string): Promise<boolean>;
  /** Resolves to whether there was such a file. */
  deleteFile(path: string): Promise<boolean>;
  /** Deletes a directory with all that it holds. Resolves to whether there was one. */
  deleteDirectory(path: string): Promise<boolean>;
  /** The entries of a directory, by name; none if it does not exist. Default: the top directory. */
  list(path?: string): Promise<DirectoryEntry[]>;
  /** The files that now differ from the parent commit, by path. */
  changes(): Promise<Change[]>;
}

interface Parts {
  parent: string | null;
  tree: Tree;
  blobs: Blobs;
  pack: PackWriter;
  reader: ObjectReader;
  signal: AbortSignal | undefined;
}

interface Applied<T> {
  value: T;
  /** Whether it wrote a file that git-fsck has rules for. */
  needsFsck: boolean;
  /** Resolves to the new tree, if anything changed. */
  writeTree: () => Promise<Oid | undefined>;
}

const LONGEST_TURN_MS = 10;

/** Runs the caller's function. */
export async function runTransaction<T>(
  { parent, tree, blobs, pack, reader, signal }: Parts,
  work: (tx: Transaction) => T | Promise<T>,
): Promise<Applied<T>> {
  const operations = new Operations();
  const streams = new Set<Readable>();
  let needsFsck = false;
  let turnStart = performance.now();

  /** Small files are handled synchronously, so a long run of them has to let the event loop turn. */
  function yieldIfBusy(): Promise<void> | undefined {
    if (performance.now() - turnStart < LONGEST_TURN_MS) return undefined;
    return setImmediate().then(() => void (turnStart = performance.now()));
  }

  function step<Result>(action: () => Promise<Result>): Promise<Result> {
    return operations.add(async () => {
      await yieldIfBusy();
      signal?.throwIfAborted();
      return action();
    });
  }

  function write(path: string, store: (current: Oid | undefined) => Oid | Promise<Oid>): Promise<boolean> {
    return step(async () => {
      const { entry, set } = await tree.file(splitPath(path), true);
      const mode = entry?.mode === MODE.executable ? MODE.executable : MODE.file;
      const oid = await store(entry?.oid);
      if (oid === entry?.oid && mode === entry.mode) return false;
      set({ mode, oid });
      needsFsck ||= isReadByGit(path);
      return true;
    });
  }

  const tx: Transaction = {
    parent,
    readFile: ((path: string, encoding?: BufferEncoding) =>
      step(async () => {
        const { entry } = await tree.file(splitPath(path), false);
        if (!entry) return null;
        const content = pack.read(entry.oid) ?? (await reader.read(entry.oid));
        return encoding ? content.toString(encoding) : content;
      })) as Transaction["readFile"],
    writeFile(path, content) {
      // A stream that fails while it waits its turn would crash the host. Reading it reports the error.
      if (content instanceof Readable)
        streams.add(content.on("error", () => undefined).on("close", () => streams.delete(content)));
      return write(path, (current) => blobs.fromContent(content, current));
    },
    writeFileFrom: (path, sourcePath) => write(path, (current) => blobs.fromFile(sourcePath, current)),
    deleteFile: (path) =>
      step(async () => {
        const { entry, set } = await tree.file(splitPath(path), false);
        if (entry) set();
        return entry !== undefined;
      }),
    deleteDirectory: (path) => step(() => tree.deleteDirectory(splitPath(path))),
    list: (path = "") => step(() => tree.list(path === "" || path === "." ? [] : splitPath(path))),
    changes: () => step(() => tree.changes()),
  };

  let value: T;
  try {
    value = await work(tx);
  } finally {
    await operations.close();
    // A write that failed before it read its stream would leave that open.
    for (const stream of streams) stream.destroy();
  }
  operations.throwUnawaitedFailure();
  return { value, needsFsck, writeTree: () => tree.write(pack, yieldIfBusy) };
}
