import { createHash } from "node:crypto";
import { retry } from "@x/backoff";
import { checkApiUrl, isOnOrigin, plainHttpHint, type PlainHttp } from "./address.js";
import { download, type Download, type DownloadOptions } from "./download.js";
import { HttpError, statusOf } from "./errors.js";
import { queryBody, type GraphQLRequest } from "./graphql.js";
import { retryAfterMs, serverTime } from "./headers.js";
import { httpsTransport } from "./https.js";
import { FIRST_PAUSE_MS, Limiter, rateLimited, type LimiterState } from "./limiter.js";
import { NotTlsError } from "./network-errors.js";
import { QUERY_RESOURCE, withoutQuota } from "./quota.js";
import { isRedirect, MAX_REDIRECTS, parseBody, statusError, type Parse, type Response } from "./response.js";
import { isOnlySpent, isQueryThrottled, isThrottled } from "./throttle.js";
import { TokenSource } from "./token-source.js";
import type { RawResponse, Transport, TransportOptions } from "./transport.js";

export interface ClientOptions {
  /** Sent as a bearer token, to the API's origin only. */
  token?: string | TokenSource;
  /** Where the base URL may be plain HTTP. Default: "never". */
  http?: PlainHttp;
  headers?: Record<string, string>;
  limiter?: Limiter;
  /** Default: `httpsTransport()`. */
  transport?: Transport;
  /** Reads the body of a 200. Default: `JSON.parse`. */
  parse?: Parse;
  signal?: AbortSignal;
}

export interface RequestOptions {
  /** Further attempts after a timeout, a broken connection or a 5xx. Default: 3. */
  retries?: number;
}

export interface GetOptions extends RequestOptions {
  /** Makes the request conditional, so that the status may be 304. */
  etag?: string;
  /** With false, a redirect is given back rather than followed. Default: true. */
  follow?: boolean;
  /** Added to the client's own. */
  headers?: Record<string, string>;
}

/** Somewhere that JSON outlives the process. */
export interface Memory {
  get(name: string): unknown;
  set(name: string, value: unknown): void;
}

interface Request extends TransportOptions, GetOptions {
  url: URL;
  resource?: string;
  anonymous?: boolean;
}

const RETRIES = 3;
/** Servers now and then refuse a good token, and a token source may have a new one. */
const RETRIES_AFTER_401 = 2;
const MAX_THROTTLES = 4;

function is401(error: unknown): boolean {
  return statusOf(error) === 401;
}

/** Reads from one API. Its token goes nowhere else. */
export class Client {
  /** Every request sent, retries and redirects included. */
  requests = 0;
  readonly baseUrl: string;
  readonly limiter: Limiter;
  readonly #origin: string;
  readonly #http: PlainHttp;
  readonly #tokens: TokenSource | undefined;
  readonly #headers: Record<string, string>;
  readonly #transport: Transport;
  readonly #parse: Parse;
  readonly #signal: AbortSignal | undefined;
  #serverTime: number | undefined;
  #retriesAfter401: Promise<unknown> = Promise.resolve();
  #isLoginRefused = false;

  constructor(baseUrl: string, options: ClientOptions = {}) {
    this.#http = options.http ?? "never";
    this.baseUrl = checkApiUrl(baseUrl, { http: this.#http });
    this.limiter = options.limiter ?? new Limiter();
    this.#origin = new URL(this.baseUrl).origin;
    this.#tokens = options.token === undefined ? undefined : TokenSource.from(options.token);
    this.#headers = { "user-agent": "forge-sync", ...options.headers };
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
    let url = this.#resolve(target);
    for (let hops = 0; hops <= MAX_REDIRECTS; hops++) {
      const response = await this.#request({ ...options, url });
      if (!isRedirect(response) || options.follow === false) return response;
      url = this.#resolve(response.headers.location ?? "", url);
    }
    throw new HttpError("ERR_LIMIT", `${url.pathname} redirects more than ${MAX_REDIRECTS} times.`);
  }

  /** POSTs a GraphQL query, on the quota of the resource "graphql". The caller reads the body's `errors`. */
  async query(target: string, request: GraphQLRequest, options: RequestOptions = {}): Promise<Response> {
    return this.#request({
      ...options,
      url: this.#resolve(target),
      body: queryBody(request),
      resource: QUERY_RESOURCE,
    });
  }

