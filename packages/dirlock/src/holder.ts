import { statSync } from "node:fs";
import type { HeldBaton } from "./baton.js";
import { hasRunFor, livenessOf } from "./liveness.js";

export interface LockHolder {
  pid: number;
  host: string;
  token: number;
  /** False only if provably dead. Undefined for a process of another host, boot or container. */
  alive: boolean | undefined;
  /** The holder's own setting, by which it is judged. */
  staleMs: number;
  /** Time since its last heartbeat. */
  ageMs: number;
  /** Whether `acquire` would take the lock over now. */
  stale: boolean;
}

/**
 * Call this after the listing that gave `baton`, or an old mtime could make a new holder look stale.
 * `watchedMs` is how long the caller has seen that name unchanged. It stays right when the clock is set.
 */
export function describeHolder(dir: string, baton: HeldBaton, watchedMs = 0): LockHolder {
  const { owner, staleMs, deposeLive, generation } = baton;
  const mtimeMs = statSync(dir, { throwIfNoEntry: false })?.mtimeMs ?? Date.now();
  const sinceMs = Date.now() - mtimeMs;
  const liveness = livenessOf(owner);
  const alive = liveness === "unknown" ? undefined : liveness !== "dead";
  const ageMs = Math.max(sinceMs, watchedMs);
  // A dead holder's heartbeat far in the future means that the clock was set back since.
  const overdue = (alive === false ? Math.max(ageMs, -sinceMs) : ageMs) > takeoverAgeMs(alive, staleMs);
  // A running holder may only be too busy for its timers, and would go on working without the lock.
  const isRunning = (): boolean =>
    liveness === "running" || (liveness === "exists" && hasRunFor(owner.pid, ageMs));
  const stale = overdue && (deposeLive || !isRunning());
  return { pid: owner.pid, host: owner.host, token: generation, alive, staleMs, ageMs, stale };
}

/** What somebody who found the lock busy can do. */
export function hintFor({ alive, staleMs, ageMs }: LockHolder): string {
  if (alive) return "Wait for that process to finish, or stop it.";
  const seconds = Math.ceil((takeoverAgeMs(alive, staleMs) - ageMs) / 1000);
  return alive === false
    ? `That process is dead. Try again in ${seconds} s.`
    : `That process is of another host, boot or container. If it has ended, try again in ${seconds} s.`;
}

function takeoverAgeMs(alive: boolean | undefined, staleMs: number): number {
  return alive === false ? staleMs / 2 : 4 * staleMs;
}
