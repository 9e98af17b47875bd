import type { Clock } from "@x/backoff";
import { checkApiUrl, Client, httpsTransport, Limiter, TokenSource, type Transport } from "@x/forge-http";
import { messageOf, MirrorError, parseJson } from "@x/mirror";
import { readGlabLogin } from "./glab-login.js";
import { glabProgram, glabTransport, type GlabOptions } from "./glab.js";
import { checkHost } from "./names.js";

/** GitLab's usual quota is per minute, which is worth waiting for. */
const QUOTA_WAIT_MS = 2 * 60_000;

export interface GitLabAccountOptions extends GlabOptions {
  /** Speak HTTPS with this token, rather than run glab. */
  token?: string | TokenSource;
  /** With a token only. Default: `https://HOST/api/v4`. */
  apiUrl?: string;
  /** Default: 8. */
  concurrency?: number;
  transport?: Transport;
  clock?: Clock;
}

/** A server and a login. Mirrors that are given the same account share its quota and connections. */
export class GitLabAccount {
  readonly host: string;
  readonly apiUrl: string;
  /** A token is about to go to an address that nobody named. glab keeps its own address for each login. */
  readonly apiUrlAssumed: boolean;
  readonly limiter: Limiter;
  readonly #token: TokenSource | undefined;
  /** Set if the API is read through glab. */
  readonly #glab: GlabOptions | undefined;
  readonly #transport: Transport;
  readonly #https: Transport;

  constructor(host: string, options: GitLabAccountOptions = {}) {
    const { token, apiUrl, concurrency = 8, transport, timeoutMs, clock } = options;
    this.host = checkHost(host);
    if (token === undefined ? apiUrl !== undefined : options.glab !== undefined) {
      throw new MirrorError(
        "ERR_BAD_ARGUMENT",
        "An API address goes with a token, and a path of glab without one.",
        {
          hint: "Use --token-env NAME, with --api-url if need be; or use glab, which knows its own address.",
        },
      );
    }
    this.apiUrl = checkApiUrl(apiUrl ?? `https://${this.host}/api/v4`);
    this.apiUrlAssumed = token !== undefined && apiUrl === undefined;
    this.limiter = new Limiter({ concurrency, quotaWaitMs: QUOTA_WAIT_MS, clock });
    this.#token = token === undefined ? undefined : TokenSource.from(token);
    this.#https = transport ?? httpsTransport({ timeoutMs });
    this.#glab = transport || this.#token ? undefined : options;
    this.#transport = this.#glab ? glabTransport(this.host, options) : this.#https;
  }

  async logIn(signal?: AbortSignal): Promise<void> {
    await this.#token?.get(signal);
  }

  client(signal?: AbortSignal): Client {
    const { limiter } = this;
    return new Client(this.apiUrl, {
      token: this.#token,
      limiter,
      transport: this.#transport,
      parse: parseJson,
      signal,
    });
  }

  /** glab would follow a download's redirect to any host with its login, so we borrow that login and speak HTTPS. */
  async downloadClient(signal?: AbortSignal): Promise<Client> {
    if (!this.#glab) return this.client(signal);
    const { apiHost, token } = await readGlabLogin(glabProgram(this.host, this.#glab), this.host);
    const { limiter } = this;
    return new Client(`https://${apiHost}/api/v4`, {
      token: token || undefined,
      limiter,
      transport: this.#https,
      signal,
    });
  }

  /** A glab that is logged out asks anonymously, so a 404 may mean that too. */
  noAccess(what: string, cause: unknown): MirrorError {
    const hint = this.#token
      ? "Check the name, and that the token is valid and has the read_api scope."
      : `Check the name. If glab is not logged in, add --token-env NAME or run: glab auth login --hostname ${this.host}`;
    return new MirrorError("ERR_NO_ACCESS", `Cannot read ${what}: ${messageOf(cause)}`, { cause, hint });
  }
}
