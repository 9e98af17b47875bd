/**
 * A lock directory holds one entry, the baton, whose name is the whole state of the lock.
 * Every change renames it and no name recurs, so of all who saw a name at most one can move it.
 */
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
  beat: number;
}

export type Baton = FreeBaton | HeldBaton;

const FREE = /^free\.(\d{1,16})\.\w+$/;
const HELD = /^held\.(\d{1,16})\.([1-9]\d{0,9})@([\w.-]*)\.(\w+)\.(\d+)\.\w+\.(\d+)$/;

export function freeName(generation: number): string {
  return `free.${generation}.${nonce()}`;
}

/** The name of a baton held by this process. The number of the heartbeat is appended to it. */
export function heldNamePrefix(generation: number, staleMs: number): string {
  const { pid, host, scope } = thisProcess();
  return `held.${generation}.${pid}@${host}.${scope}.${staleMs}.${nonce()}.`;
}

export function parseBaton(name: string): Baton | undefined {
  const free = FREE.exec(name);
  if (free) return { name, generation: Number(free[1]) };
  const held = HELD.exec(name);
  if (!held) return undefined;
  const [, generation, pid, host = "", scope = "", staleMs, beat] = held;
  return {
    name,
    generation: Number(generation),
    owner: { pid: Number(pid), host, scope },
    staleMs: Number(staleMs),
    beat: Number(beat),
  };
}

/** Within a generation a baton goes from beat to beat, and then to free. */
export function newestFirst(a: Baton, b: Baton): number {
  const step = (baton: Baton): number => (baton.owner ? baton.beat : Number.MAX_SAFE_INTEGER);
  return b.generation - a.generation || step(b) - step(a);
}
