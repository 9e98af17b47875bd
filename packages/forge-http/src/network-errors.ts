// Says why a connection failed, in words that lead to the fix.
import { HttpError } from "./errors.js";
import type { RawResponse } from "./transport.js";

/** The port speaks plain HTTP. Only a client knows whether its forge may be reached that way. */
export class NotTlsError extends HttpError {
  constructor(
    host: string,
    hint = "Give the server's HTTPS port, or put a TLS proxy in front of it. If HTTPS_PROXY is set, check its scheme too.",
  ) {
    super("ERR_NETWORK", `${host} does not speak HTTPS: it seems to be a plain HTTP port.`, { hint });
  }
}

export function proxyVariable(url: URL): string {
  return url.protocol === "http:" ? "HTTP_PROXY" : "HTTPS_PROXY";
}

function couldNotGet(url: URL, why: string): string {
  return `Could not get ${url.pathname} from ${url.host}: ${why}.`;
}

export function cutShort(url: URL): HttpError {
  return new HttpError("ERR_NETWORK", couldNotGet(url, "the response was cut short"), {
    transient: true,
    cut: true,
    hint: "Check the connection, and any proxy in front of the server, then run again.",
  });
}

const GIVE_CERTIFICATE =
  "Give yours with --client-cert FILE and --client-key FILE, or client_cert and client_key in the configuration.";
const CHECK_CERTIFICATE =
  "Check that the client certificate has not expired, and that the server trusts its authority.";

/** `hasCertificate` tells whether one was shown to the server. */
export function certificateRefused(url: URL, hasCertificate: boolean): HttpError {
  const what = hasCertificate ? "does not accept the client certificate" : "demands a client certificate";
  return new HttpError("ERR_NETWORK", `${url.host} ${what}.`, {
    hint: hasCertificate ? CHECK_CERTIFICATE : GIVE_CERTIFICATE,
  });
}

/** nginx, which GitLab ships, finishes the handshake without a good certificate and then answers with a page. */
export function isCertificateRefusal({ status, body }: RawResponse): boolean {
  if (status !== 400) return status === 495 || status === 496;
  return /<title>400 (No required SSL certificate|The SSL certificate error)/.test(
    body.toString("utf8", 0, 1000),
  );
}

export function networkError(url: URL, error: NodeJS.ErrnoException, hasCertificate = false): HttpError {
  const { message, code = "" } = error;
  // This is how OpenSSL reports an answer that is not TLS at all.
  if (/wrong version number|packet length too long/.test(message)) return new NotTlsError(url.host);
  // An alert is the server's word, so a certificate that it speaks of is ours.
  const [, alert] = /\balert ([a-z ]+)/.exec(message) ?? [];
  if (/certificate|unknown ca|access denied/.test(alert ?? ""))
    return certificateRefused(url, hasCertificate);
  // TLS 1.2 has no alert of its own for a missing certificate.
  if (alert === "handshake failure" && !hasCertificate) {
    const refusal = `${url.host} refused the TLS handshake, most likely because it demands a client certificate.`;
    return new HttpError("ERR_NETWORK", refusal, { hint: GIVE_CERTIFICATE });
  }
  const isUntrusted = /CERT|SELF_SIGNED|UNABLE_TO_VERIFY/.test(code);
  // Some servers hang up on a certificate that they do not accept, without an alert.
  const ours = hasCertificate && code === "ECONNRESET" ? ` ${CHECK_CERTIFICATE}` : "";
  return new HttpError("ERR_NETWORK", couldNotGet(url, message || code), {
    transient: !isUntrusted && code !== "EPROTO",
    hint: isUntrusted
      ? "If the server has a private certificate authority, name its file in NODE_EXTRA_CA_CERTS."
      : `Check the address, the connection and ${proxyVariable(url)}, then run again.${ours}`,
  });
}