  /** Streams a file from an address that the caller has checked. A failure is not tried again. */
  download(address: string, options: DownloadOptions): Promise<Download> {
    return download(address, this.#origin, options, (url, sink, headers) => {
      const isOurs = url.origin === this.#origin;
      const request = { url, sink, headers, anonymous: !(isOurs && options.withToken) };
      // Other hosts, and anonymous requests, are not charged to this credential's quota.
      return request.anonymous ? this.#send(request) : this.#sendInTurn(request);
    });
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
      const request = { url: this.#resolve(path) };
      const answer = await this.#send(request);
      const time = serverTime(answer.headers);
      if (time !== undefined) this.limiter.setServerTime(time);
      this.#pauseIfAsked(request, answer, 0);
    } catch (error) {
      // Without an answer, the local clock decides.
      if (!(error instanceof HttpError)) throw error;
    }
  }

  /** Enough to tell two credentials apart, and too little to test a guess against. */
  #credential(): string {
    return createHash("sha256")
      .update(`${this.baseUrl} ${this.#tokens ? (this.#tokens.current ?? "unknown") : ""}`)
      .digest("hex")
      .slice(0, 6);
  }

  #resolve(target: string, base: string | URL = `${this.baseUrl}/`): URL {
    const url = URL.canParse(target, String(base)) ? new URL(target, base) : undefined;
    if (url && isOnOrigin(url, this.#origin)) return url;
    const elsewhere = this.#redact(url ? `${url.protocol}//${url.host}` : "a malformed address");
    throw new HttpError(
      "ERR_FOREIGN_ORIGIN",
      `${this.#origin} pointed to ${elsewhere}, which was not followed.`,
      {
        hint: "If the API has moved there, give its new address with --api-url.",
      },
    );
  }

  async #request(request: Request): Promise<Response> {
    const { retries = RETRIES } = request;
    const isTransient = (error: unknown): boolean => error instanceof HttpError && error.transient;
    const attempt = async (): Promise<Response> => {
      const send = async (): Promise<Response> => this.#read(request, await this.#sendInTurn(request));
      const response = await this.#retry(send, retries, isTransient);
      this.#isLoginRefused = false;
      return response;
    };
    return attempt().catch((error: unknown) => {
      if (!is401(error)) throw error;
      // One at a time, and no more once that has failed, since servers lock out those who keep sending a bad token.
      const again = this.#retriesAfter401.then(() => this.#retryAfter401(attempt, error));
      this.#retriesAfter401 = again.catch(() => undefined);
      return again;
    });
  }

  async #retryAfter401(attempt: () => Promise<Response>, refusal: unknown): Promise<Response> {
    if (this.#isLoginRefused) throw refusal;
    return this.#retry(attempt, RETRIES_AFTER_401 - 1, is401).catch((error: unknown) => {
      this.#isLoginRefused = is401(error);
      throw error;
    });
  }

  #retry(
    attempt: () => Promise<Response>,
    maxRetries: number,
    shouldRetry: (error: unknown) => boolean,
  ): Promise<Response> {
    const { clock } = this.limiter;
    return retry(attempt, {
      maxRetries,
      shouldRetry,
      base: 500,
      jitter: "equal",
      signal: this.#signal,
      clock,
    });
  }

  /** Waits for the limiter, and sits out the pauses that the server asks for. */
  async #sendInTurn(request: Request): Promise<RawResponse> {
    for (let throttles = 0; ; throttles++) {
      let pauseMs: number | undefined;
      const send = async (): Promise<RawResponse> => {
        const answer = await this.#send(request);
        // The pause must begin before the turn ends, or the next request would already be on its way.
        pauseMs = this.#pauseIfAsked(request, answer, throttles);
        return answer;
      };
      const response = await this.limiter.run(send, this.#signal, request.resource);
      if (pauseMs === undefined) return response;
      if (throttles >= MAX_THROTTLES)
        throw rateLimited("The forge keeps asking for pauses.", pauseMs || FIRST_PAUSE_MS);
    }
  }

  async #send(request: Request): Promise<RawResponse> {
    const { url, etag, body, sink, anonymous } = request;
    // The token is taken only now, since it may have been replaced while this request waited for its turn.
    const grant = anonymous ? undefined : await this.#tokens?.get(this.#signal);
    const headers = { ...this.#headers, ...request.headers };
    if (grant) headers.authorization = `Bearer ${grant.token}`;
    if (etag !== undefined) headers["if-none-match"] = etag;
    if (body !== undefined) headers["content-type"] = "application/json";
    this.requests++;
    let response;
    try {
      response = await this.#transport(url, headers, this.#signal, { body, sink });
    } catch (error) {
      const mayUseHttp =
        error instanceof NotTlsError && this.#http !== "never" && url.origin === this.#origin;
      throw mayUseHttp ? new NotTlsError(url.host, plainHttpHint(this.baseUrl)) : error;
    }
    if (grant && response.status === 401) this.#tokens?.expire(grant);
    const time = url.origin === this.#origin ? serverTime(response.headers) : undefined;
    if (time !== undefined) this.#serverTime = Math.max(time, this.#serverTime ?? 0);
    const isForeign = this.limiter.isForeignQuota(response, request.resource);
    return isForeign ? { ...response, headers: withoutQuota(response.headers) } : response;
  }

  /** Gives the length of the pause if the request was throttled, and is to be sent again after it. */
  #pauseIfAsked({ body }: Request, answer: RawResponse, throttles: number): number | undefined {
    const now = serverTime(answer.headers) ?? this.now();
    const toldMs = retryAfterMs(answer.headers, now);
    if (!isThrottled(answer) && !(body !== undefined && isQueryThrottled(answer))) {
      // A server in trouble may say when to come back. The answer still counts as a failure.
      if (answer.status >= 500 && toldMs !== undefined) this.limiter.pause(toldMs);
      return undefined;
    }
    if (isOnlySpent(answer, now)) return 0;
    if (toldMs === undefined) return this.limiter.backOff(throttles);
    this.limiter.pause(toldMs);
    return toldMs;
  }

  #read({ url, etag, body }: Request, response: RawResponse): Response {
    const { status, headers } = response;
    const isExpected = (isRedirect(response) && body === undefined) || (status === 304 && etag !== undefined);
    if (isExpected) return { url, status, headers, data: undefined };
    const source = this.#redact(url.pathname);
    if (status !== 200) throw statusError(source, response, (text) => this.#redact(text));
    return { url, status, headers, data: parseBody(url.host, source, response.body, this.#parse) };
  }

  #redact(text: string): string {
    return this.#tokens?.redact(text) ?? text;
  }
}
