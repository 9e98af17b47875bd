import { wholeNumber, type Headers } from "./headers.js";

/** A credential's allowance, as the server last told it. */
export interface Quota {
  limit: number;
  remaining: number;
  /** Epoch milliseconds on the server's clock. */
  resetAt: number;
}

/** What a request is charged to, unless it or its answer names another resource. */
export const MAIN_RESOURCE = "core";
export const QUERY_RESOURCE = "graphql";

/** A reset below this many seconds counts from now, not from the epoch. */
const LONGEST_WINDOW_S = 1e8;

/** `X-RateLimit-Limit`, `-Remaining` and `-Reset`, with or without the `X-`. */
function fromSeparateHeaders(headers: Headers, now: number): Quota[] {
  const [limit, remaining, reset] = ["limit", "remaining", "reset"].map((name) =>
    wholeNumber(headers[`x-ratelimit-${name}`] ?? headers[`ratelimit-${name}`]),
  );
  if (limit === undefined || remaining === undefined || reset === undefined) return [];
  return [{ limit, remaining, resetAt: reset * 1000 + (reset < LONGEST_WINDOW_S ? now : 0) }];
}

/** Reads `"name";a=1;b=2, "other";a=3` into each name's numbers. */
function policiesOf(header = ""): Map<string, Record<string, number | undefined>> {
  return new Map(
    header.split(",").map((policy) => {
      const [name = "", ...parameters] = policy.split(";").map((part) => part.trim());
      const pairs = parameters.map((parameter) => parameter.split("="));
      return [name, Object.fromEntries(pairs.map(([key = "", value]) => [key, wholeNumber(value)]))];
    }),
  );
}

/** The IETF's form: `RateLimit: "name";r=1997;t=600` beside `RateLimit-Policy: "name";q=2000;w=600`. */
function fromPolicyHeaders(headers: Headers, now: number): Quota[] {
  if (headers.ratelimit === undefined) return [];
  const policies = policiesOf(headers["ratelimit-policy"]);
  return [...policiesOf(headers.ratelimit)].flatMap(([name, { r: remaining, t }]) => {
    const { q: limit, w } = policies.get(name) ?? {};
    const seconds = t ?? w;
    if (remaining === undefined || seconds === undefined) return [];
    return { limit: limit ?? remaining, remaining, resetAt: now + seconds * 1000 };
  });
}

/** Every window that an answer tells of. `now` is the server's time. */
export function quotasOf(headers: Headers, now: number): Quota[] {
  return [...fromSeparateHeaders(headers, now), ...fromPolicyHeaders(headers, now)];
}

export function withoutQuota(headers: Headers): Headers {
  return Object.fromEntries(Object.entries(headers).filter(([name]) => !/^(x-)?ratelimit/.test(name)));
}

function isAsStrict(a: Quota, b: Quota): boolean {
  return a.remaining <= b.remaining && a.resetAt >= b.resetAt;
}

/**
 * The windows of one resource. Answers overtake one another, and a server may count in several buckets
 * at once, so no answer cancels another: each window holds until its own reset.
 */
export class QuotaWindows {
  /** From the fewest requests left to the most, which is also from the earliest reset to the latest. */
  #windows: Quota[] = [];

  get tightest(): Quota | undefined {
    return this.#windows[0];
  }

  /** Of the windows with at most this many requests left, the one that ends last. */
  lastWithAtMost(remaining: number): Quota | undefined {
    return this.#windows.findLast((window) => window.remaining <= remaining);
  }

  add(quota: Quota): void {
    if (this.#windows.some((window) => isAsStrict(window, quota))) return;
    const others = this.#windows.filter((window) => !isAsStrict(quota, window));
    this.#windows = [...others, quota].sort((a, b) => a.remaining - b.remaining);
  }

  /** For a request that got no answer, and may have been charged all the same. */
  spendOne(): void {
    const { tightest } = this;
    if (tightest) this.add({ ...tightest, remaining: Math.max(0, tightest.remaining - 1) });
  }

  dropEnded(serverTime: number): void {
    this.#windows = this.#windows.filter(({ resetAt }) => resetAt > serverTime);
  }
}
