import { execFile } from "node:child_process";
import { promisify } from "node:util";
import { checkToken, Client, Limiter, Login, type LoginOptions } from "@x/forge-http";
import { codeOf, MirrorError, parseJson } from "@x/format";
import { ApiVersion, VersionedClient } from "./api-version.js";
import { webOrigin } from "./attachments.js";
import { checkApiUrl, GITHUB_API_URL } from "./names.js";

/** GitHub's documented secondary limits. */
const PACING = { requests: 900, responseMs: 90_000, queryResponseMs: 60_000 };
const ANONYMOUS_LIMIT = 60;
const HEADERS = { accept: "application/vnd.github+json" };

/** An embedded repository can carry this credential for cloning it. */
const SECRET = "temp_clone_token";

function parseWithoutSecrets(body: Buffer, source: string): unknown {
  const data = parseJson(body, source);
  if (!body.includes(SECRET)) return data;
  return JSON.parse(
    JSON.stringify(data, (key, value: unknown) => (key === SECRET && value ? undefined : value)),
  );
}

export interface GitHubAccountOptions extends LoginOptions {
  /** With false, there is no limit per minute. Default: true. */
  pacing?: boolean;
}

/** A server and a credential. Mirrors that are given the same account share its quota and connections. */
export class GitHubAccount extends Login {
  readonly #version: ApiVersion;

  constructor(options: GitHubAccountOptions = {}) {
    const { token, apiUrl = GITHUB_API_URL, pacing = true } = options;
    const limits = {
      pacing: pacing ? PACING : undefined,
      anonymousLimit: token === undefined ? undefined : ANONYMOUS_LIMIT,
    };
    super(checkApiUrl(apiUrl), options, { limits });
    this.#version = new ApiVersion(options.onWarning);
  }

  /** For the files that people attach, which are on the server's web host and cost no quota. */
  webClient(signal?: AbortSignal): Client {
    const limiter = new Limiter({ clock: this.limiter.clock });
    return new Client(webOrigin(this.apiUrl), { ...this.clientOptions, limiter, signal });
  }

  override client(signal?: AbortSignal): Client {
    const options = { ...this.clientOptions, headers: HEADERS, parse: parseWithoutSecrets, signal };
    return new VersionedClient(this.apiUrl, this.#version, options);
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
