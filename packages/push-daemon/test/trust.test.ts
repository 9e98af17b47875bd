import { expect, test } from "vitest";
import { PushError } from "../src/index.js";

// A git is built with one TLS library, so the other's words can only be given as text.
test.each([
  ["SSL certificate problem: unable to get local issuer certificate", "sslCAInfo"],
  ["SSL certificate problem: self-signed certificate", "sslCAInfo"],
  ["server certificate verification failed. CAfile: none CRLfile: none", "sslCAInfo"],
  ["SSL certificate problem: certificate has expired", "clock"],
  [
    "SSL: no alternative certificate subject name matches target host name 'a'",
    "the name that the certificate has",
  ],
  [
    "SSL: certificate subject name (b) does not match target host name 'a'",
    "the name that the certificate has",
  ],
  [
    "OpenSSL SSL_read: error:0A00045C:SSL routines::tlsv13 alert certificate required, errno 0",
    "http.sslCert",
  ],
  ["Could not resolve host: a", "the network"],
  ["The requested URL returned error: 500\nremote: SSL certificate problem", "the network"],
])("the hint for %j names %s", (said, hint) => {
  expect(new PushError("network", `fatal: unable to access 'https://a/': ${said}`).hint).toContain(hint);
});
