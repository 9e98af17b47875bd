import { systemClock, type Clock } from "@x/backoff";
import { HttpError } from "./errors.js";
import { serverTime } from "./headers.js";
import { Pacer, type Pacing } from "./pacer.js";
import { MAIN_RESOURCE, QUERY_RESOURCE, quotasOf, QuotaWindows, type Quota } from "./quota.js";
import { isThrottled } from "./throttle.js";
import type { RawResponse } from "./transport.js";

export interface LimiterOptions {
  /** Requests at once, from 1 to 100. Default: 4. */
  concurrency?: number;
  /** Default: none. */
  pacing?: Pacing;
  /** The longest wait for a quota's reset. Beyond it, requests throw ERR_RATE_LIMITED. Default: 0. */
  quotaWaitMs?: number;
  /** For a credential: the size of the quota that the server gives to those who have none. */
  anonymousLimit?: number;
  /** Told when the server asks for a pause that is long enough to be taken for a hang. */
  onWarning?: ((warning: { message: string; hint: string }) => void) | undefined;
  clock?: Clock;
}

/** What a later process must know, so as not to ask too early. It is plain JSON. */
export interface LimiterState {
  quota?: Quota;
  queryQuota?: Quota;
  /** Epoch milliseconds on the local clock. */
  pausedUntil?: number;
}

interface Turn {
  resource: string;
  since: number;
}

interface Waiter {
  resource: string;
  admit(): void;
  refuse(reason: unknown): void;
}

/** Left for the user's other tools. */
const RESERVE = 2;
export const FIRST_PAUSE_MS = 60_000;
const NOTICEABLE_PAUSE_MS = 10_000;
const MAX_DOUBLINGS = 6;
const MAX_PAUSE_MS = 5 * 60_000;
/** After such a rest, the quota may be spent elsewhere and a login may need refreshing. */
const COLD_AFTER_MS = 65_000;
const ANSWERS_PER_SPEED_UP = 100;
/** `Date` and the reset are both in whole seconds. */
const RESET_MARGIN_MS = 1000;

export function rateLimited(why: string, retryInMs: number): HttpError {
  return new HttpError(
    "ERR_RATE_LIMITED",
    `${why} Requests can go on in ${Math.ceil(retryInMs / 60_000)} min.`,
    {
      retryInMs,
    },
  );
}

/** One credential's turn-taking: concurrency, pacing, pauses and quota. Share it among all that use the credential. */
export class Limiter {
  readonly concurrency: number;
  readonly clock: Clock;
  readonly #pacer: Pacer | undefined;
  readonly #queryPacer: Pacer | undefined;
  readonly #quotaWaitMs: number;
  readonly #anonymousLimit: number | undefined;
  readonly #onWarning: LimiterOptions["onWarning"];
  readonly #queue = new Set<Waiter>();
  readonly #running = new Set<Turn>();
  readonly #quotas = new Map<string, QuotaWindows>();
  /** The size of each resource's quota, as its latest answer told it. */
  readonly #limits = new Map<string, number>();
  #width: number;
  #answers = 0;
  #answeredAt = -Infinity;
  #pausedUntil = 0;
  #pausesInARow = 0;
  #skewMs = 0;
  #timer: AbortController | undefined;

  constructor(options: LimiterOptions = {}) {
    const { concurrency = 4, pacing, quotaWaitMs = 0, clock = systemClock } = options;
    if (!Number.isInteger(concurrency) || concurrency < 1 || concurrency > 100) {
      throw new HttpError(
        "ERR_BAD_ARGUMENT",
        `concurrency must be a whole number from 1 to 100, not ${concurrency}.`,
      );
    }
    this.concurrency = this.#width = concurrency;
    this.clock = clock;
    this.#pacer = pacing && new Pacer(pacing);
    this.#queryPacer =
      pacing && new Pacer({ ...pacing, responseMs: pacing.queryResponseMs ?? pacing.responseMs });
    this.#quotaWaitMs = quotaWaitMs;
    this.#anonymousLimit = options.anonymousLimit;
    this.#onWarning = options.onWarning;
  }

