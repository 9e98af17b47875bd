import { nextLink, statusOf, type Client, type GetOptions, type Response } from "@x/forge-http";
import {
  aboutItem,
  aboutProject,
  collectPages,
  expectObject,
  expectRows,
  inPagesThatFit,
  isRefused,
  MirrorError,
  PAGE_SIZE,
  pagesAhead,
  type PageRange,
} from "@x/mirror";
import type { GitLabAccount } from "./account.js";

export interface Rows {
  rows: unknown[];
  /** Whether a further page exists. Undefined if a gateway has dropped the headers that tell. */
  more: boolean | undefined;
  /** NaN where the server does not count. */
  lastPage: number;
}

/** GitLab's paging and statuses. `name` is that of the project or group that the requests are for. */
export class Api {
  readonly client: Client;
  readonly #account: GitLabAccount;
  readonly #name: string;

  constructor(account: GitLabAccount, name: string, signal: AbortSignal | undefined) {
    this.client = account.client(signal);
    this.#account = account;
    this.#name = name;
  }

  request(path: string, options?: GetOptions): Promise<Response> {
    return aboutItem(this.client.get(path, options));
  }

  /** One object, which must have the field `key`. */
  async get(path: string, key?: string): Promise<Record<string, unknown>> {
    return expectObject((await this.request(path)).data, path, key);
  }

  /** Pages are asked for by number, since `Link` names the server's configured host, which may not be ours. */
  async page(
    path: string,
    range: PageRange = { page: 1, perPage: PAGE_SIZE },
    options?: GetOptions,
  ): Promise<Rows> {
    const target = `${path}${path.includes("?") ? "&" : "?"}per_page=${range.perPage}&page=${range.page}`;
    const { data, headers } = await this.request(target, options);
    const lastPage = parseInt(headers["x-total-pages"] ?? "");
    const isTold = headers["x-next-page"] !== undefined || Boolean(headers.link) || !Number.isNaN(lastPage);
    const more = Boolean(headers["x-next-page"]) || nextLink(headers) !== undefined || range.page < lastPage;
    return { rows: expectRows(data, path), more: isTold ? more : undefined, lastPage };
  }

  all(path: string): Promise<unknown[]> {
    return inPagesThatFit((perPage) =>
      collectPages(path, async (cursor = "1") => {
        const page = Number(cursor);
        // A smaller page is itself a retry, so it gets fewer of its own.
        const options = perPage < PAGE_SIZE ? { retries: 1 } : {};
        const { rows, more, lastPage } = await this.page(path, { page, perPage }, options);
        return {
          rows,
          // GitLab takes out what we may not see after it has cut the page, so even a short one may not be the last.
          next: (more ?? rows.length > 0) ? String(page + 1) : undefined,
          isGuess: more === undefined,
          ahead: pagesAhead(page + 1, lastPage).map(String),
        };
      }),
    );
  }

  /** For a request about the whole project or group, where a refusal means that there is no access. */
  required<T>(request: Promise<T>): Promise<T> {
    return aboutProject(this.#name, request, () => this.#account.accessHint);
  }
}

/** Gives undefined in place of a 403 or a 404. */
export function unlessRefused<T>(request: Promise<T>): Promise<T | undefined> {
  return request.catch((error: unknown) => {
    if (isRefused(error)) return undefined;
    throw error;
  });
}

/** For what a login may be forbidden although it sees the project. The mirror then says so once, not for each item. */
export function needsPermission<T>(what: string, request: Promise<T>): Promise<T> {
  return request.catch((cause: unknown) => {
    if (statusOf(cause) !== 403) throw cause;
    const message = `The login may not read ${what} (403). It needs the scope read_api and the role Reporter.`;
    throw new MirrorError("ERR_NO_PERMISSION", message, { cause });
  });
}
