import { createHash } from "node:crypto";
import { retry } from "@x/backoff";
import { HttpError } from "./errors.js";
import { isThrottled, quotaOf, retryAfterMs, serverTime } from "./headers.js";
import { httpsTransport } from "./https.js";
import { Limiter, rateLimited, type LimiterState } from "./limiter.js";
import { checkApiUrl, checkToken } from "./options.js";
import type { RawResponse, Transport } from "./transport.js";

export interface ClientOptions {
  /** Sent as a bearer token, to the API's origin only. */
  token?: string;
  headers?: Record<string, string>;
  limiter?: Limiter;
  /** Default: `httpsTransport()`. */
  transport?: Transport;
  /** Reads the body of a 200. Default: `JSON.parse`. */
  parse?: (body: Buffer, source: string) => unknown;
  signal?: AbortSignal;
}

export interface GetOptions {
  /** Makes the request conditional, so that the status may be 304. */
  etag?: string;
  /** With false, a redirect is given back rather than followed. Default: true. */
  follow?: boolean;
}

export interface Response extends Omit<RawResponse, "body"> {
  /** After redirects. */
  url: URL;
  /** The parsed body of a 200. */
  data: unknown;
}

/** Somewhere that JSON outlives the process. */
export interface Memory {
  get(name: string): unknown;
  set(name: string, value: unknown): void;
}

const RETRIES = { maxRetries: 3, base: 500, jitter: "equal" } as const;
const MAX_REDIRECTS = 5;
const MAX_THROTTLES = 4;
const FIRST_PAUSE_MS = 60_000;

/** GETs from one API, and from nowhere else. */
export class Client {
  /** Every request sent, retries and redirects included. */
  requests = 0;
  readonly baseUrl: string;
  readonly limiter: Limiter;
  readonly #origin: string;
  readonly #token: string | undefined;
  readonly #headers: Record<string, string>;
  readonly #transport: Transport;
  readonly #parse: (body: Buffer, source: string) => unknown;
  readonly #signal: AbortSignal | undefined;
  #serverTime: number | undefined;

  constructor(baseUrl: string, options: ClientOptions = {}) {
    this.baseUrl = checkApiUrl(baseUrl);
    this.limiter = options.limiter ?? new Limiter();
    this.#origin = new URL(this.baseUrl).origin;
    this.#token = options.token === undefined ? undefined : checkToken(options.token, "The token");
    this.#headers = { "user-agent": "forge-sync", ...options.headers };
    if (this.#token) this.#headers.authorization = `Bearer ${this.#token}`;
    this.#transport = options.transport ?? httpsTransport();
    this.#parse = options.parse ?? ((body): unknown => JSON.parse(body.toString()));
    this.#signal = options.signal;
  }

  /** The latest `Date` that the server has sent; the local time if it has sent none. */
  now(): number {
    return this.#serverTime ?? this.limiter.clock.now();
  }

  /** `target` is a path below the base URL, or a URL of the same origin. Any status of 400 or more throws. */
  async get(target: string, options: GetOptions = {}): Promise<Response> {
    let url = this.#resolve(target, `${this.baseUrl}/`);
    for (let hops = 0; hops <= MAX_REDIRECTS; hops++) {
      const current = url;
      const response = await retry(() => this.#attempt(current, options.etag), {
        ...RETRIES,
        signal: this.#signal,
        clock: this.limiter.clock,
        shouldRetry: (error) => error instanceof HttpError && error.transient,
      });
      if (response.status === 200 || response.status === 304 || options.follow === false) return response;
      url = this.#resolve(response.headers.location ?? "", url);
    }
    throw new HttpError("ERR_LIMIT", `${url.pathname} redirects more than ${MAX_REDIRECTS} times.`);
  }

