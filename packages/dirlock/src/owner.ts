import { readFileSync, readlinkSync } from "node:fs";
import { hostname } from "node:os";

/** A process, identified well enough to tell whether its pid means anything here. */
export interface Owner {
  pid: number;
  host: string;
  /** Names the boot and the pid namespace. In any other, `pid` means a different process. */
  scope: string;
  /** Known only on Linux. A worker thread can end without its process, and a pid can be used again. */
  thread: { id: number; startTime: string } | undefined;
}

let self: Owner | undefined;

export function thisProcess(): Owner {
  return (self ??= {
    pid: process.pid,
    host: hostname()
      .replace(/[^\w.-]/g, "_")
      .slice(0, 64),
    scope: readScope(),
    thread: readThisThread(),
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

function readThisThread(): Owner["thread"] {
  if (process.platform !== "linux") return undefined;
  try {
    const [pid, , id = NaN] = readlinkSync("/proc/thread-self").split("/").map(Number);
    // /proc can belong to an outer pid namespace, where our numbers mean other processes.
    const status = pid === process.pid ? readThreadStatus(pid, id) : undefined;
    return status && { id, startTime: status.startTime };
  } catch {
    return undefined;
  }
}

/** Undefined if the thread has ended, or is hidden from us. */
export function readThreadStatus(pid: number, id: number): { state: string; startTime: string } | undefined {
  try {
    const stat = readFileSync(`/proc/${pid}/task/${id}/stat`, "latin1");
    // The fields follow the command's name, which may itself have spaces and parentheses.
    const fields = stat.slice(stat.lastIndexOf(")") + 2).split(" ", 20);
    return { state: fields[0] ?? "", startTime: fields[19] ?? "" };
  } catch (error) {
    if (["ENOENT", "ESRCH", "EACCES", "EPERM"].includes((error as NodeJS.ErrnoException).code ?? ""))
      return undefined;
    throw error;
  }
}

export function nonce(): string {
  return Math.floor(Math.random() * 2 ** 30).toString(36);
}
