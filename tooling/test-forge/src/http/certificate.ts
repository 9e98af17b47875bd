import { KeyObject, webcrypto } from "node:crypto";
import * as x509 from "@peculiar/x509";
import { DAY } from "../clock.js";

interface KeyPair {
  cert: string;
  key: string;
}

export interface Certificate extends KeyPair {
  ca: string;
  /** For a client, from the same authority. */
  client: KeyPair;
}

let shared: Promise<Certificate> | undefined;

/** One authority serves the whole process, so a client that trusts one forge trusts them all. */
export function loopbackCertificate(): Promise<Certificate> {
  return (shared ??= issueCertificate());
}

/** Makes a new authority, which nobody trusts. */
export async function issueCertificate(): Promise<Certificate> {
  const algorithm = { name: "ECDSA", namedCurve: "P-256", hash: "SHA-256" };
  const newKeys = () => webcrypto.subtle.generateKey(algorithm, true, ["sign", "verify"]);
  const authorityKeys = await newKeys();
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
  async function pairFor(subject: string, extensions: x509.Extension[] = []): Promise<KeyPair> {
    const { publicKey, privateKey } = await newKeys();
    const certificate = await x509.X509CertificateGenerator.create({
      ...common,
      subject,
      publicKey,
      extensions,
    });
    return {
      cert: `${certificate.toString("pem")}\n`,
      key: KeyObject.from(privateKey).export({ type: "pkcs8", format: "pem" }).toString(),
    };
  }
  const names = new x509.SubjectAlternativeNameExtension([
    { type: "dns", value: "localhost" },
    { type: "ip", value: "127.0.0.1" },
  ]);
  return {
    ca: `${authority.toString("pem")}\n`,
    ...(await pairFor("CN=localhost", [names])),
    client: await pairFor("CN=Test client"),
  };
}
