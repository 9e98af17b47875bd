// glab follows a redirect to any host, and sends its token along. So we borrow its login and make the requests
// ourselves. Only a glab that keeps its token to itself is run for each request.
import {
  checkApiUrl,
  httpsTransport,
  TokenSource,
  type DescribedTransport,
  type RawResponse,
  type Transport,
} from "@x/forge-http";
import { codeOf } from "@x/mirror";
import { readLoginHeaders } from "./glab-headers.js";
import { apiArguments, glabProgram, runGlab, type GlabOptions, type GlabProgram } from "./glab-program.js";
import { readSetting, readSettings } from "./glab-settings.js";
import { checkLoggedIn, glabTransport, loggedOut } from "./glab.js";

/** Stands for a token that glab does not give out. It is never sent. */
const WITHHELD = "token-withheld-by-glab";
const CREDENTIALS = ["private-token", "authorization", "job-token"];

/** The API where glab's settings say that it is. */
interface Server {
  apiUrl: string;
  transport: DescribedTransport;
  hasProxy: boolean;
  isKnown: boolean;
}

function withoutScheme(authorization: string): string {
  return authorization.replace(/^Bearer /i, "");
}

/** Rewrites a redirect within the true server, so that the client takes it for one within its own origin. */
function seenFrom(asked: URL, target: URL, response: RawResponse): RawResponse {
  const { location } = response.headers;
  const next = location === undefined ? undefined : URL.parse(location, target.href);
  if (next?.origin !== target.origin) return response;
  return {
    ...response,
    headers: { ...response.headers, location: asked.origin + next.pathname + next.search },
  };
}

/** glab's login at one host. */
export class GlabLogin {
  /** glab is asked for the token when it is first needed, and again after a 401. */
  readonly token = new TokenSource((signal) => this.#ask(signal));
  readonly #program: GlabProgram;
  readonly #throughGlab: Transport;
  #server: Server | undefined;
  #hasToken = false;
  #customHeaders: Record<string, string> = {};

  constructor(host: string, options: GlabOptions) {
    this.#program = glabProgram(host, options);
    this.#throughGlab = glabTransport(host, options);
  }

  /** For a client of `https://HOST/api/v4`, which is the address that a mirror records, wherever glab leads. */
  readonly transport: Transport = async (url, headers, signal, options) => {
    const { apiUrl, transport, hasToken } = await this.direct(signal);
    // A request that set out before glab gave its token still carries what stood for it.
    if (!hasToken || headers.authorization?.endsWith(WITHHELD)) return this.#runGlab(url, signal);
    const [, endpoint] = /\/api\/v4(\/.*)/.exec(url.pathname) ?? [];
    const root = endpoint === undefined ? new URL(apiUrl).origin + url.pathname : apiUrl + endpoint;
    const target = new URL(root + url.search);
    return seenFrom(url, target, await transport(target, headers, signal, options));
  };

  /** The server's true address, and a transport that reaches it as glab would. */
  async direct(
    signal?: AbortSignal,
  ): Promise<{ apiUrl: string; transport: DescribedTransport; hasToken: boolean }> {
    if (!this.#server) await this.token.get(signal);
    const { apiUrl, transport } = this.#server as Server;
    const { origin } = new URL(apiUrl);
    const withHeaders: Transport = (url, headers, ...rest) =>
      transport(url, url.origin === origin ? this.#withCustomHeaders(headers) : headers, ...rest);
    const settings = { ...transport.settings, headers: this.#customHeaders };
    return { apiUrl, hasToken: this.#hasToken, transport: Object.assign(withHeaders, { settings }) };
  }

  async #runGlab(url: URL, signal: AbortSignal | undefined): Promise<RawResponse> {
    const grant = await this.token.get(signal);
    try {
      return await this.#throughGlab(url, {}, signal);
    } catch (error) {
      // It gave no token because it had none. After a new login, it may.
      if (codeOf(error) === "ERR_NO_ACCESS") this.token.expire(grant);
      throw error;
    }
  }

  #withCustomHeaders(headers: Record<string, string>): Record<string, string> {
    const all = { ...headers, ...this.#customHeaders };
    // A gateway may want this header for itself. GitLab also takes a token in the one that glab uses.
    if (headers.authorization && this.#customHeaders.authorization)
      all["private-token"] = withoutScheme(headers.authorization);
    return all;
  }

  async #ask(signal: AbortSignal): Promise<string> {
    const program = this.#program;
    const server = this.#server ?? (await this.#findServer(signal));
    // A proxy of glab's own would get even a request to loopback, and read the token in it.
    const shown = server.hasProxy ? undefined : await readLoginHeaders(program, signal);
    const showsLogin = CREDENTIALS.some((name) => shown?.[name]);
    if (!showsLogin) await this.#renewOAuth(signal);
    const { "private-token": privateToken, ...others } = shown ?? {};
    const { authorization = "", ...custom } = others;
    const shownToken = privateToken ?? withoutScheme(authorization);
    // A glab that tells no settings has not told where its token belongs, so it makes the requests itself.
    const token = (server.isKnown && shownToken) || (await readSetting(program, "token", signal));
    // An older glab that is logged out asks anonymously, and would get a public project without its comments.
    if (shown && !showsLogin && !token) throw loggedOut(program.host);
    if (token) this.#customHeaders = privateToken ? others : custom;
    this.#hasToken = token !== "";
    this.#server = server;
    return token || WITHHELD;
  }

  async #findServer(signal: AbortSignal): Promise<Server> {
    const { apiUrl, https, isKnown } = await readSettings(this.#program, signal);
    return {
      apiUrl: checkApiUrl(apiUrl),
      transport: httpsTransport({ ...https, timeoutMs: this.#program.timeoutMs }),
      hasProxy: https.proxy !== undefined,
      isKnown,
    };
  }

  /** Any request makes glab renew a token that has expired. It is made only once the server has refused ours. */
  async #renewOAuth(signal: AbortSignal): Promise<void> {
    const program = this.#program;
    if (!this.#hasToken || (await readSetting(program, "is_oauth2", signal)) !== "true") return;
    checkLoggedIn(program.host, (await runGlab(program, apiArguments(program, "version"), signal)).stderr);
  }
}
