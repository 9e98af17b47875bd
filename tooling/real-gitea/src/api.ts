import { once } from "node:events";
import { readFile } from "node:fs/promises";
import http, { type IncomingHttpHeaders, type IncomingMessage } from "node:http";
import https from "node:https";
import { text } from "node:stream/consumers";

export interface Access {
  origin: string;
  /** The administrator's. */
  login: string;
  /** Every account has this one. */
  password: string;
  /** The authority that a client must trust if the origin is HTTPS. */
  caFile: string;
}

export interface Answer {
  status: number;
  headers: IncomingHttpHeaders;
  /** Parsed if it is JSON. */
  body: unknown;
}

export interface CallOptions {
  /** The login to act as. Default: the administrator. */
  as?: string;
}

interface RequestOptions {
  method?: string;
  headers?: Record<string, string>;
  body?: Buffer;
  ca?: Buffer;
}

/** One request, with any status as its answer. It follows no redirect. */
export async function request(url: string, { body, ...options }: RequestOptions = {}): Promise<Answer> {
  // A connection that is kept open would fail the first request after a restart.
  const sent = (url.startsWith("https:") ? https : http).request(url, { ...options, agent: false }).end(body);
  const [response] = (await once(sent, "response")) as [IncomingMessage];
  const { statusCode: status = 0, headers } = response;
  const content = await text(response);
  const isJson = content !== "" && headers["content-type"]?.includes("json");
  return { status, headers, body: isJson ? JSON.parse(content) : content };
}

/** Sets a server up through its API. Paths are below `/api/v1/`, and a call that is refused throws. */
export class GiteaApi {
  readonly access: Access;
  #adminToken: string | undefined;

  constructor(access: Access) {
    this.access = access;
  }

  get url(): string {
    return `${this.access.origin}/api/v1`;
  }

  get(path: string, options?: CallOptions): Promise<unknown> {
    return this.call("GET", path, undefined, options);
  }

  /** `content` is sent as JSON, unless it is a form. */
  async call(method: string, path: string, content?: object, { as }: CallOptions = {}): Promise<unknown> {
    // The server hashes a password anew for each request, which a token spares.
    this.#adminToken ??= await this.addToken(this.access.login, ["all"]);
    return this.#send(method, path, content, {
      authorization: `token ${this.#adminToken}`,
      ...(as && { sudo: as }),
    });
  }

  async addUser(login: string): Promise<void> {
    const { password } = this.access;
    const user = { username: login, email: `${login}@example.com`, password, must_change_password: false };
    await this.call("POST", "admin/users", user);
  }

  /** A token with only these scopes, such as "read:issue". */
  async addToken(login: string, scopes: string[]): Promise<string> {
    const credentials = Buffer.from(`${this.access.login}:${this.access.password}`).toString("base64");
    const token = { name: crypto.randomUUID(), scopes };
    const made = await this.#send("POST", `users/${login}/tokens`, token, {
      authorization: `Basic ${credentials}`,
    });
    return (made as { sha1: string }).sha1;
  }

  async #send(
    method: string,
    path: string,
    content: object | undefined,
    headers: Record<string, string>,
  ): Promise<unknown> {
    const encoded = content instanceof FormData ? new Response(content) : content && Response.json(content);
    const { status, body } = await request(`${this.url}/${path}`, {
      method,
      headers: { ...headers, ...Object.fromEntries(encoded?.headers ?? []) },
      body: encoded && Buffer.from(await encoded.arrayBuffer()),
      ca: await readFile(this.access.caFile),
    });
    if (status >= 300)
      throw new Error(`${method} ${path} was answered with ${status}: ${JSON.stringify(body)}`);
    return body;
  }
}
