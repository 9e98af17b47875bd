import { Client, GitServer, httpsTransport, Login, plainHttpRule, type LoginOptions } from "@x/forge-http";
import { MirrorError, parseJson } from "@x/format";
import { GlabLogin } from "./glab-login.js";
import type { GlabOptions } from "./glab-program.js";
import { checkApiUrl, checkHost } from "./names.js";

/** GitLab's usual quota is per minute, which is worth waiting for. */
const LIMITS = { concurrency: 8, quotaWaitMs: 2 * 60_000 };

/** Without a `token`, the login of glab is used, and `apiUrl` cannot be given. */
export interface GitLabAccountOptions extends GlabOptions, LoginOptions {
  /** Take an `apiUrl` of plain HTTP beyond loopback. Default: false. */
  allowHttp?: boolean;
}

/** A server and a login. Mirrors that are given the same account share its quota and connections. */
export class GitLabAccount extends Login {
  readonly host: string;
  readonly #glab: GlabLogin | undefined;

  constructor(host: string, options: GitLabAccountOptions = {}) {
    const { token, apiUrl, transport, timeoutMs, clientCert, clientKey } = options;
    const name = checkHost(host);
    if (token === undefined ? apiUrl !== undefined : options.glab !== undefined) {
      throw new MirrorError(
        "ERR_BAD_ARGUMENT",
        "An API address goes with a token, and a path of glab without one.",
        {
          hint: "Use --token-env NAME, with --api-url if need be; or use glab, which knows its own address.",
        },
      );
    }
    const address = checkApiUrl(apiUrl ?? `https://${name}/api/v4`, options);
    // Making this checks the certificate's files, also where it is glab that is given them.
    const https = transport ?? httpsTransport({ timeoutMs, clientCert, clientKey });
    const glab = transport || token !== undefined ? undefined : new GlabLogin(name, options);
    // glab's own settings say where the API is, so its address is no guess, and a hint to give an http one would lead nowhere.
    const login = token === undefined ? { token: glab?.token, apiUrl: address } : { token, apiUrl };
    const http = token === undefined ? "never" : plainHttpRule(options.allowHttp);
    super(
      address,
      { ...options, ...login, transport: glab?.transport ?? https },
      { limits: LIMITS, client: { http, parse: parseJson } },
    );
    this.host = name;
    this.#glab = glab;
  }

  /** Uploads lie outside the API too, so this client has the server's true address. It never runs `glab api`. */
  async downloadClient(signal?: AbortSignal): Promise<Client> {
    if (!this.#glab) return this.client(signal);
    const { apiUrl, transport, hasToken } = await this.#glab.direct(signal);
    const token = hasToken ? this.clientOptions.token : undefined;
    // Setting glab to plain HTTP is the user's own choice.
    return new Client(apiUrl, { token, http: "anywhere", limiter: this.limiter, transport, signal });
  }

  /** The server's git repositories, at its true address. */
  async gitServer(signal?: AbortSignal): Promise<GitServer> {
    const { apiUrl, transport, hasToken } = (await this.#glab?.direct(signal)) ?? {
      ...this.clientOptions,
      apiUrl: this.apiUrl,
      hasToken: true,
    };
    const token = hasToken ? this.clientOptions.token : undefined;
    // Any name will do for a personal token, but an OAuth token needs this one.
    return new GitServer({
      root: apiUrl.replace(/\/api\/v4$/, ""),
      user: "oauth2",
      token,
      transport,
      signal,
    });
  }

  /** What to do when the server will not show a project. */
  get accessHint(): string {
    return this.#glab
      ? `Check the name, and glab's subfolder setting if GitLab is below a path. If glab's login is no longer valid, add --token-env NAME or run: glab auth login --hostname ${this.host}`
      : "Check the name, and that the token is valid and has the read_api scope.";
  }
}
