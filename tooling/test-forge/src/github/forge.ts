import { createHash } from "node:crypto";
import { DAY, HOUR } from "../clock.js";
import { serveGit } from "../git/hosting.js";
import { conditional, jsonReply, replyOf, type ForgeRequest, type Reply } from "../http/exchange.js";
import { QuotaWindows } from "../http/quota.js";
import { Forge, sameName, type ProjectOptions } from "../model/forge.js";
import { errorReply, type Call } from "./call.js";
import { executeQuery, graphqlError } from "./graphql/execute.js";
import type { GitHubOptions } from "./options.js";
import type { Permission } from "./permissions.js";
import { GitHubProject } from "./project.js";
import { route } from "./routes.js";
import { SecondaryMeter } from "./secondary-limits.js";
import { write } from "./writes.js";

type Resource = "core" | "graphql";

export function startGitHub(options: GitHubOptions = {}): Promise<GitHubForge> {
  return new GitHubForge(options).listen();
}

export class GitHubForge extends Forge<GitHubProject> {
  readonly provider = "github";
  /** Read at each request, so a test may change the limits as it goes. */
  readonly options: GitHubOptions;
  /** What every token may not read, as if it were a fine-grained one. */
  readonly denied = new Set<Permission>();
  /** The GraphQL points charged so far. `log.charged` counts REST alone. */
  points = 0;
  /** When version 2022-11-28 ends. Until then answers announce it, and from then on it gets a 410. */
  versionEndsAt: number | undefined;
  readonly #windows = {
    core: new QuotaWindows(this.clock, HOUR),
    graphql: new QuotaWindows(this.clock, HOUR),
  };
  readonly #writeTimes: number[] = [];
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

  get #graphqlPath(): string {
    return this.options.enterprise ? "/api/graphql" : "/graphql";
  }

  /** Spends the current window down to `remaining`, as other tools would: a token's, or the anonymous one. */
  setRemaining(remaining: number, token?: string, resource: Resource = "core"): void {
    const login = token === undefined ? undefined : this.loginOf(token);
    const limit = this.#limit(login, resource);
    if (limit === undefined) throw new Error("This forge has no quota.");
    this.#windows[resource].of(login).used = limit - remaining;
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
    const ofGit = serveGit(this, request, request.path);
    if (ofGit) return ofGit;
    const { "user-agent": agent, authorization, "x-github-api-version": version } = request.headers;
    if (!agent) {
      const body = "Request forbidden by administrative rules. Send a User-Agent header.";
      return { status: 403, headers: { "content-type": "text/html" }, body };
    }
    if (version !== undefined && version !== "2022-11-28") return errorReply(400, "Unsupported API version");
    const endsAt = version === undefined ? undefined : this.versionEndsAt;
    if (this.clock.now() >= (endsAt ?? Infinity)) return errorReply(410, "Gone");
    const login = this.loginOf(/^(?:bearer|token) (.+)$/i.exec(authorization ?? "")?.[1] ?? "");
    const resource =
      request.path === this.#graphqlPath && this.options.graphql !== false ? "graphql" : "core";
    const linkBase = (this.options.backEndUrl ?? this.apiUrl) + request.path.slice(this.#prefix.length);
    const denied = login === undefined ? new Set<Permission>() : this.denied;
    const call = { forge: this, login, denied, query: request.query, linkBase };
    const reply =
      authorization !== undefined && login === undefined
        ? errorReply(401, "Bad credentials")
        : (this.#secondaryRefusal(login, resource) ??
          (resource === "core" ? this.#rest(request, call) : this.#graphql(request, call)));
    for (const [name, value] of Object.entries(this.#rate(login, resource) ?? {})) {
      reply.headers[`x-ratelimit-${name}`] = String(value);
    }
    if (endsAt !== undefined) {
      reply.headers.deprecation = new Date(endsAt - 365 * DAY).toUTCString();
      reply.headers.sunset = new Date(endsAt).toUTCString();
    }
    return reply;
  }

  #graphql(request: ForgeRequest, call: Call): Reply {
    if (call.login === undefined) return errorReply(401, "This endpoint requires you to be authenticated.");
    if (request.method !== "POST") return errorReply(404, "Not Found");
    if (this.#rate(call.login, "graphql")?.remaining === 0)
      return graphqlError("RATE_LIMIT", "API rate limit already exceeded.");
    const { reply, points } = executeQuery(call, request.body);
    this.#windows.graphql.of(call.login).used += points;
    this.points += points;
    return reply;
  }

  #rest(request: ForgeRequest, call: Call): Reply {
    const { login } = call;
    const rate = this.#rate(login, "core");
    if (request.path === `${this.#prefix}/rate_limit`) {
      if (!rate) return errorReply(404, "Rate limiting is not enabled.");
      const search = { limit: 10, remaining: 10, used: 0, reset: rate.reset, resource: "search" };
      return jsonReply({ resources: { core: rate, search }, rate });
    }
    if (rate?.remaining === 0) return errorReply(403, `API rate limit exceeded for ${login ?? "127.0.0.1"}.`);

    const full = replyOf(() => this.#routed(request, call));
    const { accept = "", authorization = "" } = request.headers;
    const digest = createHash("sha256").update(`${accept}:${authorization}:`).update(full.body).digest("hex");
    const reply = conditional(request, full, digest);
    reply.charged = reply.status !== 304 || login === undefined;
    if (reply.charged) this.#windows.core.of(login).used++;
    return reply;
  }

  #routed(request: ForgeRequest, call: Call): Reply {
    const isUpload = request.method === "POST" && request.path.endsWith("/assets");
    const prefix = isUpload ? this.#prefix.replace("v3", "uploads") : this.#prefix;
    if (!request.path.startsWith(`${prefix}/`)) return errorReply(404, "Not Found");
    const path = request.path.slice(prefix.length);
    if (request.method === "GET") return route(call, path);
    return write(call, request, path, this.#limit(call.login, "core") ? this.#writeTimes : undefined);
  }

  #secondaryRefusal(login: string | undefined, resource: Resource): Reply | undefined {
    const limits = this.options.secondaryLimits;
    if (!limits) return undefined;
    const meter = this.#meters.get(login) ?? new SecondaryMeter();
    this.#meters.set(login, meter);
    const seconds = meter.admit(limits, this.clock.now(), this.log.inFlight, this.latencyMs);
    if (seconds === undefined) return undefined;
    const message =
      "You have exceeded a secondary rate limit. Please wait a few minutes before you try again.";
    const headers: Reply["headers"] =
      limits.retryAfterSeconds === null ? {} : { "retry-after": String(seconds) };
    if (resource === "graphql" && limits.queriesGet200)
      return jsonReply({ errors: [{ message }] }, 200, headers);
    return errorReply(limits.status ?? 403, message, headers);
  }

  #limit(login: string | undefined, resource: Resource): number | undefined {
    const { quota = this.options.enterprise ? false : {} } = this.options;
    if (!quota) return undefined;
    if (resource === "graphql") return quota.graphql ?? 5000;
    return login === undefined ? (quota.anonymous ?? 60) : (quota.token ?? 5000);
  }

  #rate(login: string | undefined, resource: Resource) {
    const limit = this.#limit(login, resource);
    if (limit === undefined) return undefined;
    const { used, resetEpoch } = this.#windows[resource].of(login);
    return { limit, remaining: Math.max(0, limit - used), used, reset: resetEpoch, resource };
  }
}
