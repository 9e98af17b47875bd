// Git fails in the same way when it cannot reach a remote and when one side does not trust the other.
// Only the words of its TLS library, or of ssh, tell them apart.

export interface TrustProblem {
  /** A sentence without its full stop. */
  cause: string;
  hint: string;
}

const GIVE_CERTIFICATE =
  "Give git yours with: git config --global http.sslCert FILE, and likewise http.sslKey.";

/** The first match decides. Each covers the wordings of OpenSSL and GnuTLS. */
const PROBLEMS: [RegExp, TrustProblem][] = [
  [
    /Problem with the SSL CA cert|error (setting|adding) (certificate|trust anchors)|error reading ca cert/i,
    {
      cause: "git cannot read its file of trusted certificates",
      hint: "Check git's setting http.sslCAInfo, and the variable GIT_SSL_CAINFO.",
    },
  ],
  [
    /could not load PEM client cert|unable to set private key|error reading X\.509|Problem with the local SSL cert/i,
    {
      cause: "git cannot read its client certificate",
      hint: "Check git's settings http.sslCert and http.sslKey.",
    },
  ],
  [
    /certificate (is )?required|alert (bad certificate|unknown ca|certificate)|Certificate is bad/i,
    {
      cause: "the remote demands a client certificate that it trusts",
      hint: GIVE_CERTIFICATE,
    },
  ],
  [
    // GnuTLS does not pass on which alert it got.
    /A TLS fatal alert has been received|alert handshake failure|gnutls_handshake\(\) failed: Handshake failed/,
    {
      cause: "the remote refused the TLS handshake, most likely for want of a client certificate",
      hint: GIVE_CERTIFICATE,
    },
  ],
  [
    /certificate subject name.* match/i,
    {
      cause: "the remote's certificate is for another host name",
      hint: "Use the name that the certificate has, or have the server's certificate replaced.",
    },
  ],
  [
    /certificate (has expired|is not yet valid)|server certificate (expiration|activation) date/i,
    {
      cause: "the remote's certificate has expired, or is not valid yet",
      hint: "Check this machine's clock, or have the server's certificate renewed.",
    },
  ],
  [
    /SSL certificate (OpenSSL verify result|problem)|server (certificate )?verification failed|certificate verify failed/i,
    {
      cause: "git does not trust the remote's certificate",
      hint: "If it is from a private authority, name that in git's setting http.sslCAInfo: git config --global http.https://HOST/.sslCAInfo FILE. Git does not read NODE_EXTRA_CA_CERTS.",
    },
  ],
  [
    /Host key verification failed/,
    {
      cause: "ssh does not trust the remote's host key",
      hint: "Connect to it once with ssh, as the same user, and check the key that it shows against known_hosts.",
    },
  ],
];

/** What git's output says about a certificate or a host key, if that is why it failed. */
export function trustProblemIn(output: string): TrustProblem | undefined {
  // The remote's hooks can print anything.
  const own = output.replace(/^remote:.*/gm, "");
  return PROBLEMS.find(([sign]) => sign.test(own))?.[1];
}
