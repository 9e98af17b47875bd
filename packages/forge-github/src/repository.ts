import { statusOf, type Client, type Response } from "@x/forge-http";
import {
  digest,
  field,
  isRecord,
  messageOf,
  MirrorError,
  projectFrom,
  textField,
  type Cache,
  type Project,
} from "@x/mirror";
import { apiUrlHint } from "./names.js";
import { namePermission } from "./permissions.js";

/** An item has moved to another repository. */
export class Transferred extends MirrorError {
  constructor(path: string) {
    super("ERR_ITEM_MISSING", `${path} now leads into another repository.`);
  }
}

interface Description extends Project {
  hasIssues: boolean;
  hasPulls: boolean;
  hasDiscussions: boolean;
}

function descriptionOf(data: unknown): Description {
  return {
    ...projectFrom(data, field(data, "private") === false),
    hasIssues: field(data, "has_issues") !== false,
    hasPulls: field(data, "has_pull_requests") !== false,
    hasDiscussions: field(data, "has_discussions") === true,
  };
}

/** Requests within one repository, under whatever name it has now. */
export class Repository {
  readonly client: Client;
  readonly name: string;
  readonly authenticated: boolean;
  readonly cache: Cache;
  /** What `describe` last gave with a token, in this run or an earlier one. */
  lastDescribed: { description: Description; etag: string | undefined } | undefined;
  #isDescribed = false;
  #base: string;

  constructor(client: Client, name: string, authenticated: boolean, cache: Cache) {
    this.client = client;
    this.name = name;
    this.authenticated = authenticated;
    this.cache = cache;
    this.#base = `${client.baseUrl}/repos/${name}`;
    const saved = authenticated ? cache.get("repository") : undefined;
    if (isRecord(saved) && saved.digest === digest(saved.description))
      this.lastDescribed = {
        description: saved.description as Description,
        etag: textField(saved, "etag") ?? undefined,
      };
  }

  /** A path below the repository, or a `Link` target, without which the run cannot go on. */
  async get(target: string, etag?: string): Promise<Response> {
    try {
      return await this.#follow(target, etag);
    } catch (error) {
      throw [401, 403, 404, 451].includes(statusOf(error) ?? 0) ? this.#noAccess(error) : error;
    }
  }

  /** The same for a list that the run can do without, so that a refusal does not end it. */
  getOptional(target: string, etag?: string): Promise<Response> {
    return this.#follow(target, etag).catch((error: unknown) => {
      throw this.#explain(error, target);
    });
  }

  /** The same for one item. Its redirect is never followed, since it may lead to another repository's item. */
  async getItem(target: string, etag?: string): Promise<Response> {
    const url = this.#url(target);
    const response = await this.client.get(url, { etag, follow: false }).catch((error: unknown) => {
      if (statusOf(error) !== 404 && statusOf(error) !== 410) throw this.#explain(error, target);
      throw new MirrorError("ERR_ITEM_MISSING", messageOf(error), { cause: error });
    });
    if (response.status === 200 || response.status === 304) return response;
    await this.describe();
    if (this.#url(target) === url) throw new Transferred(response.url.pathname);
    return this.getItem(target, etag);
  }

  /** Asks GitHub each time. With a token the request is conditional, and free if nothing changed. */
  async describe(): Promise<Description> {
    if (!this.authenticated) return descriptionOf((await this.get("")).data);
    const saved = this.lastDescribed;
    const { status, data, headers } = await this.get("", saved?.etag);
    this.#isDescribed = true;
    if (saved && status === 304) return saved.description;
    const description = descriptionOf(data);
    this.lastDescribed = { etag: headers.etag, description };
    this.cache.set("repository", { ...this.lastDescribed, digest: digest(description) });
    return description;
  }

  /** Brings `lastDescribed` up to date, unless this run has done so. */
  async describeOnce(): Promise<void> {
    if (this.authenticated && !this.#isDescribed) await this.describe();
  }

  async #follow(target: string, etag: string | undefined): Promise<Response> {
    const response = await this.client.get(this.#url(target), { etag });
    // A renamed repository redirects, at a charge, so later requests go straight to where it is.
    const [suffix = ""] = target.split("?");
    const { origin, pathname } = response.url;
    if (!URL.canParse(target) && pathname.endsWith(suffix)) {
      this.#base = origin + pathname.slice(0, pathname.length - suffix.length);
    }
    return response;
  }

  #url(target: string): string {
    return URL.canParse(target) ? target : this.#base + target;
  }

  #explain(error: unknown, target: string): unknown {
    if (statusOf(error) === 401) return this.#noAccess(error);
    return this.authenticated ? namePermission(error, this.#url(target)) : error;
  }

  #noAccess(cause: unknown): MirrorError {
    const status = statusOf(cause);
    let hint = "Check the name. For a private repository, add --token-env NAME or --gh.";
    if (status === 401 && this.authenticated)
      hint = "GitHub does not accept the token. Replace it, or run: gh auth login";
    else if (status === 451)
      hint = "GitHub has blocked the repository for legal reasons. The mirror stays as it is.";
    else if (this.authenticated)
      hint = "Check the name, and that the token may read its issues and pull requests.";
    return new MirrorError("ERR_NO_ACCESS", `Cannot read ${this.name}: ${messageOf(cause)}`, {
      cause,
      hint: apiUrlHint(this.client.baseUrl) ?? hint,
    });
  }
}
