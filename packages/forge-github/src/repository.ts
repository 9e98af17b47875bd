import { statusOf, type Client, type Response } from "@x/forge-http";
import { field, messageOf, MirrorError, projectFrom, type Project } from "@x/mirror";

/** An item has moved to another repository. */
export class Transferred extends MirrorError {
  constructor(path: string) {
    super("ERR_ITEM_MISSING", `${path} now leads into another repository.`);
  }
}

/** Requests within one repository, under whatever name it has now. */
export class Repository {
  readonly client: Client;
  readonly #name: string;
  readonly #authenticated: boolean;
  #base: string;

  constructor(client: Client, name: string, authenticated: boolean) {
    this.client = client;
    this.#name = name;
    this.#authenticated = authenticated;
    this.#base = `${client.baseUrl}/repos/${name}`;
  }

  /** A path below the repository, or a `Link` target, that speaks of the whole repository. */
  async get(target: string, etag?: string): Promise<Response> {
    try {
      const response = await this.client.get(this.#url(target), { etag });
      // A renamed repository redirects, at a charge, so later requests go straight to where it is.
      const [suffix = ""] = target.split("?");
      const { origin, pathname } = response.url;
      if (!URL.canParse(target) && pathname.endsWith(suffix)) {
        this.#base = origin + pathname.slice(0, pathname.length - suffix.length);
      }
      return response;
    } catch (error) {
      throw [401, 403, 404, 451].includes(statusOf(error) ?? 0) ? this.#noAccess(error) : error;
    }
  }

  /** The same for one item. Its redirect is never followed, since it may lead to another repository's item. */
  async getItem(target: string, etag?: string): Promise<Response> {
    const url = this.#url(target);
    const response = await this.client.get(url, { etag, follow: false }).catch((error: unknown) => {
      const status = statusOf(error);
      if (status === 401) throw this.#noAccess(error);
      if (status !== 404 && status !== 410) throw error;
      throw new MirrorError("ERR_ITEM_MISSING", messageOf(error), { cause: error });
    });
    if (response.status === 200 || response.status === 304) return response;
    await this.describe();
    if (this.#url(target) === url) throw new Transferred(response.url.pathname);
    return this.getItem(target, etag);
  }

  async describe(): Promise<Project & { hasIssues: boolean; hasPulls: boolean }> {
    const { data } = await this.get("");
    return {
      ...projectFrom(data, field(data, "private") === false),
      hasIssues: field(data, "has_issues") !== false,
      hasPulls: field(data, "has_pull_requests") !== false,
    };
  }

  #url(target: string): string {
    return URL.canParse(target) ? target : this.#base + target;
  }

  #noAccess(cause: unknown): MirrorError {
    const status = statusOf(cause);
    let hint = "Check the name. For a private repository, add --token-env NAME or --gh.";
    if (status === 401 && this.#authenticated)
      hint = "GitHub does not accept the token. Replace it, or run: gh auth login";
    else if (status === 451)
      hint = "GitHub has blocked the repository for legal reasons. The mirror stays as it is.";
    else if (this.#authenticated)
      hint = "Check the name, and that the token may read its issues and pull requests.";
    return new MirrorError("ERR_NO_ACCESS", `Cannot read ${this.#name}: ${messageOf(cause)}`, {
      cause,
      hint,
    });
  }
}
