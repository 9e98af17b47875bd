import type { WriteKind, WriteLimit } from "@x/format";

/** A forge's clock and ours never quite agree on when a span of time ends. */
const MARGIN_MS = 1000;

/** Keeps writes within a forge's limits on creating content. */
export class Pacer {
  readonly #windows: { limit: WriteLimit; times: number[] }[];

  constructor(limits: readonly WriteLimit[]) {
    this.#windows = limits.map((limit) => ({ limit, times: [] }));
  }

  /** Call it in the order of time, with the moment at which the write ended. */
  record(kind: WriteKind, at: number): void {
    for (const { limit, times } of this.#windows)
      if (limit.kinds.includes(kind) && times.push(at) > limit.count) times.shift();
  }

  /** How long until one more write of this kind may start. */
  waitMs(kind: WriteKind, now: number): number {
    const waits = this.#windows.map(({ limit, times }) =>
      // A time in the future came from a wrong clock.
      limit.kinds.includes(kind) && times.length === limit.count
        ? Math.min(times[0] ?? 0, now) + limit.perMs + MARGIN_MS - now
        : 0,
    );
    return Math.max(0, ...waits);
  }
}

/** How long the limits alone make these writes take. */
export function leastDurationMs(limits: readonly WriteLimit[], writes: Iterable<WriteKind>): number {
  const pacer = new Pacer(limits);
  let now = 0;
  for (const kind of writes) pacer.record(kind, (now += pacer.waitMs(kind, now)));
  return now;
}
