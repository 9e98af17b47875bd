import type { Clock } from "@x/backoff";
import {
  checkApiUrl,
  Client,
  httpsTransport,
  Limiter,
  TokenSource,
  type ClientOptions,
  type Transport,
} from "@x/forge-http";
import { messageOf, MirrorError, parseJson } from "@x/mirror";
import { checkHost } from "./names.js";

export interface ForgejoAccountOptions {
  /** Default: none. The environment is never searched for one. */
  token?: string | TokenSource;
  /** Default: `https://HOST/api/v1`. */
  apiUrl?: string;
  /** Default: 4. */
  concurrency?: number;
  transport?: Transport;
  clock?: Clock;
}

/** A server and a login. Mirrors that are given the same account share its quota and connections. */
export class ForgejoAccount {
  readonly host: string;
  readonly apiUrl: string;
  readonly apiUrlAssumed: boolean;
  readonly authenticated: boolean;
  readonly limiter: Limiter;
  readonly #options: ClientOptions & { token: TokenSource | undefined };

  constructor(host: string, options: ForgejoAccountOptions = {}) {
    const { token, apiUrl, concurrency = 4, transport = httpsTransport(), clock } = options;
    this.host = checkHost(host);
    this.apiUrl = checkApiUrl(apiUrl ?? `https://${this.host}/api/v1`);
    this.apiUrlAssumed = apiUrl === undefined;
    this.authenticated = token !== undefined;
    this.limiter = new Limiter({ concurrency, clock });
    this.#options = {
      token: token === undefined ? undefined : TokenSource.from(token),
      limiter: this.limiter,
      transport,
    };
  }

  async logIn(signal?: AbortSignal): Promise<void> {
    await this.#options.token?.get(signal);
  }

  client(signal?: AbortSignal, parse: ClientOptions["parse"] = parseJson): Client {
    return new Client(this.apiUrl, { ...this.#options, parse, signal });
  }

  noAccess(what: string, cause: unknown): MirrorError {
    const hint = this.authenticated
      ? "Check the name, and that the token is valid and has the scopes read:issue and read:repository."
      : "Check the name. A private repository, or a server that demands a login, needs --token-env NAME.";
    return new MirrorError("ERR_NO_ACCESS", `Cannot read ${what}: ${messageOf(cause)}`, { cause, hint });
  }
}
