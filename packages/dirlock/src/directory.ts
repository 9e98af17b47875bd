import {
  chmodSync,
  closeSync,
  fsyncSync,
  lchownSync,
  mkdirSync,
  openSync,
  readdirSync,
  renameSync,
  rmSync,
  statSync,
  writeFileSync,
} from "node:fs";
import { open } from "node:fs/promises";
import { basename, dirname, join } from "node:path";
import { freeName, newestFirst, parseBaton, type Baton } from "./baton.js";
import { hasCode, LockError } from "./errors.js";
import { nonce } from "./owner.js";

const SETGID = 0o2000;
/** A listing that overlaps a rename can miss the baton, so one empty listing proves nothing. */
export const MAX_LISTINGS = 3;

/** Newest first. There are several only after power loss, or in a listing that overlapped a rename. */
export function listBatons(dir: string): Baton[] {
  try {
    return readdirSync(dir)
      .flatMap((name) => parseBaton(name) ?? [])
      .sort(newestFirst);
  } catch (error) {
    if (hasCode(error, "ENOENT")) return [];
    throw hasCode(error, "ENOTDIR") ? notALock(dir, error) : error;
  }
}

/** False if the baton no longer has that name. */
export function moveBaton(dir: string, from: string, to: string): boolean {
  try {
    renameSync(`${dir}/${from}`, `${dir}/${to}`);
    return true;
  } catch (error) {
    if (hasCode(error, "ENOENT", "ENOTDIR")) return false;
    throw error;
  }
}

/** Puts a directory with a free baton in place, unless one with any entry is there already. */
export function createLockDirectory(dir: string, mode: number): void {
  const staging = join(dirname(dir), `.${basename(dir)}.${nonce()}`);
  try {
    mkdirSync(staging, mode);
  } catch (cause) {
    if (!hasCode(cause, "ENOENT")) throw cause;
    throw new LockError("ERR_LOCK_PATH", `Cannot create the lock ${dir}: its parent does not exist.`, {
      hint: `Create ${dirname(dir)} first.`,
      cause,
    });
  }
  try {
    const made = statSync(staging).mode;
    if ((made & 0o777) !== (mode & 0o777)) chmodSync(staging, mode | (made & SETGID));
    // Counting from the clock keeps tokens rising even if somebody deletes the directory.
    const baton = join(staging, freeName(Date.now() * 1000));
    writeFileSync(baton, "");
    chmodSync(baton, mode & 0o666);
    giveToOwnerOf(dirname(dir), [baton, staging]);
    renameSync(staging, dir);
  } catch (error) {
    rmSync(staging, { recursive: true, force: true });
    if (hasCode(error, "ENOTDIR")) throw notALock(dir, error);
    if (!hasCode(error, "ENOTEMPTY", "EEXIST")) throw error;
  }
}

/** The directory outlives its maker, so one that stayed root's would lock its parent's owner out for good. */
function giveToOwnerOf(parent: string, paths: string[]): void {
  if (process.geteuid?.() !== 0) return;
  const { uid, gid } = statSync(parent);
  try {
    for (const path of paths) lchownSync(path, uid, gid);
  } catch (error) {
    // In some containers and on some mounts, even root may not give files away.
    if (!hasCode(error, "EPERM", "EINVAL", "ENOTSUP")) throw error;
  }
}

/** Makes the baton's name, and the directory's own, survive power loss. */
export async function syncLockDirectory(dir: string): Promise<void> {
  for (const path of [dir, dirname(dir)]) {
    const handle = await open(path);
    await handle.sync().finally(() => handle.close());
  }
}

export function syncLockDirectoryNow(dir: string): void {
  for (const path of [dir, dirname(dir)]) {
    const fd = openSync(path, "r");
    try {
      fsyncSync(fd);
    } finally {
      closeSync(fd);
    }
  }
}

export function notALock(dir: string, cause?: unknown): LockError {
  return new LockError("ERR_LOCK_PATH", `${dir} is in the way: it is not a lock directory.`, {
    hint: "Give the lock a path of its own, such as the protected path with .lock added.",
    cause,
  });
}
