import { createHash } from "node:crypto";
import { HOUR } from "../clock.js";
import { conditional, jsonReply, replyOf, type ForgeRequest, type Reply } from "../http/exchange.js";
import { QuotaWindows } from "../http/quota.js";
import { Forge, sameName, type ProjectOptions } from "../model/forge.js";
import { errorReply } from "./call.js";
import type { GitHubOptions } from "./options.js";
import { GitHubProject } from "./project.js";
import { route } from "./routes.js";
import { SecondaryMeter } from "./secondary-limits.js";

export function startGitHub(options: GitHubOptions = {}): Promise<GitHubForge> {
  return new GitHubForge(options).listen();
}

export class GitHubForge extends Forge<GitHubProject> {
  readonly provider = "github";
  /** Read at each request, so a test may change the limits as it goes. */
  readonly options: GitHubOptions;
  readonly #windows = new QuotaWindows(this.clock, HOUR);
  readonly #meters = new Map<string | undefined, SecondaryMeter>();

  constructor(options: GitHubOptions) {
    super(options);
    this.options = { ...options };
  }

  get apiUrl(): string {
    return this.origin + this.#prefix;
  }

  get paging(): "cursor" | "offset" {
    return this.options.paging ?? (this.options.enterprise ? "offset" : "cursor");
  }

  get #prefix(): string {
    return this.options.enterprise ? "/api/v3" : "";
  }

  /** Spends the current window down to `remaining`, as other tools would: a token's, or the anonymous one. */
  setRemaining(remaining: number, token?: string): void {
    const login = token === undefined ? undefined : this.loginOf(token);
    const limit = this.#limit(login);
    if (limit === undefined) throw new Error("This forge has no quota.");
    this.#windows.of(login).used = limit - remaining;
  }

  ownedBy(owner: string): GitHubProject[] {
    return this.projects.filter((project) => sameName(project.namespace, owner));
  }

  /** Logins that start with `sample-` are people. Any other owner of a repository is an organization. */
  isPerson(login: string): boolean {
    return login.toLowerCase().startsWith("sample-");
  }

  isOrganization(login: string): boolean {
    return !this.isPerson(login) && this.ownedBy(login).length > 0;
  }

  protected newProject(path: string, options: ProjectOptions): GitHubProject {
    return new GitHubProject(this, path, options);
  }

  protected answer(request: ForgeRequest): Reply {
    const { "user-agent": agent, authorization, "x-github-api-version": version } = request.headers;
    if (!agent) {
      const body = "Request forbidden by administrative rules. Send a User-Agent header.";
      return { status: 403, headers: { "content-type": "text/html" }, body };
    }
    if (version !== undefined && version !== "2022-11-28") return errorReply(400, "Unsupported API version");
    const login = this.loginOf(/^(?:bearer|token) (.+)$/i.exec(authorization ?? "")?.[1] ?? "");
    const reply =
      authorization !== undefined && login === undefined
        ? errorReply(401, "Bad credentials")
        : (this.#secondaryRefusal(login) ?? this.#metered(request, login));
    for (const [name, value] of Object.entries(this.#rate(login) ?? {})) {
      reply.headers[`x-ratelimit-${name}`] = String(value);
    }
    return reply;
  }

  #metered(request: ForgeRequest, login: string | undefined): Reply {
    const rate = this.#rate(login);
    if (request.path === `${this.#prefix}/rate_limit`) {
      if (!rate) return errorReply(404, "Rate limiting is not enabled.");
      const search = { limit: 10, remaining: 10, used: 0, reset: rate.reset, resource: "search" };
      return jsonReply({ resources: { core: rate, search }, rate });
    }
    if (rate?.remaining === 0) return errorReply(403, `API rate limit exceeded for ${login ?? "127.0.0.1"}.`);

    const call = { forge: this, login, query: request.query, linkBase: this.origin + request.path };
    const full =
      request.method === "GET" && request.path.startsWith(`${this.#prefix}/`)
        ? replyOf(() => route(call, request.path.slice(this.#prefix.length)))
        : errorReply(404, "Not Found");
    const { accept = "", authorization = "" } = request.headers;
    const digest = createHash("sha256").update(`${accept}:${authorization}:`).update(full.body).digest("hex");
    const reply = conditional(request, full, digest);
    reply.charged = reply.status !== 304 || login === undefined;
    if (reply.charged) this.#windows.of(login).used++;
    return reply;
  }

  #secondaryRefusal(login: string | undefined): Reply | undefined {
    const limits = this.options.secondaryLimits;
    if (!limits) return undefined;
    const meter = this.#meters.get(login) ?? new SecondaryMeter();
    this.#meters.set(login, meter);
    const seconds = meter.admit(limits, this.clock.now(), this.log.inFlight, this.latencyMs);
    if (seconds === undefined) return undefined;
    return errorReply(
      limits.status ?? 403,
      "You have exceeded a secondary rate limit. Please wait a few minutes before you try again.",
      limits.retryAfterSeconds === null ? {} : { "retry-after": String(seconds) },
    );
  }

  #limit(login: string | undefined): number | undefined {
    const { quota = this.options.enterprise ? false : {} } = this.options;
    if (!quota) return undefined;
    return login === undefined ? (quota.anonymous ?? 60) : (quota.token ?? 5000);
  }

  #rate(login: string | undefined) {
    const limit = this.#limit(login);
    if (limit === undefined) return undefined;
    const { used, resetEpoch } = this.#windows.of(login);
    return { limit, remaining: Math.max(0, limit - used), used, reset: resetEpoch, resource: "core" };
  }
}
