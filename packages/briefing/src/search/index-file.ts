import { chmodSync, constants, copyFileSync, linkSync } from "node:fs";
import { join } from "node:path";
import { unlessMissing } from "@x/mirror/read";
import sqlite, { type Database } from "node-sqlite3-wasm";
import { cacheFile, isSystemError, type CacheOptions } from "../cache/places.js";
import { publish, withWorkspace } from "../cache/replace.js";
import type { Mirror } from "../source/mirror.js";
import { isSealed, seal } from "./seal.js";
import { compare, update, type Contents } from "./tables.js";

type Use<T> = (db: Database, contents: Contents) => T;

function opened<T>(path: string, readOnly: boolean, use: (db: Database) => T): T {
  const db = new sqlite.Database(path, { readOnly });
  try {
    // Otherwise the lock is made and removed for every statement.
    db.exec("PRAGMA locking_mode = EXCLUSIVE");
    return use(db);
  } finally {
    db.close();
  }
}

// This build of SQLite locks a file by a directory beside its name, which a killed process would leave
// for good. So each process reads under a name of its own, and changes only a copy.
function fromFile<T>(path: string, reuse: boolean, mirror: Mirror, options: CacheOptions, use: Use<T>): T {
  return withWorkspace(path, (workspace) => {
    const [current, draft] = [join(workspace, "current"), join(workspace, "draft")];
    const exists = reuse && unlessMissing(() => (linkSync(path, current), isSealed(current)));
    const comparison = exists
      ? opened(current, true, (db) => compare(db, mirror, options))
      : compare(undefined, mirror, options);
    const { stored, found } = comparison;
    if (stored && !found.changed) return opened(current, true, (db) => use(db, stored));
    const isWorthKeeping = found.kept.some((place) => place >= 0);
    if (isWorthKeeping) copyFileSync(current, draft, constants.COPYFILE_FICLONE);
    const result = opened(draft, false, (db) =>
      use(db, update(db, isWorthKeeping ? comparison : { stored: undefined, found })),
    );
    seal(draft);
    chmodSync(draft, 0o600);
    publish(draft, path);
    return result;
  });
}

/** Lends a search index that is as fresh as the mirror: the cached one, a new one, or else one in memory. */
export function withIndex<T>(mirror: Mirror, options: CacheOptions, use: Use<T>): T {
  const path = cacheFile(mirror, options, "search.sqlite");
  try {
    return fromFile(path, true, mirror, options, use);
  } catch {
    // Whatever is wrong with a cache, making it again is the cure. Any other error comes back below.
  }
  try {
    return fromFile(path, false, mirror, options, use);
  } catch (error) {
    if (!(error instanceof sqlite.SQLite3Error || isSystemError(error))) throw error;
    options.onCacheError?.(error);
  }
  return opened(":memory:", false, (db) => use(db, update(db, compare(undefined, mirror, options))));
}