  get quota(): Quota | undefined {
    return this.quotaOf(MAIN_RESOURCE);
  }

  /** Of a resource's windows, the one with the fewest requests left. */
  quotaOf(resource: string): Quota | undefined {
    return this.#windowsOf(resource).tightest;
  }

  /** Whether the quota, as last seen, allows no further request. */
  get exhausted(): boolean {
    return this.save().quota !== undefined;
  }

  /** Empty unless requests must wait. */
  save(): LimiterState {
    return {
      quota: this.#windowsOf(MAIN_RESOURCE).lastWithAtMost(RESERVE),
      queryQuota: this.#windowsOf(QUERY_RESOURCE).lastWithAtMost(RESERVE),
      pausedUntil: this.#pausedUntil > this.clock.now() ? this.#pausedUntil : undefined,
    };
  }

  restore({ quota, queryQuota, pausedUntil = 0 }: LimiterState): void {
    if (quota) this.#windowsOf(MAIN_RESOURCE).add(quota);
    if (queryQuota) this.#windowsOf(QUERY_RESOURCE).add(queryQuota);
    this.#pausedUntil = Math.max(this.#pausedUntil, pausedUntil);
  }

  /** Learns the server's time from a request that was made outside the quota. */
  setServerTime(time: number): void {
    this.#skewMs = time - this.clock.now();
    for (const windows of this.#quotas.values()) windows.dropEnded(time);
  }

  /**
   * Whether the quota that an answer tells of may be somebody else's. A server that fails to see the credential,
   * and a gateway that refuses a request by itself, both count it against the address that it came from.
   */
  isForeignQuota(response: RawResponse, resource = MAIN_RESOURCE): boolean {
    const [quota] = quotasOf(response.headers, 0);
    if (!quota) return false;
    const ownLimit = this.#limits.get(resource);
    const isAnonymous = quota.limit === this.#anonymousLimit && (ownLimit ?? 0) > quota.limit;
    const isUnproven = response.status >= 400 && !isThrottled(response) && quota.limit !== ownLimit;
    return response.status === 401 || isAnonymous || isUnproven;
  }

  /**
   * Pauses for a server that does not say how long, and gives the time: a minute, and twice as long each time
   * that the pause did not help. `refusals` counts the earlier ones of this very request.
   */
  backOff(refusals: number): number {
    // Requests that were under way together are refused together, which counts once.
    if (this.clock.now() >= this.#pausedUntil) this.#pausesInARow++;
    const ms = FIRST_PAUSE_MS * 2 ** Math.min(MAX_DOUBLINGS, Math.max(refusals, this.#pausesInARow - 1));
    this.pause(ms);
    return ms;
  }

  /** Holds every request back for a while, and halves the concurrency. It grows back slowly. */
  pause(ms: number): void {
    const now = this.clock.now();
    if (now >= this.#pausedUntil) {
      this.#width = Math.ceil(this.#width / 2);
      if (ms >= NOTICEABLE_PAUSE_MS && ms <= MAX_PAUSE_MS) {
        const message = `The forge asks for a pause, so all requests wait for ${Math.ceil(ms / 1000)} s.`;
        this.#onWarning?.({ message, hint: "If this happens often, lower --concurrency." });
      }
    }
    this.#answers = 0;
    this.#pausedUntil = Math.max(this.#pausedUntil, now + ms);
  }

  /** Waits for a turn, first come first served, and makes one request in it. */
  async run(
    send: () => Promise<RawResponse>,
    signal?: AbortSignal,
    resource = MAIN_RESOURCE,
  ): Promise<RawResponse> {
    const turn = await this.#take(resource, signal);
    try {
      const response = await send();
      this.#observe(response, resource);
      return response;
    } catch (error) {
      this.#windowsOf(resource).spendOne();
      throw error;
    } finally {
      this.#running.delete(turn);
      const now = this.clock.now();
      this.#pacer?.record(now, now - turn.since);
      if (resource === QUERY_RESOURCE) this.#queryPacer?.record(now, now - turn.since);
      this.#dispatch();
    }
  }

  #windowsOf(resource: string): QuotaWindows {
    const windows = this.#quotas.get(resource) ?? new QuotaWindows();
    this.#quotas.set(resource, windows);
    return windows;
  }

  #take(resource: string, signal: AbortSignal | undefined): Promise<Turn> {
    signal?.throwIfAborted();
    return new Promise((resolve, reject) => {
      const onAbort = (): void => {
        waiter.refuse(signal?.reason);
        this.#dispatch();
      };
      const leave = (): void => {
        this.#queue.delete(waiter);
        signal?.removeEventListener("abort", onAbort);
      };
      const waiter: Waiter = {
        resource,
        admit: () => {
          const turn = { resource, since: this.clock.now() };
          this.#running.add(turn);
          leave();
          resolve(turn);
        },
        refuse: (reason) => {
          leave();
          reject(reason);
        },
      };
      signal?.addEventListener("abort", onAbort);
      this.#queue.add(waiter);
      this.#dispatch();
    });
  }

  #observe(response: RawResponse, asked: string): void {
    const { headers } = response;
    this.#answeredAt = this.clock.now();
    const time = serverTime(headers) ?? this.clock.now();
    this.setServerTime(time);
    // A refusal holds for the kind of request that met it, whichever resource it names.
    const resource = isThrottled(response) ? asked : (headers["x-ratelimit-resource"] ?? asked);
    const quotas = quotasOf(headers, time);
    for (const quota of quotas) this.#windowsOf(resource).add(quota);
    if (quotas[0]) this.#limits.set(resource, quotas[0].limit);
    if (this.#answeredAt >= this.#pausedUntil) this.#pausesInARow = 0;
    if (++this.#answers % ANSWERS_PER_SPEED_UP === 0)
      this.#width = Math.min(this.concurrency, this.#width + 1);
  }

  /** 0 if a request may start, Infinity if one must end first, or an error if waiting would take too long. */
  #waitMs(resource: string): number | HttpError {
    const now = this.clock.now();
    const running = [...this.#running];
    const pauseMs = this.#pausedUntil - now;
    if (pauseMs > MAX_PAUSE_MS) return rateLimited("The forge asked for a pause.", pauseMs);
    if (pauseMs > 0) return pauseMs;
    if (running.length >= (now - this.#answeredAt > COLD_AFTER_MS ? 1 : this.#width)) return Infinity;
    const ofResource = running.filter((turn) => turn.resource === resource);
    const unanswered = ofResource.length;
    const spent = this.#windowsOf(resource).lastWithAtMost(RESERVE + unanswered);
    if (spent) {
      // Those under way may turn out to be free.
      if (unanswered > 0) return Infinity;
      const resetMs = spent.resetAt + RESET_MARGIN_MS - (now + this.#skewMs);
      if (resetMs > this.#quotaWaitMs)
        return rateLimited(`The quota of ${spent.limit} requests is used up.`, resetMs);
      if (resetMs > 0) return resetMs;
    }
    const queryPacer = resource === QUERY_RESOURCE ? this.#queryPacer : undefined;
    const starts = (turns: Turn[]): number[] => turns.map(({ since }) => since);
    return Math.max(
      this.#pacer?.waitMs(now, starts(running)) ?? 0,
      queryPacer?.waitMs(now, starts(ofResource)) ?? 0,
    );
  }

  /** Within a resource, nobody overtakes. One resource's spent quota does not hold another up. */
  #dispatch(): void {
    this.#timer?.abort();
    this.#timer = undefined;
    const waits = new Map<string, number>();
    for (const waiter of this.#queue) {
      if (waits.has(waiter.resource)) continue;
      const wait = this.#waitMs(waiter.resource);
      if (wait === 0) waiter.admit();
      else if (wait instanceof HttpError) waiter.refuse(wait);
      else waits.set(waiter.resource, wait);
    }
    this.#dispatchAfter(Math.min(...waits.values()));
  }

  #dispatchAfter(ms: number): void {
    if (ms === Infinity) return;
    this.#timer = new AbortController();
    this.clock.sleep(ms, this.#timer.signal).then(
      () => this.#dispatch(),
      () => undefined,
    );
  }
}
