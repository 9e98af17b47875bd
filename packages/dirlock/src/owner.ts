import { readFileSync, readlinkSync } from "node:fs";
import { hostname } from "node:os";

/** A process, identified well enough to tell whether its pid means anything here. */
export interface Owner {
  pid: number;
  host: string;
  /** Names the boot and the pid namespace. In any other, `pid` means a different process. */
  scope: string;
}

let self: Owner | undefined;

export function thisProcess(): Owner {
  return (self ??= {
    pid: process.pid,
    host: hostname()
      .replace(/[^\w.-]/g, "_")
      .slice(0, 64),
    scope: readScope(),
  });
}

function readScope(): string {
  if (process.platform !== "linux") return process.platform;
  try {
    const boot = readFileSync("/proc/sys/kernel/random/boot_id", "latin1").replace(/\W/g, "").slice(0, 12);
    return boot + readlinkSync("/proc/self/ns/pid").replace(/\D/g, "");
  } catch {
    // Without /proc the namespace is unknown, so take a scope that matches nobody else's.
    return nonce();
  }
}

export function nonce(): string {
  return Math.floor(Math.random() * 2 ** 30).toString(36);
}

/** False only for a process that is provably dead; undefined for one that cannot be seen from here. */
export function isAlive({ pid, host, scope }: Owner): boolean | undefined {
  if (host !== thisProcess().host || scope !== thisProcess().scope) return undefined;
  try {
    process.kill(pid, 0);
  } catch (error) {
    return (error as NodeJS.ErrnoException).code !== "ESRCH";
  }
  return !isZombie(pid);
}

/** A killed process still takes signals until its parent collects it, which some parents never do. */
function isZombie(pid: number): boolean {
  try {
    // /proc can belong to an outer pid namespace, where this number is another process.
    if (readlinkSync("/proc/self") !== String(process.pid)) return false;
    const stat = readFileSync(`/proc/${pid}/stat`, "latin1");
    return stat.startsWith(") Z", stat.lastIndexOf(")"));
  } catch {
    return false;
  }
}
