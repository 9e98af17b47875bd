// Requests through `glab api`, for a glab that does not give out its token.
import { HttpError, type Transport } from "@x/forge-http";
import { MirrorError, printable } from "@x/mirror";
import { parseGlabOutput } from "./glab-output.js";
import { apiArguments, glabProgram, runGlab, type GlabOptions } from "./glab-program.js";

/** What glab says when it has no token, or when the server will not renew its OAuth token. */
const LOGGED_OUT =
  /^unauthenticated|\binvalid_(grant|client)\b|access token is required|\bglab auth login\b/i;

export function loggedOut(host: string): MirrorError {
  return new MirrorError("ERR_NO_ACCESS", `glab is not logged in to ${host}, or its login has expired.`, {
    hint: `Run: glab auth login --hostname ${host}. Or do without glab: --token-env NAME`,
  });
}

/** Throws if what glab said on failing means that it has no login. */
export function checkLoggedIn(host: string, stderr: string): void {
  if (LOGGED_OUT.test(stderr)) throw loggedOut(host);
}

/** The next step after a failure that trying again would not mend. */
function hintFor(host: string, stderr: string): string | undefined {
  if (/remote error: tls: .*(certificate|handshake failure)/i.test(stderr))
    return "The server demands a client certificate that it trusts. Give yours with --client-cert FILE and --client-key FILE.";
  if (stderr.includes("x509:"))
    return `If the server has a private certificate authority, run: glab config set ca_cert FILE --host ${host}`;
  return /failed to read configuration/i.test(stderr) ? "Correct glab's configuration file." : undefined;
}

/** GETs with the login that glab has for `host`. The URLs must lie below `/api/v4/`. */
export function glabTransport(host: string, options: GlabOptions = {}): Transport {
  const program = glabProgram(host, options);
  return async (url, _headers, signal) => {
    // glab expands placeholders such as ":id", even in a query.
    const endpoint = (url.pathname.replace(/^\/api\/v4\//, "") + url.search).replaceAll(":", "%3A");
    const { stdout, stderr, failure } = await runGlab(program, apiArguments(program, endpoint), signal, url);
    const response = parseGlabOutput(stdout);
    // Before 1.53 an HTTP error exits 0, so the status decides. But a 200 that exits otherwise was cut short.
    if (response && (response.status !== 200 || failure === undefined)) return response;
    checkLoggedIn(host, stderr);
    const hint = hintFor(host, stderr);
    throw new HttpError(
      "ERR_NETWORK",
      `glab ${failure ?? "printed no answer"} on ${url.pathname}: ${printable(stderr, 200) || "no message"}`,
      {
        transient: hint === undefined,
        cut: response !== undefined,
        hint: hint ?? `Check the connection and the login with: glab auth status --hostname ${host}`,
      },
    );
  };
}
