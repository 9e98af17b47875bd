import { nextLink, type Client } from "@x/forge-http";
import {
  aboutItem,
  aboutProject,
  collectPages,
  endsRun,
  expectObject,
  expectRows,
  field,
  inPagesThatFit,
  loose,
  pagesAhead,
  type Fields,
  type PageRange,
} from "@x/mirror";
import type { ForgejoAccount } from "./account.js";

const LARGEST_PAGE = 50;
/** For a server that does not tell its limit. It cuts larger pages without a word, which would hide rows. */
const SAFE_PAGE = 10;

export interface Rows {
  rows: unknown[];
  /** Whether a further page exists. Undefined if a gateway has dropped the headers that tell. */
  more: boolean | undefined;
  /** NaN where the server does not count. */
  total: number;
}

/** Forgejo's paging and statuses. `name` is that of the repository or owner that the requests are for. */
export class Api {
  readonly client: Client;
  readonly #textClient: Client;
  readonly #account: ForgejoAccount;
  readonly #name: string;
  #pageSize: Promise<number> | undefined;

  constructor(account: ForgejoAccount, name: string, signal: AbortSignal | undefined) {
    this.client = account.client(signal);
    this.#textClient = account.client(signal, { parse: (body) => body.toString() });
    this.#account = account;
    this.#name = name;
  }

  get requests(): number {
    return this.client.requests + this.#textClient.requests;
  }

  async get(path: string): Promise<unknown> {
    return (await aboutItem(this.client.get(path))).data;
  }

  async getObject(path: string): Promise<Fields> {
    return expectObject(await this.get(path), path);
  }

  /** A list that is not paged: every page would be all of it. */
  getList(path: string): Promise<unknown[]> {
    return collectPages(path, async () => ({
      rows: expectRows((await this.get(path)) ?? [], path),
      next: undefined,
    }));
  }

  async getText(path: string): Promise<string> {
    return String((await aboutItem(this.#textClient.get(path))).data);
  }

  pageSize(): Promise<number> {
    return (this.#pageSize ??= this.get("settings/api").then(
      (settings) => {
        const limit = loose.integer(field(settings, "max_response_items")) ?? 0;
        return limit > 0 ? Math.min(limit, LARGEST_PAGE) : SAFE_PAGE;
      },
      (error: unknown) => {
        if (endsRun(error)) throw error;
        return SAFE_PAGE;
      },
    ));
  }

  /** Pages are asked for by number, since `Link` names the server's configured host. `key` is the field that holds the rows. */
  async page(path: string, { page, perPage }: PageRange, key?: string): Promise<Rows> {
    const { data, headers } = await aboutItem(
      this.client.get(`${path}${path.includes("?") ? "&" : "?"}limit=${perPage}&page=${page}`),
    );
    // Go writes an empty list as null.
    const rows = expectRows((key ? expectObject(data, path, key)[key] : data) ?? [], path);
    const total = parseInt(headers["x-total-count"] ?? "");
    const more = nextLink(headers) !== undefined || page * perPage < total;
    return { rows, total, more: more || !Number.isNaN(total) || headers.link ? more : undefined };
  }

  async all(path: string, key?: string): Promise<unknown[]> {
    const readAll = (perPage: number): Promise<unknown[]> =>
      collectPages(path, async (cursor = "1") => {
        const page = Number(cursor);
        const { rows, more, total } = await this.page(path, { page, perPage }, key);
        // Pending reviews are taken out after the page is cut, so without a total even a short one may not be the last.
        // Some versions count only the page at hand, so a total that merely equals a full page proves nothing.
        const isGuess = more === undefined || (!more && total === perPage && rows.length === perPage);
        const goesOn = isGuess ? rows.length > 0 : more;
        const ahead = pagesAhead(page + 1, Math.ceil(total / perPage)).map(String);
        return { rows, next: goesOn ? String(page + 1) : undefined, isGuess, ahead };
      });
    return inPagesThatFit(readAll, await this.pageSize());
  }

  /** For a request about the whole repository or owner, where a refusal means that there is no access. */
  required<T>(request: Promise<T>): Promise<T> {
    return aboutProject(this.#name, request, () => this.#account.accessHint);
  }
}
