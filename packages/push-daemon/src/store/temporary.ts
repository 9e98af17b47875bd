import { createHash, randomBytes } from "node:crypto";
import { lstatSync } from "node:fs";
import { hostname } from "node:os";

const HOST = createHash("sha256").update(hostname()).digest("hex").slice(0, 8);
const ABANDONED_AFTER_MS = 24 * 3_600_000;

/** The end of a temporary file's name. It tells later runs whether the file's owner is still there. */
export function temporarySuffix(): string {
  return `${HOST}-${process.pid}-${randomBytes(6).toString("hex")}`;
}

function isDead(pid: number): boolean {
  try {
    process.kill(pid, 0);
    return false;
  } catch (error) {
    return (error as NodeJS.ErrnoException).code === "ESRCH";
  }
}

/** Whether a temporary file's owner has died or, where that cannot be told, has left it alone for a day. */
export function isAbandoned(path: string): boolean {
  const [, host, pid] = /([0-9a-f]{8})-(\d+)-[0-9a-f]{12}$/.exec(path) ?? [];
  if (host === HOST && isDead(Number(pid))) return true;
  const stats = lstatSync(path, { throwIfNoEntry: false });
  return stats !== undefined && Date.now() - stats.mtimeMs > ABANDONED_AFTER_MS;
}
