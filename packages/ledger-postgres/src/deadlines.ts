const TICK_MS = 100;

export interface Deadline {
  leftMs: number;
  expire(): void;
}

/**
 * Time limits that are seldom reached. They share a coarse timer, since one for each would be a good part of a
 * request's cost. It counts its ticks, so a process that wakes from a pause does not blame the database.
 */
export class Deadlines {
  readonly #pending = new Set<Deadline>();
  #timer: NodeJS.Timeout | undefined;

  set(ms: number, expire: () => void): Deadline {
    const deadline = { leftMs: ms, expire };
    this.#pending.add(deadline);
    this.#timer ??= setInterval(() => this.#pass(TICK_MS), TICK_MS);
    return deadline;
  }

  clear(deadline: Deadline): void {
    this.#pending.delete(deadline);
  }

  expireAll(): void {
    for (const deadline of this.#pending) deadline.leftMs = -1;
    this.#pass(0);
  }

  #pass(ms: number): void {
    for (const deadline of this.#pending) {
      if ((deadline.leftMs -= ms) >= 0) continue;
      this.#pending.delete(deadline);
      deadline.expire();
    }
    if (this.#pending.size > 0) return;
    clearInterval(this.#timer);
    this.#timer = undefined;
  }
}
