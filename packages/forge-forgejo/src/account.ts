import { Login, plainHttpRule, type LoginOptions } from "@x/forge-http";
import { parseJson } from "@x/format";
import { checkApiUrl, checkHost } from "./names.js";

export interface ForgejoAccountOptions extends LoginOptions {
  /** Take an `apiUrl` of plain HTTP beyond loopback. Default: false. */
  allowHttp?: boolean;
}

/** A server and a login. Mirrors that are given the same account share its quota and connections. */
export class ForgejoAccount extends Login {
  readonly host: string;

  constructor(host: string, options: ForgejoAccountOptions = {}) {
    const name = checkHost(host);
    const client = { http: plainHttpRule(options.allowHttp), parse: parseJson };
    super(checkApiUrl(options.apiUrl ?? `https://${name}/api/v1`, options), options, { client });
    this.host = name;
  }

  /** The address of the server's web pages. */
  get webRoot(): string {
    return this.apiUrl.replace(/\/api\/v1$/, "");
  }

  /** What to do when the server will not show a repository. */
  get accessHint(): string {
    return this.authenticated
      ? "Check the name, and that the token is valid and has the scopes read:issue and read:repository."
      : "Check the name. A private repository, or a server that demands a login, needs --token-env NAME.";
  }
}
