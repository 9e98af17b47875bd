import { readThreadStatus, thisProcess, type Owner } from "./owner.js";

/**
 * - `running`: provably the very process that took the lock, and not stopped.
 * - `exists`: some process has its pid, but is stopped or may be another one.
 * - `dead`: provably ended.
 * - `unknown`: it is of another host, boot or container.
 */
export type Liveness = "running" | "exists" | "dead" | "unknown";

export function livenessOf({ pid, host, scope, thread }: Owner): Liveness {
  const self = thisProcess();
  if (host !== self.host || scope !== self.scope) return "unknown";
  // Our own pid without a thread is that of an earlier process, or of another copy of this library.
  if (pid === self.pid && self.thread && !thread) return "unknown";
  try {
    process.kill(pid, 0);
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code === "ESRCH") return "dead";
  }
  // If our own thread is not in /proc, nobody else's is either.
  if (!self.thread) return "exists";
  const status = readThreadStatus(pid, thread?.id ?? pid);
  // A process that we can see without that thread has lost it. One that we cannot see proves nothing.
  if (!status) return readThreadStatus(pid, pid) ? "dead" : "exists";
  // A killed process is a zombie until its parent collects it, which some parents never do.
  if (status.state === "Z" || (thread && thread.startTime !== status.startTime)) return "dead";
  return thread && status.state.toUpperCase() !== "T" ? "running" : "exists";
}

/**
 * The proof of `running` for systems without /proc. A process that was already there at the last heartbeat
 * is the one that made it. This starts `ps`, so ask only when a takeover depends on the answer.
 */
export function hasRunFor(pid: number, ms: number): boolean {
  if (process.platform === "linux" || process.platform === "win32") return false;
  // Loaded here, since most programs never get this far and the module takes time to load.
  const { spawnSync } = process.getBuiltinModule("node:child_process");
  const ps = spawnSync("/bin/ps", ["-o", "state=", "-o", "etime=", "-p", String(pid)], {
    encoding: "latin1",
  });
  if (ps.status !== 0) return false;
  const [state = "", elapsed = ""] = ps.stdout.trim().split(/\s+/);
  const [seconds = 0, minutes = 0, hours = 0, days = 0] = elapsed.split(/[-:]/).map(Number).reverse();
  // `ps` counts in whole seconds, at both ends.
  return !/^[TZ]/i.test(state) && 1000 * (seconds + 2 + 60 * (minutes + 60 * (hours + 24 * days))) > ms;
}