  /** Takes over a spent quota or a pause that `remember` left for the same server and credential. */
  recall(memory: Memory): void {
    const saved = memory.get("limits") as (LimiterState & { credential?: string }) | null | undefined;
    if (saved?.credential === this.#credential()) this.limiter.restore(saved);
  }

  remember(memory: Memory): void {
    const state = JSON.stringify({ credential: this.#credential(), ...this.limiter.save() });
    if (state !== JSON.stringify(memory.get("limits"))) memory.set("limits", JSON.parse(state));
  }

  /** Learns the server's time from a path that costs no quota, in case the quota has been reset. */
  async askTime(path: string): Promise<void> {
    if (this.limiter.save().pausedUntil !== undefined) return;
    try {
      const time = serverTime(
        (await this.#send(this.#resolve(path, `${this.baseUrl}/`), this.#headers)).headers,
      );
      if (time !== undefined) this.limiter.setServerTime(time);
    } catch (error) {
      // Without an answer, the local clock decides.
      if (!(error instanceof HttpError)) throw error;
    }
  }

  /** Enough to tell two credentials apart, and too little to test a guess against. */
  #credential(): string {
    return createHash("sha256")
      .update(`${this.baseUrl} ${this.#token ?? ""}`)
      .digest("hex")
      .slice(0, 6);
  }

  #resolve(target: string, base: string | URL): URL {
    const url = URL.canParse(target, String(base)) ? new URL(target, base) : undefined;
    if (url?.origin === this.#origin && url.protocol === "https:" && !url.username && !url.password)
      return url;
    const elsewhere = this.#redact(url ? `${url.protocol}//${url.host}` : "a malformed address");
    throw new HttpError(
      "ERR_FOREIGN_ORIGIN",
      `${this.#origin} pointed to ${elsewhere}, which was not followed.`,
      {
        hint: "If the API has moved there, give its new address with --api-url.",
      },
    );
  }

  async #send(url: URL, headers: Record<string, string>): Promise<RawResponse> {
    this.requests++;
    const response = await this.#transport(url, headers, this.#signal);
    const time = serverTime(response.headers);
    if (time !== undefined) this.#serverTime = Math.max(time, this.#serverTime ?? 0);
    return response;
  }

  async #attempt(url: URL, etag: string | undefined): Promise<Response> {
    const headers = etag === undefined ? this.#headers : { ...this.#headers, "if-none-match": etag };
    for (let throttles = 0; ; throttles++) {
      let pauseMs = 0;
      const response = await this.limiter.run(async () => {
        const answer = await this.#send(url, headers);
        // The pause must begin before the turn ends, or the next request would already be on its way.
        if (isThrottled(answer)) pauseMs = this.#pause(answer, throttles);
        return answer;
      }, this.#signal);
      if (!isThrottled(response)) return this.#read(url, response, etag !== undefined);
      if (throttles >= MAX_THROTTLES)
        throw rateLimited("The forge keeps asking for pauses.", pauseMs || FIRST_PAUSE_MS);
    }
  }

  #pause({ headers }: RawResponse, throttles: number): number {
    const quota = quotaOf(headers);
    const toldMs = retryAfterMs(headers, this.now());
    // The limiter itself waits for the reset of a spent quota.
    if (toldMs === undefined && quota?.remaining === 0 && quota.resetAt >= this.now()) return 0;
    const ms = toldMs ?? FIRST_PAUSE_MS * 2 ** throttles;
    this.limiter.pause(ms);
    return ms;
  }

  #read(url: URL, { status, headers, body }: RawResponse, conditional: boolean): Response {
    const redirect = [301, 302, 303, 307, 308].includes(status) && headers.location !== undefined;
    if (redirect || (status === 304 && conditional)) return { url, status, headers, data: undefined };
    const source = this.#redact(url.pathname);
    if (status !== 200) {
      throw new HttpError("ERR_HTTP_STATUS", `${source} answered ${status}${this.#explanation(body)}.`, {
        status,
        transient: status >= 500 || status === 408,
        hint:
          status >= 500
            ? "The forge is having trouble. Run again later."
            : "Check the API's address, and any proxy in front of it.",
      });
    }
    try {
      return { url, status, headers, data: this.#parse(body, `The answer to ${source}`) };
    } catch (error) {
      if (error instanceof Error && "code" in error && error.code === "ERR_LIMIT") throw error;
      throw new HttpError(
        "ERR_BAD_BODY",
        `${url.host} answered ${source} with something that is not whole JSON.`,
        {
          transient: true,
          hint: "Check the API's address, and any proxy in front of it.",
        },
      );
    }
  }

  #explanation(body: Buffer): string {
    const text = this.#redact(body.toString("utf8", 0, 2000));
    const [, message] =
      /"(?:message|error_description|error)"\s*:\s*"((?:[^"\\]|\\.){1,160})/.exec(text) ?? [];
    return message === undefined ? "" : ` (${message})`;
  }

  #redact(text: string): string {
    return this.#token ? text.replaceAll(this.#token, "[token]") : text;
  }
}
