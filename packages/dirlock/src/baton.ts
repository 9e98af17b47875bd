/**
 * A lock directory holds one entry, the baton, whose name is the whole state of the lock.
 * Every change renames it and no name recurs, so of all who saw a name at most one can move it.
 */
import { isMainThread } from "node:worker_threads";
import { nonce, thisProcess, type Owner } from "./owner.js";

interface FreeBaton {
  name: string;
  generation: number;
  owner?: undefined;
}

export interface HeldBaton {
  name: string;
  generation: number;
  owner: Owner;
  staleMs: number;
  deposeLive: boolean;
  beat: number;
}

export type Baton = FreeBaton | HeldBaton;

const FREE = /^free\.(\d{1,16})\.\w+$/;
const HELD = /^held\.(\d{1,16})\.([1-9]\d{0,9})@([\w.-]*)\.(\w+)\.(\d+)\.(\w+)\.(\d+)$/;

export function freeName(generation: number): string {
  return `free.${generation}.${nonce()}`;
}

/** The name of a baton held by this process. The number of the heartbeat is appended to it. */
export function heldNamePrefix(generation: number, staleMs: number, deposeLive: boolean): string {
  const { pid, host, scope, thread } = thisProcess();
  // Without a thread id, a terminated worker could not be told from a busy one, and would keep the lock.
  const policy = deposeLive || !(thread ?? isMainThread) ? "depose" : "keep";
  // These share one field with the nonce, so that earlier releases can still read the name.
  const details = `${nonce()}_${policy}${thread ? `_${thread.id}_${thread.startTime}` : ""}`;
  return `held.${generation}.${pid}@${host}.${scope}.${staleMs}.${details}.`;
}

export function parseBaton(name: string): Baton | undefined {
  const free = FREE.exec(name);
  if (free) return { name, generation: Number(free[1]) };
  const held = HELD.exec(name);
  if (!held) return undefined;
  const [, generation, pid, host = "", scope = "", staleMs, details = "", beat] = held;
  const [, policy, threadId, startTime] = details.split("_");
  return {
    name,
    generation: Number(generation),
    owner: {
      pid: Number(pid),
      host,
      scope,
      thread: startTime ? { id: Number(threadId), startTime } : undefined,
    },
    staleMs: Number(staleMs),
    deposeLive: policy !== "keep",
    beat: Number(beat),
  };
}

/** Within a generation a baton goes from beat to beat, and then to free. */
export function newestFirst(a: Baton, b: Baton): number {
  const step = (baton: Baton): number => (baton.owner ? baton.beat : Number.MAX_SAFE_INTEGER);
  return b.generation - a.generation || step(b) - step(a);
}
