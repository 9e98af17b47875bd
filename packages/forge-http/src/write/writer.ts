import { checkApiUrl, plainHttpRule } from "../address.js";
import { Client } from "../client.js";
import { HttpError, statusOf } from "../errors.js";
import { Login, type LoginOptions } from "../login.js";
import { nextPage } from "../response.js";
import { WritableGit } from "./git.js";
import { asJson, asUpload, sendOnce, type Channel, type Content, type LocalFile } from "./request.js";

export interface WriterOptions extends LoginOptions {
  /** Take plain HTTP beyond loopback. Default: false. */
  allowHttp?: boolean;
  signal?: AbortSignal;
}

type Fields = Record<string, unknown>;

/** A restore takes hours anyway, so it sits out a spent hourly quota. */
const QUOTA_WAIT_MS = 65 * 60_000;
const MOST_PAGES = 20_000;

function isFields(value: unknown): value is Fields {
  return typeof value === "object" && value !== null && !Array.isArray(value);
}

/** Splits a project's address into the server's root and a name of so many parts. */
export function projectPath(address: URL, parts: number): { root: string; name: string } | undefined {
  const all = address.pathname.split("/").filter(Boolean);
  if (parts < 2 || all.length < parts) return undefined;
  return { root: [address.origin, ...all.slice(0, -parts)].join("/"), name: all.slice(-parts).join("/") };
}

/** Writes to one API, and reads back from it. Paths are below the API's root. */
export class Writer extends Login {
  readonly reader: Client;
  readonly #channel: Channel;
  readonly #headers: Record<string, string>;
  readonly #allowHttp: boolean | undefined;

  constructor(apiUrl: string, options: WriterOptions, headers: Record<string, string> = {}) {
    const http = plainHttpRule(options.allowHttp);
    super(checkApiUrl(apiUrl, { http }), options, {
      limits: { quotaWaitMs: QUOTA_WAIT_MS },
      client: { http, headers },
    });
    const { transport, token } = this.clientOptions;
    this.reader = this.client(options.signal);
    this.#channel = { transport, signal: options.signal, redact: (text) => token?.redact(text) ?? text };
    this.#headers = headers;
    this.#allowHttp = options.allowHttp;
  }

  /** Undefined if there is no such thing. */
  async find(path: string): Promise<Fields | undefined> {
    try {
      return this.#expectFields((await this.reader.get(path)).data, path);
    } catch (error) {
      if (statusOf(error) === 404 || statusOf(error) === 410) return undefined;
      throw error;
    }
  }

  /** Like `find`, on a server that may be of another kind, and answer with a web page or a redirect to its login. */
  async probe(path: string): Promise<Fields | undefined> {
    const client = this.client(this.#channel.signal, {
      parse: (body): unknown =>
        /^\s*\{/.test(body.toString("utf8", 0, 100)) ? JSON.parse(body.toString()) : {},
    });
    try {
      return (await client.get(path)).data as Fields;
    } catch (error) {
      const isForeign = error instanceof HttpError && error.code === "ERR_FOREIGN_ORIGIN";
      if (isForeign || [400, 404, 405, 406, 410].includes(statusOf(error) ?? 0)) return undefined;
      throw error;
    }
  }

  /** The rows of one answer. */
  async rows(path: string): Promise<{ rows: Fields[]; next: string | undefined }> {
    const response = await this.reader.get(path);
    // Go writes an empty list as null.
    const rows = response.data ?? [];
    if (!Array.isArray(rows)) throw this.#unexpected(path);
    return { rows: rows.map((row) => this.#expectFields(row, path)), next: nextPage(response, rows.length) };
  }

  /** The rows of all pages. `path` names its `per_page`. */
  async list(path: string): Promise<Fields[]> {
    const all: Fields[] = [];
    for (let next: string | undefined = path, pages = 0; next !== undefined; pages++) {
      if (pages === MOST_PAGES) throw new HttpError("ERR_LIMIT", `The pages of ${path} never end.`);
      const page = await this.rows(next);
      all.push(...page.rows);
      next = page.next;
    }
    return all;
  }

  pause(ms: number): Promise<void> {
    return this.limiter.clock.sleep(ms, this.#channel.signal);
  }

  /** For a change whose answer tells nothing that is needed. */
  async change(method: "POST" | "PATCH" | "PUT" | "DELETE", path: string, value: object = {}): Promise<void> {
    await this.#send(method, `${this.apiUrl}/${path}`, asJson(value));
  }

  /** Gives the new thing's JSON, which must have the field `key`. */
  async create(path: string, value: object, key = "id"): Promise<Fields> {
    return this.#expectFields(await this.#send("POST", `${this.apiUrl}/${path}`, asJson(value)), path, key);
  }

  /** `root` is where the forge takes uploads, and gets the token. With `field`, the file is sent in a form. */
  async upload(
    path: string,
    file: LocalFile,
    { field, root = this.apiUrl }: { field?: string; root?: string },
  ): Promise<Fields> {
    return this.#expectFields(await this.#send("POST", `${root}/${path}`, asUpload(file, field)), path);
  }

  /** The repositories of the project `name`, which lie below `root`. `user` is the name that git sends with the token. */
  repositories(root: string, name: string, user: string): WritableGit {
    const checked = checkApiUrl(root, { http: plainHttpRule(this.#allowHttp) });
    return new WritableGit(this.git(checked, user, this.#channel.signal), name, this.#channel);
  }

  async #send(method: string, url: string, content: Content): Promise<unknown> {
    const { token } = this.clientOptions;
    const grant = await token?.get(this.#channel.signal);
    const headers = { ...this.#headers, ...(grant && { authorization: `Bearer ${grant.token}` }) };
    try {
      return await sendOnce(this.#channel, method, new URL(url), headers, content);
    } catch (error) {
      // A token from a command may have run out during a long restore.
      if (grant && statusOf(error) === 401) token?.expire(grant);
      throw error;
    }
  }

  #expectFields(value: unknown, path: string, key?: string): Fields {
    if (isFields(value) && (key === undefined || value[key] !== undefined)) return value;
    throw this.#unexpected(path);
  }

  #unexpected(path: string): HttpError {
    const message = `${new URL(this.apiUrl).host} answered ${path.replace(/\?.*/, "")} with JSON of another shape.`;
    return new HttpError("ERR_BAD_BODY", message, { transient: true });
  }
}
