import { createHash } from "node:crypto";
import { MINUTE } from "../clock.js";
import { serveGit } from "../git/hosting.js";
import {
  conditional,
  jsonReply,
  replyOf,
  type ForgeRequest,
  type Json,
  type Reply,
} from "../http/exchange.js";
import { QuotaWindows } from "../http/quota.js";
import type { ServerOptions } from "../http/server.js";
import { Forge, type ProjectOptions } from "../model/forge.js";
import { GitLabProject } from "./project.js";
import { route } from "./routes.js";
import { webRoute } from "./uploads.js";
import { write } from "./writes.js";

const PREFIX = "/api/v4";

export interface GitLabOptions extends ServerOptions {
  /** Default: none, as on a self-managed server. `headers: false` hides the limit until it is hit. */
  rateLimit?: { perMinute: number; headers?: boolean };
  /** Above this many rows a list has no totals. Default: 10,000. */
  totalsLimit?: number;
  /** Past this many rows the issues list answers 405. Default: 50,000. */
  offsetLimit?: number;
  /** The origin that the server believes it has, and writes in `Link` and `Location`. Default: its true one. */
  externalOrigin?: string;
  /** Where GitLab is installed below its host, such as "/gitlab". */
  subPath?: string;
  /** What a gateway in front of the server does to requests and answers. */
  gateway?: { decodesSlashes?: boolean; dropsPagingHeaders?: boolean };
  /** Further fields in every list row, as after an upgrade. */
  newRowFields?: Json;
}

export function startGitLab(options: GitLabOptions = {}): Promise<GitLabForge> {
  return new GitLabForge(options).listen();
}

export class GitLabForge extends Forge<GitLabProject> {
  readonly provider = "gitlab";
  /** The name by which glab knows this forge. It has no port, because glab refuses one. */
  readonly hostname = "localhost";
  /** Read at each request, so a test may change the limits as it goes. */
  readonly options: GitLabOptions;
  readonly #windows = new QuotaWindows(this.clock, MINUTE);
  readonly #oauthTokens = new Set<string>();

  constructor(options: GitLabOptions) {
    super(options);
    this.options = { ...options };
  }

  get apiUrl(): string {
    return this.origin + (this.options.subPath ?? "") + PREFIX;
  }

  get linkApiUrl(): string {
    return (this.options.externalOrigin ?? this.origin) + (this.options.subPath ?? "") + PREFIX;
  }

  /** A token that works as `Authorization: Bearer` but not as `PRIVATE-TOKEN`. */
  addOAuthToken(login?: string): string {
    const token = this.addToken(login);
    this.#oauthTokens.add(token);
    return token;
  }

  protected newProject(path: string, options: ProjectOptions): GitLabProject {
    return new GitLabProject(this, path, options);
  }

  /** Gives a new OAuth token for any refresh token but "revoked". */
  #renewToken({ body }: ForgeRequest): Reply {
    if (new URLSearchParams(body).get("refresh_token") === "revoked")
      return jsonReply({ error: "invalid_grant" }, 400);
    return jsonReply({
      access_token: this.addOAuthToken(),
      refresh_token: "next",
      token_type: "Bearer",
      expires_in: 7200,
    });
  }

  protected answer(whole: ForgeRequest): Reply {
    const { subPath = "" } = this.options;
    if (!whole.path.startsWith(`${subPath}/`)) return jsonReply({ message: "404 Not Found" }, 404);
    const request = { ...whole, path: whole.path.slice(subPath.length) };
    const ofGit = serveGit(this, whole, request.path);
    if (ofGit) return ofGit;
    if (request.method === "POST" && request.path === "/oauth/token") return this.#renewToken(request);
    const privateToken = String(request.headers["private-token"] ?? "");
    const token = privateToken || /^bearer (.+)$/i.exec(request.headers.authorization ?? "")?.[1];
    const login =
      token === undefined || this.#oauthTokens.has(privateToken) ? undefined : this.loginOf(token);
    if (token !== undefined && login === undefined) return jsonReply({ message: "401 Unauthorized" }, 401);

    const { rateLimit } = this.options;
    if (!rateLimit) return this.#routed(request, login);
    const window = this.#windows.of(login);
    const retryAfter = String(Math.ceil(window.resetEpoch - this.clock.now() / 1000));
    const reply: Reply =
      ++window.used > rateLimit.perMinute
        ? {
            status: 429,
            headers: { "content-type": "text/plain", "retry-after": retryAfter },
            body: "Retry later\n",
          }
        : this.#routed(request, login);
    if (rateLimit.headers === false) return reply;
    Object.assign(reply.headers, {
      "ratelimit-limit": String(rateLimit.perMinute),
      "ratelimit-observed": String(window.used),
      "ratelimit-remaining": String(Math.max(0, rateLimit.perMinute - window.used)),
      "ratelimit-reset": String(window.resetEpoch),
    });
    return reply;
  }

  #routed(request: ForgeRequest, login: string | undefined): Reply {
    const { method, query } = request;
    const { decodesSlashes, dropsPagingHeaders } = this.options.gateway ?? {};
    const path = decodesSlashes ? request.path.replace(/%2f/gi, "/") : request.path;
    const call = { forge: this, login, query, path: path.slice(PREFIX.length) };
    const reply = replyOf(() => {
      if (!path.startsWith(`${PREFIX}/`)) return webRoute({ forge: this, login: undefined, query, path });
      return method === "GET" ? route(call) : write(call, request);
    });
    if (dropsPagingHeaders)
      reply.headers = Object.fromEntries(
        Object.entries(reply.headers).filter(([name]) => !/^(link|x-)/.test(name)),
      );
    const digest = createHash("sha256").update(reply.body).digest("hex").slice(0, 32);
    return { ...conditional(request, reply, digest), charged: true };
  }
}
