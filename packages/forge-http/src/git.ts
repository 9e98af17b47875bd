// What it takes to reach a server's git repositories in the same way as its API: the login, the certificates and the proxy.
import { existsSync, readFileSync } from "node:fs";
import { rootCertificates } from "node:tls";
import { isLoopback } from "./address.js";
import { download, type Download, type DownloadOptions } from "./download.js";
import { HttpError } from "./errors.js";
import type { HttpsOptions } from "./https.js";
import { answersIn, headersFor, LFS_TYPE } from "./lfs.js";
import { parseBody, statusError } from "./response.js";
import type { TokenSource } from "./token-source.js";
import type { Transport } from "./transport.js";

/** A transport may say how it connects, and which headers it adds, so that git can do the same. */
export type DescribedTransport = Transport & {
  settings?: HttpsOptions & { headers?: Record<string, string> };
};

export interface GitServerOptions {
  /** The address below which the repositories lie, without a final slash. */
  root: string;
  /** The name that goes with a token in HTTP's basic login. */
  user: string;
  token?: TokenSource | undefined;
  transport: DescribedTransport;
  signal?: AbortSignal | undefined;
}

export interface GitRemote extends Pick<
  HttpsOptions,
  "ca" | "clientCert" | "clientKey" | "insecure" | "proxy"
> {
  url: string;
  headers: Record<string, string>;
  secrets: string[];
}

export interface LfsObject {
  oid: string;
  size: number;
}

type Sink = Omit<DownloadOptions, "mayFollow">;

/** Git does not read NODE_EXTRA_CA_CERTS. */
function extraAuthorities(): string | undefined {
  const file = process.env.NODE_EXTRA_CA_CERTS;
  return file && existsSync(file) ? [...rootCertificates, readFileSync(file, "utf8")].join("\n") : undefined;
}

export class GitServer {
  readonly #options: GitServerOptions;

  constructor(options: GitServerOptions) {
    this.#options = options;
  }

  /** `path` is the repository's, such as "acme/widgets.git". */
  async remote(path: string): Promise<GitRemote> {
    const { root, user, token, transport, signal } = this.#options;
    const {
      ca = extraAuthorities(),
      clientCert,
      clientKey,
      insecure,
      proxy,
      headers,
    } = transport.settings ?? {};
    const grant = await token?.get(signal);
    const basic = grant && Buffer.from(`${user}:${grant.token}`).toString("base64");
    const url = new URL(`${root}/${path.split("/").map(encodeURIComponent).join("/")}`);
    return {
      url: url.href,
      headers: { ...(basic && { authorization: `Basic ${basic}` }), ...headers },
      secrets: grant && basic ? [grant.token, basic] : [],
      ca,
      clientCert,
      clientKey,
      insecure,
      // Plain HTTP is taken on loopback because it stays on this machine. A proxy would read the token.
      proxy: url.protocol === "http:" && isLoopback(url) ? "" : proxy,
    };
  }

  /** Asks where LFS files are, and gives a download for each. That of a file which the server lacks fails. */
  async lfs(
    path: string,
    objects: readonly LfsObject[],
  ): Promise<(oid: string, sink: Sink) => Promise<Download>> {
    const { transport, signal } = this.#options;
    const remote = await this.remote(path);
    const url = new URL(`${remote.url}/info/lfs/objects/batch`);
    const common = { "user-agent": "forge-sync" };
    const headers = { ...common, ...remote.headers, accept: LFS_TYPE, "content-type": LFS_TYPE };
    const response = await transport(url, headers, signal, {
      body: JSON.stringify({ operation: "download", objects }),
    });
    if (response.status !== 200) throw statusError(url.pathname, response, () => "");
    const batch = parseBody(url.host, url.pathname, response.body, (body): unknown =>
      JSON.parse(body.toString()),
    );
    const answers = new Map(answersIn(batch).map((row) => [row?.oid, row]));

    return async (oid, sink) => {
      const answer = answers.get(oid);
      const action = answer?.actions?.download ?? {};
      const { href } = action;
      if (typeof href !== "string" || !URL.canParse(href)) {
        const status = Number(answer?.error?.code) || 404;
        throw new HttpError("ERR_HTTP_STATUS", `${url.host} answered ${status} for this LFS file.`, {
          status,
        });
      }
      const options = { ...sink, headers: headersFor(action), mayFollow: () => true };
      return download(href, url.origin, options, (target, taker, more) =>
        transport(target, { ...common, ...more }, signal, { sink: taker }),
      );
    };
  }
}
