import type { Client, Response } from "@x/forge-http";
import {
  aboutItem,
  aboutProject,
  digest,
  field,
  isRecord,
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
  /** Issues and pull requests together. */
  openCount?: unknown;
}

/** Raise it when a description gains a field, since a 304 would keep the cached one without it. */
const DESCRIPTION_VERSION = 2;

function descriptionOf(data: unknown): Description {
  return {
    ...projectFrom(data, field(data, "private") === false),
    hasIssues: field(data, "has_issues") !== false,
    hasPulls: field(data, "has_pull_requests") !== false,
    hasWiki: field(data, "has_wiki") !== false,
    hasDiscussions: field(data, "has_discussions") === true,
    openCount: field(data, "open_issues_count"),
  };
}

function accessHint(status: unknown, hasToken: boolean): string {
  if (status === 451)
    return "GitHub has blocked the repository for legal reasons. The mirror stays as it is.";
  if (!hasToken) return "Check the name. For a private repository, add --token-env NAME or --gh.";
  return status === 401
    ? "GitHub does not accept the token. Replace it, or run: gh auth login"
    : "Check the name, and that the token may read its issues and pull requests.";
}

/** Requests within one repository, under whatever name it has now. */
export class Repository {
  readonly client: Client;
  readonly name: string;
  readonly authenticated: boolean;
  readonly cache: Cache;
  /** What `describe` last gave with a token, in this run or an earlier one. */
  lastDescribed: { description: Description; etag: string | undefined } | undefined;
  /** What `describe` last gave in this run. */
  #description: Description | undefined;
  #base: string;

  constructor(client: Client, name: string, authenticated: boolean, cache: Cache) {
    this.client = client;
    this.name = name;
    this.authenticated = authenticated;
    this.cache = cache;
    this.#base = `${client.baseUrl}/repos/${name}`;
    const saved = authenticated ? cache.get("repository") : undefined;
    if (isRecord(saved) && saved.digest === digest([DESCRIPTION_VERSION, saved.description]))
      this.lastDescribed = {
        description: saved.description as Description,
        etag: textField(saved, "etag") ?? undefined,
      };
  }

  /** A path below the repository, or a `Link` target, without which the run cannot go on. */
  get(target: string, etag?: string): Promise<Response> {
    const hintFor = (status: unknown): string =>
      apiUrlHint(this.client.baseUrl) ?? accessHint(status, this.authenticated);
    return aboutProject(this.name, this.#follow(target, etag), hintFor);
  }

  /** The same for a list that the run can do without, so that a refusal does not end it. */
  getOptional(target: string, etag?: string): Promise<Response> {
    return this.#follow(target, etag).catch((error: unknown) => {
      throw this.#explain(error, target);
    });
  }

  /** The same for one item. Its redirect is never followed, since it may lead to another repository's item. */
  async getItem(target: string, etag?: string): Promise<Response> {
    const url = this.urlOf(target);
    const response = await aboutItem(this.client.get(url, { etag, follow: false })).catch(
      (error: unknown) => {
        throw this.#explain(error, target);
      },
    );
    if (response.status === 200 || response.status === 304) return response;
    await this.describe();
    if (this.urlOf(target) === url) throw new Transferred(response.url.pathname);
    return this.getItem(target, etag);
  }

  /** Asks GitHub each time. With a token the request is conditional, and free if nothing changed. */
  async describe(): Promise<Description> {
    if (!this.authenticated) return (this.#description = descriptionOf((await this.get("")).data));
    const saved = this.lastDescribed;
    const { status, data, headers } = await this.get("", saved?.etag);
    if (saved && status === 304) return (this.#description = saved.description);
    const description = descriptionOf(data);
    this.lastDescribed = { etag: headers.etag, description };
    this.cache.set("repository", {
      ...this.lastDescribed,
      digest: digest([DESCRIPTION_VERSION, description]),
    });
    return (this.#description = description);
  }

  /** Asks GitHub, unless this run has done so. */
  async describeOnce(): Promise<Description> {
    return this.#description ?? this.describe();
  }

  /** The address of a path below the repository. */
  urlOf(target: string): string {
    return URL.canParse(target) ? target : this.#base + target;
  }

  async #follow(target: string, etag: string | undefined): Promise<Response> {
    const response = await this.client.get(this.urlOf(target), { etag });
    // A renamed repository redirects, at a charge, so later requests go straight to where it is.
    const [suffix = ""] = target.split("?");
    const { origin, pathname } = response.url;
    if (!URL.canParse(target) && pathname.endsWith(suffix)) {
      this.#base = origin + pathname.slice(0, pathname.length - suffix.length);
    }
    return response;
  }

  #explain(error: unknown, target: string): unknown {
    return this.authenticated ? namePermission(error, this.urlOf(target)) : error;
  }
}
