/**
 * A file layer that knows what a power cut could leave. Calls go through to a real directory, while a
 * model keeps what has been synced apart from what has only been written.
 */
import fs from "node:fs";
import { basename, dirname, join, relative } from "node:path";
import { vi } from "vitest";

const SECTOR = 512;

class File {
  synced;
  written;
  dirty = new Set();

  constructor(bytes = Buffer.alloc(0)) {
    this.synced = this.written = bytes;
  }

  write(bytes, offset) {
    this.resize(Math.max(this.written.length, offset + bytes.length));
    this.written.set(bytes, offset);
    for (let at = offset - (offset % SECTOR); at < offset + bytes.length; at += SECTOR) this.dirty.add(at);
  }

  resize(length) {
    this.written = Buffer.concat([this.written], length);
  }

  sync() {
    this.synced = this.after(() => true);
    this.dirty.clear();
  }

  /** As on Linux, the pages stay readable but count as clean, so no later sync writes them. */
  failSync() {
    this.dirty.clear();
  }

  after(survives) {
    const bytes = Buffer.concat([this.synced], (survives() ? this.written : this.synced).length);
    for (const at of this.dirty) {
      if (at < Math.min(bytes.length, this.written.length) && survives())
        this.written.copy(bytes, at, at, at + SECTOR);
    }
    return bytes;
  }
}

class Directory {
  synced = {};
  /** Each is atomic, and maps names to a node, or to undefined for a removal. */
  changes = [];

  entries(survives = () => true) {
    return Object.assign({}, this.synced, ...this.changes.filter(() => survives()));
  }

  sync() {
    this.synced = this.entries();
    this.changes = [];
  }

  failSync() {
    return undefined;
  }

  after(survives) {
    const entries = Object.entries(this.entries(survives)).filter(([, node]) => node);
    return Object.fromEntries(entries.map(([name, node]) => [name, node.after(survives)]));
  }
}

function load(path) {
  if (fs.statSync(path).isFile()) return new File(fs.readFileSync(path));
  const directory = new Directory();
  for (const name of fs.readdirSync(path)) {
    if (name !== "ledger.lock") directory.synced[name] = load(join(path, name));
  }
  return directory;
}

/** Writes out what `Disk.after` gave. */
export function restore(path, image) {
  if (Buffer.isBuffer(image)) return fs.writeFileSync(path, image);
  fs.rmSync(path, { recursive: true, force: true });
  fs.mkdirSync(path);
  for (const [name, child] of Object.entries(image)) restore(join(path, name), child);
}

export class Disk {
  #root;
  #top;
  #open = new Map();
  #onCall;
  #spies = [];

  /** `onCall({ name, path })` comes before each change. It may throw, or return "skip" to drop a sync. */
  constructor(root, onCall) {
    this.#root = root;
    this.#top = load(root);
    this.#onCall = onCall;
  }

  /** The tree after a power cut now. `survives` decides on each unsynced sector, size and entry. */
  after(survives) {
    return this.#top.after(survives);
  }

  async during(action) {
    this.#interceptNames();
    this.#interceptContents();
    // With the clock stopped every sync seems quick, so the same ones always move to the main thread.
    this.#spies.push(vi.spyOn(performance, "now").mockReturnValue(0));
    try {
      return await action();
    } finally {
      for (const spy of this.#spies.splice(0)) spy.mockRestore();
    }
  }

  #covers(path) {
    return `${path}/`.startsWith(`${this.#root}/`) && !String(path).includes("ledger.lock");
  }

  #node(path) {
    return path === this.#root ? this.#top : this.#node(dirname(path)).entries()[basename(path)];
  }

  #replace(name, replacement) {
    const real = fs[name];
    this.#spies.push(vi.spyOn(fs, name).mockImplementation((...args) => replacement(real, ...args)));
  }

  #announce(name, path) {
    return this.#onCall({ name, path: relative(this.#root, path) || "." });
  }

  #interceptNames() {
    const changes = {
      mkdirSync: (path) => ({ [basename(path)]: new Directory() }),
      rmSync: (path) => ({ [basename(path)]: undefined }),
      linkSync: (from, to) => ({ [basename(to)]: this.#node(from) }),
      renameSync: (from, to) => ({ [basename(from)]: undefined, [basename(to)]: this.#node(from) }),
    };
    for (const [name, describe] of Object.entries(changes)) {
      this.#replace(name, (real, path, argument) => {
        if (!this.#covers(path)) return real(path, argument);
        this.#announce(name, path);
        const result = real(path, argument);
        this.#node(dirname(path)).changes.push(describe(path, argument));
        return result;
      });
    }
    this.#replace("openSync", (real, path, flags, mode) => {
      if (this.#covers(path)) this.#announce("openSync", path);
      const fd = real(path, flags, mode);
      this.#open.delete(fd);
      if (!this.#covers(path)) return fd;
      if (flags.includes("x")) this.#node(dirname(path)).changes.push({ [basename(path)]: new File() });
      this.#open.set(fd, { path, node: this.#node(path) });
      return fd;
    });
  }

  #interceptContents() {
    const { writeSync, ftruncateSync } = fs;
    const write = (name, fd, { path, node }, bytes, start, length, offset) => {
      this.#announce(name, path);
      node?.write(bytes.subarray(start, start + length), offset);
      return writeSync(fd, bytes, start, length, offset);
    };
    const truncate = (name, fd, { path, node }, length) => {
      this.#announce(name, path);
      node?.resize(length);
      ftruncateSync(fd, length);
    };
    const sync = (name, _, { path, node }) => {
      try {
        if (this.#announce(name, path) !== "skip") node?.sync();
      } catch (error) {
        node?.failSync();
        throw error;
      }
    };
    const calls = {
      write,
      writeSync: write,
      ftruncate: truncate,
      fsync: sync,
      fdatasync: sync,
      fdatasyncSync: sync,
    };
    for (const [name, call] of Object.entries(calls)) {
      this.#replace(name, (real, fd, ...args) => {
        const opened = this.#open.get(fd);
        if (!opened) return real(fd, ...args);
        if (name.endsWith("Sync")) return call(name, fd, opened, ...args);
        // It takes effect only when it completes, so a call that nobody waits for shows.
        const done = args.pop();
        setImmediate(() => {
          let outcome;
          try {
            outcome = [null, call(name, fd, opened, ...args)];
          } catch (error) {
            outcome = [error];
          }
          done(...outcome);
        });
      });
    }
    this.#replace("close", (real, fd, done) => (this.#open.delete(fd), real(fd, done)));
  }
}
