// How git reaches a remote. The login travels in git's environment, and is valid for this one address.
import { trustProblemIn, type GitOptions, type Setting } from "@x/git";
import { CodeError } from "./errors.js";
import { lastWords } from "./git.js";

export interface Remote {
  /** An http or https address without a login, or an absolute path. */
  url: string;
  /** Sent with every request, such as `authorization`. No redirect is followed, so they go nowhere else. */
  headers?: Record<string, string>;
  /** Further texts to keep out of error messages, such as the token within a header. */
  secrets?: readonly string[];
  /** The paths of PEM files: the authorities to trust, and a client certificate with its key. */
  caFile?: string | undefined;
  clientCert?: string | undefined;
  clientKey?: string | undefined;
  /** Takes any server's certificate. Default: false. */
  insecure?: boolean | undefined;
  /** In place of the environment's. An empty text means none. */
  proxy?: string | undefined;
}

/** A server that is working out a pack sends a sign of life every few seconds. */
const LONGEST_SILENCE_S = 120;

function protocolOf(url: string): string {
  if (url.startsWith("/")) return "file";
  const parsed = URL.parse(url);
  if (parsed && /^https?:$/.test(parsed.protocol) && !parsed.username && !parsed.password)
    return parsed.protocol.slice(0, -1);
  throw new CodeError(
    "ERR_BAD_ARGUMENT",
    "A remote must be an absolute path, or an http or https address without a login.",
  );
}

/** Version 0 of git's protocol lists refs in one request. Only version 2 gives a commit that no ref names. */
export function reaching(remote: Remote, protocolVersion: 0 | 2, signal?: AbortSignal): GitOptions {
  const { url, headers = {}, caFile, clientCert, clientKey = clientCert, insecure = false, proxy } = remote;
  const protocol = protocolOf(url);
  const http: (readonly [string, string | undefined])[] = [
    // After a redirect, git would send the headers to the new host too.
    ["followRedirects", "false"],
    // An empty value drops the headers of the user's own configuration.
    ["extraHeader", ""],
    ...Object.entries(headers).map(([name, value]) => ["extraHeader", `${name}: ${value}`] as const),
    ["sslVerify", String(!insecure)],
    ["sslCAInfo", caFile],
    ["sslCert", clientCert],
    ["sslKey", clientKey],
    ["proxy", proxy],
    ["lowSpeedLimit", "1"],
    ["lowSpeedTime", String(LONGEST_SILENCE_S)],
  ];
  const settings: Setting[] = [
    ["protocol.version", String(protocolVersion)],
    ["credential.helper", ""],
    ["transfer.bundleURI", "false"],
    // The longest match wins, so no rewriting rule of the user's can lead elsewhere.
    [`url.${url}.insteadOf`, url],
    ...(protocol === "file" ? [] : http).flatMap(([key, value]): Setting[] =>
      value === undefined ? [] : [[`http.${url}.${key}`, value]],
    ),
  ];
  const env = { GIT_ALLOW_PROTOCOL: protocol, GIT_ASKPASS: "", GIT_SSL_NO_VERIFY: undefined };
  return { settings, env: caFile ? { ...env, GIT_SSL_CAINFO: undefined } : env, encoding: "latin1", signal };
}

const NOT_THERE =
  /repository '.*' not found|returned error: 404|not appear to be a git repository|repository .* does not exist/i;
const WANTS_LOGIN = /could not read (Username|Password)|Authentication failed|returned error: 401/i;

export function remoteFailure(
  { url, headers = {}, secrets = [] }: Remote,
  stderr: string,
  verb: "fetch" | "push to" = "fetch",
): CodeError {
  const hasLogin = Object.keys(headers).length > 0;
  // For a wiki without a page, Gitea answers 200 and then lists nothing, not even the end of the list.
  const listsNothing = /^fatal: Could not read from remote repository/.test(stderr);
  if (listsNothing || NOT_THERE.test(stderr))
    return new CodeError("ERR_NO_REPOSITORY", `${url} was not found.`);
  if (WANTS_LOGIN.test(stderr)) {
    // GitHub asks a visitor for a login where it has no repository, so that counts as a 404 too.
    return hasLogin
      ? new CodeError(
          "ERR_REMOTE",
          `${url} refused the token, which may lack the right to ${verb === "fetch" ? "read" : "push"} code.`,
        )
      : new CodeError("ERR_NO_REPOSITORY", `${url} was not found, or needs a token.`);
  }
  const words = trustProblemIn(stderr)?.cause ?? lastWords(stderr, [...secrets, ...Object.values(headers)]);
  return new CodeError(
    "ERR_REMOTE",
    `git could not ${verb} ${url}: ${words.replace(/^unable to access '[^']*': /, "") || "it was stopped"}`,
  );
}
