import { execFile } from "node:child_process";
import { promisify } from "node:util";
import type { Clock } from "@x/backoff";
import {
  checkApiUrl,
  checkToken,
  Client,
  httpsTransport,
  Limiter,
  TokenSource,
  type Transport,
} from "@x/forge-http";
import { codeOf, MirrorError, parseJson } from "@x/mirror";
import { webOrigin } from "./attachments.js";
import { GITHUB_API_URL } from "./provider.js";

/** GitHub's documented secondary limits. */
const PACING = { requests: 900, responseMs: 90_000 };
// A later version drops fields that mirrors have.
const HEADERS = { accept: "application/vnd.github+json", "x-github-api-version": "2022-11-28" };

/** An embedded repository can carry this credential for cloning it. */
const SECRET = "temp_clone_token";

function parseWithoutSecrets(body: Buffer, source: string): unknown {
  const data = parseJson(body, source);
  if (!body.includes(SECRET)) return data;
  return JSON.parse(
    JSON.stringify(data, (key, value: unknown) => (key === SECRET && value ? undefined : value)),
  );
}

export interface GitHubAccountOptions {
  /** Default: none, whatever the environment holds. A source is asked again after a 401. */
  token?: string | TokenSource;
  /** For Enterprise Server, `https://HOST/api/v3`. */
  apiUrl?: string;
  /** Default: 4. */
  concurrency?: number;
  /** With false, there is no limit per minute. Default: true. */
  pacing?: boolean;
  transport?: Transport;
  clock?: Clock;
}

/** A server and a credential. Mirrors that are given the same account share its quota and connections. */
export class GitHubAccount {
  readonly apiUrl: string;
  readonly apiUrlGiven: boolean;
  readonly limiter: Limiter;
  readonly #token: TokenSource | undefined;
  readonly #transport: Transport;

  constructor(options: GitHubAccountOptions = {}) {
    const { token, apiUrl, concurrency = 4, pacing = true, transport = httpsTransport(), clock } = options;
    this.apiUrl = checkApiUrl(apiUrl ?? GITHUB_API_URL);
    this.apiUrlGiven = apiUrl !== undefined;
    this.limiter = new Limiter({ concurrency, pacing: pacing ? PACING : undefined, clock });
    this.#token = token === undefined ? undefined : TokenSource.from(token);
    this.#transport = transport;
  }

  get authenticated(): boolean {
    return this.#token !== undefined;
  }

  /** Asks the token's source, unless it has answered already. This makes no request. */
  async logIn(signal?: AbortSignal): Promise<void> {
    await this.#token?.get(signal);
  }

  /** For the files that people attach, which are on the server's web host and cost no quota. */
  webClient(signal?: AbortSignal): Client {
    const limiter = new Limiter({ clock: this.limiter.clock });
    return new Client(webOrigin(this.apiUrl), {
      token: this.#token,
      limiter,
      transport: this.#transport,
      signal,
    });
  }

  client(signal?: AbortSignal): Client {
    return new Client(this.apiUrl, {
      token: this.#token,
      headers: HEADERS,
      limiter: this.limiter,
      transport: this.#transport,
      parse: parseWithoutSecrets,
      signal,
    });
  }
}

/** The token of the GitHub CLI's login for a server. */
export async function tokenFromGh(apiUrl = GITHUB_API_URL, signal?: AbortSignal): Promise<string> {
  const hostname = new URL(webOrigin(checkApiUrl(apiUrl))).host;
  try {
    const { stdout } = await promisify(execFile)("gh", ["auth", "token", "--hostname", hostname], {
      env: { ...process.env, GH_NO_UPDATE_NOTIFIER: "1", GH_PROMPT_DISABLED: "1" },
      timeout: 30_000,
      signal,
    });
    return checkToken(stdout, "The answer of gh");
  } catch (error) {
    signal?.throwIfAborted();
    // The error holds what gh printed, so it is not kept as the cause.
    throw codeOf(error) === "ENOENT"
      ? new MirrorError("ERR_NO_ACCESS", "The GitHub CLI, gh, is not on PATH.", {
          hint: "Install it, or use --token-env NAME.",
        })
      : new MirrorError("ERR_NO_ACCESS", `The GitHub CLI has no login for ${hostname}.`, {
          hint: `Run: gh auth login --hostname ${hostname}`,
        });
  }
}
