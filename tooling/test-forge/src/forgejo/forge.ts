import { MINUTE } from "../clock.js";
import { serveGit } from "../git/hosting.js";
import { replyOf, type ForgeRequest, type Reply } from "../http/exchange.js";
import { QuotaWindows } from "../http/quota.js";
import { fileReply } from "../http/storage.js";
import { Forge, type ProjectOptions } from "../model/forge.js";
import { refuse } from "./call.js";
import { ForgejoProject } from "./project.js";
import type { ForgejoOptions } from "./repository.js";
import { route } from "./routes.js";
import { write } from "./writes.js";

const WINDOW_MS = 10 * MINUTE;
/** The scope that a token needs is that of the first pattern that matches the path. */
const SCOPES = [
  [/\/v1\/users?\b/, "read:user"],
  [/\/v1\/repos\/[^/]+\/[^/]+\/(issues|labels|milestones)\b/, "read:issue"],
  [/\/v1\/repos\//, "read:repository"],
] as const;

export function startForgejo(options: ForgejoOptions = {}): Promise<ForgejoForge> {
  return new ForgejoForge(options).listen();
}

/** Forgejo, or Gitea. */
export class ForgejoForge extends Forge<ForgejoProject> {
  readonly provider = "forgejo";
  readonly hostname = "localhost";
  /** Read at each request, so a test may change the limits as it goes. */
  readonly options: ForgejoOptions;
  readonly #windows = new QuotaWindows(this.clock, WINDOW_MS);
  readonly #scopes = new Map<string, string[]>();

  constructor(options: ForgejoOptions) {
    super(options);
    this.options = { ...options };
  }

  get apiUrl(): string {
    return `${this.origin}${this.options.subPath ?? ""}/api/v1`;
  }

  get webRoot(): string {
    return `https://forgejo.example${this.options.subPath ?? ""}`;
  }

  /** A token that has only these scopes, such as "read:issue". */
  addScopedToken(...scopes: string[]): string {
    const token = this.addToken();
    this.#scopes.set(token, scopes);
    return token;
  }

  protected newProject(path: string, options: ProjectOptions): ForgejoProject {
    return new ForgejoProject(this, path, options);
  }

  /** The limit is a proxy's, which counts by address and knows nothing of tokens. */
  protected answer(request: ForgeRequest): Reply {
    const { requestsPerWindow: limit } = this.options;
    const served = (): Reply => ({ ...replyOf(() => this.#serve(request)), charged: true });
    if (limit === undefined) return served();
    const window = this.#windows.of(undefined);
    const reply = ++window.used > limit ? { status: 429, headers: {}, body: "Too Many Requests" } : served();
    const secondsLeft = Math.ceil(window.resetEpoch - this.clock.now() / 1000);
    Object.assign(reply.headers, {
      "ratelimit-policy": `"baseline";q=${limit};w=${WINDOW_MS / 1000}`,
      ratelimit: `"baseline";r=${Math.max(0, limit - window.used)};t=${secondsLeft}`,
    });
    return reply;
  }

  #serve(request: ForgeRequest): Reply {
    const { method, path: whole, query, headers } = request;
    const { subPath = "", requiresSignIn } = this.options;
    const ofGit = serveGit(this, request, whole.slice(subPath.length));
    if (ofGit) return ofGit;
    if (!whole.startsWith(`${subPath}/`)) refuse();
    const path = whole.slice(subPath.length);
    const [, token] = /^(?:bearer|token) (.+)$/i.exec(headers.authorization ?? "") ?? [];
    const login =
      token === undefined
        ? undefined
        : (this.loginOf(token) ?? refuse(401, "invalid username, password or token"));
    const isShutOut = requiresSignIn && login === undefined;
    if (path.startsWith("/attachments/")) {
      if (isShutOut) return { status: 303, headers: { location: `${subPath}/user/login` }, body: "" };
      return this.#upload(request, path.slice("/attachments/".length), login);
    }
    if (!path.startsWith("/api/v1/")) refuse();
    if (isShutOut) refuse(403, "Only signed in user is allowed to call APIs.");
    const scopes = this.#scopes.get(token ?? "");
    const allows = (scope: string): boolean =>
      scopes?.some((each) => [scope, scope.replace("read", "write")].includes(each)) ?? true;
    const [, toRead] = SCOPES.find(([pattern]) => pattern.test(path)) ?? [];
    const needed = method === "GET" ? toRead : toRead?.replace("read", "write");
    if (needed !== undefined && !allows(needed)) {
      const which =
        this.options.flavour === "gitea"
          ? `, required=[${needed}], token scope=${String(scopes)}`
          : `: [${needed}]`;
      refuse(403, `token does not have at least one of required scope(s)${which}`);
    }
    const call = { forge: this, login, allows, query, path: path.slice("/api/v1".length) };
    return method === "GET" ? route(call) : write(call, request);
  }

  #upload(request: ForgeRequest, uuid: string, login: string | undefined): Reply {
    const readable = this.projects.filter((project) => project.readableBy(login));
    const [ofRelease] = readable.flatMap(
      (project) => project.findReleaseFile((file) => file.uuid === uuid) ?? [],
    );
    if (ofRelease?.link) return { status: 303, headers: { location: ofRelease.link }, body: "" };
    if (ofRelease) return fileReply(request, ofRelease.content);
    const shown = readable.flatMap((project) => project.uploads.filter(({ item }) => project.isListed(item)));
    const upload = shown.find((each) => each.uuid === uuid) ?? refuse();
    const type = upload.name.endsWith(".png") ? "image/png" : "text/plain; charset=utf-8";
    return { status: 200, headers: { "content-type": type }, body: upload.content };
  }
}
