import { nextLink, statusOf, type Client, type GetOptions, type Response } from "@x/forge-http";
import { collectPages, expectRows, messageOf, MirrorError, PAGE_SIZE, pagesAhead } from "@x/mirror";
import type { GitLabAccount } from "./account.js";

export interface Rows {
  rows: unknown[];
  more: boolean;
  /** NaN where the server does not count. */
  lastPage: number;
}

/** GitLab's paging and statuses. `subject` is the project or group that the requests are for. */
export class Api {
  readonly client: Client;
  readonly #account: GitLabAccount;
  readonly #subject: string;

  constructor(account: GitLabAccount, subject: string, signal: AbortSignal | undefined) {
    this.client = account.client(signal);
    this.#account = account;
    this.#subject = subject;
  }

  async get(path: string): Promise<unknown> {
    return (await this.#request(path)).data;
  }

  /** An old name redirects to the id, but on the server's configured host, which may not be ours. */
  async project(name: string): Promise<unknown> {
    const path = `projects/${encodeURIComponent(name)}`;
    const { status, headers, data } = await this.#request(path, { follow: false });
    return status === 200 ? data : this.get(/projects\/\d+$/.exec(headers.location ?? "")?.[0] ?? path);
  }

  /** Pages are asked for by number, since `Link` names the server's configured host, which may not be ours. */
  async page(path: string, page: number, perPage = PAGE_SIZE): Promise<Rows> {
    const { data, headers } = await this.#request(
      `${path}${path.includes("?") ? "&" : "?"}per_page=${perPage}&page=${page}`,
    );
    // Rows are filtered after paging, so a short or empty page may not be the last.
    const more = Boolean(headers["x-next-page"]) || nextLink(headers) !== undefined;
    return { rows: expectRows(data, path), more, lastPage: parseInt(headers["x-total-pages"] ?? "") };
  }

  all(path: string): Promise<unknown[]> {
    return collectPages(path, async (page = "1") => {
      const { rows, more, lastPage } = await this.page(path, Number(page));
      const next = Number(page) + 1;
      return { rows, next: more ? String(next) : undefined, ahead: pagesAhead(next, lastPage).map(String) };
    });
  }

  /** For a request about the whole subject, where a refusal means that there is no access. */
  async required<T>(request: Promise<T>): Promise<T> {
    try {
      return await request;
    } catch (error) {
      throw isRefused(error) ? this.#account.noAccess(this.#subject, error) : error;
    }
  }

  async #request(path: string, options?: GetOptions): Promise<Response> {
    try {
      return await this.client.get(path, options);
    } catch (error) {
      if (statusOf(error) === 401) throw this.#account.noAccess(this.#subject, error);
      if (statusOf(error) === 404)
        throw new MirrorError("ERR_ITEM_MISSING", messageOf(error), { cause: error });
      throw error;
    }
  }
}

/** A 403 or a 404. */
export function isRefused(error: unknown): boolean {
  return statusOf(error) === 403 || (error instanceof MirrorError && error.code === "ERR_ITEM_MISSING");
}
