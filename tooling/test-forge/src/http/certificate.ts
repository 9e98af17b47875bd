import { KeyObject, webcrypto } from "node:crypto";
import * as x509 from "@peculiar/x509";
import { DAY } from "../clock.js";

export interface Certificate {
  ca: string;
  cert: string;
  key: string;
}

let shared: Promise<Certificate> | undefined;

/** One authority serves the whole process, so a client that trusts one forge trusts them all. */
export function loopbackCertificate(): Promise<Certificate> {
  return (shared ??= issue());
}

async function issue(): Promise<Certificate> {
  const algorithm = { name: "ECDSA", namedCurve: "P-256", hash: "SHA-256" };
  const newKeys = () => webcrypto.subtle.generateKey(algorithm, true, ["sign", "verify"]);
  const [authorityKeys, serverKeys] = await Promise.all([newKeys(), newKeys()]);
  const common = {
    issuer: "CN=Test forge authority",
    signingKey: authorityKeys.privateKey,
    signingAlgorithm: algorithm,
    // Not from `Date`, which a test may have faked.
    notBefore: new Date(performance.timeOrigin - DAY),
    notAfter: new Date(performance.timeOrigin + 30 * DAY),
  };
  const authority = await x509.X509CertificateGenerator.create({
    ...common,
    subject: common.issuer,
    publicKey: authorityKeys.publicKey,
    extensions: [
      new x509.BasicConstraintsExtension(true, 0, true),
      new x509.KeyUsagesExtension(x509.KeyUsageFlags.keyCertSign, true),
    ],
  });
  const server = await x509.X509CertificateGenerator.create({
    ...common,
    subject: "CN=localhost",
    publicKey: serverKeys.publicKey,
    extensions: [
      new x509.SubjectAlternativeNameExtension([
        { type: "dns", value: "localhost" },
        { type: "ip", value: "127.0.0.1" },
      ]),
    ],
  });
  return {
    ca: `${authority.toString("pem")}\n`,
    cert: server.toString("pem"),
    key: KeyObject.from(serverKeys.privateKey).export({ type: "pkcs8", format: "pem" }).toString(),
  };
}
