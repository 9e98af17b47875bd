import type { Clock } from "@x/backoff";
import { Client, type ClientOptions } from "./client.js";
import { GitServer } from "./git.js";
import { httpsTransport } from "./https.js";
import { Limiter, type LimiterOptions } from "./limiter.js";
import type { ClientCertificateFiles } from "./tls.js";
import { TokenSource } from "./token-source.js";
import type { Transport } from "./transport.js";

export interface LoginOptions
  extends ClientCertificateFiles, Pick<LimiterOptions, "concurrency" | "onWarning"> {
  /** Default: none, whatever the environment holds. A source is asked again after a 401. */
  token?: string | TokenSource;
  /** The API's root, if it is not the usual one. */
  apiUrl?: string;
  transport?: Transport;
  clock?: Clock;
}

/** A server and a credential. Its clients share one quota and one set of connections. */
export class Login {
  readonly apiUrl: string;
  /** A token is about to go to an address that nobody named. */
  readonly apiUrlAssumed: boolean;
  readonly limiter: Limiter;
  protected readonly clientOptions: ClientOptions & { token: TokenSource | undefined; transport: Transport };

  /** `apiUrl` is the checked address. `own` is what the forge's package adds to the user's options. */
  constructor(
    apiUrl: string,
    options: LoginOptions = {},
    own: { limits?: LimiterOptions; client?: ClientOptions } = {},
  ) {
    const { token, clientCert, clientKey, transport = httpsTransport({ clientCert, clientKey }) } = options;
    const { concurrency = own.limits?.concurrency, clock, onWarning } = options;
    this.apiUrl = apiUrl;
    this.apiUrlAssumed = options.apiUrl === undefined;
    this.limiter = new Limiter({ ...own.limits, concurrency, clock, onWarning });
    this.clientOptions = {
      ...own.client,
      token: token === undefined ? undefined : TokenSource.from(token),
      limiter: this.limiter,
      transport,
    };
  }

  get authenticated(): boolean {
    return this.clientOptions.token !== undefined;
  }

  /** Asks the token's source, unless it has answered already. This makes no request. */
  readonly logIn = async (signal?: AbortSignal): Promise<void> => {
    await this.clientOptions.token?.get(signal);
  };

  /** The server's git repositories, which lie below `root`. `user` is the name that git sends with the token. */
  git(root: string, user: string, signal?: AbortSignal): GitServer {
    const { token, transport } = this.clientOptions;
    return new GitServer({ root, user, token, transport, signal });
  }

  client(signal?: AbortSignal, options?: ClientOptions): Client {
    return new Client(this.apiUrl, { ...this.clientOptions, ...options, signal });
  }
}
