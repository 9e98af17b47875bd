// Whom a connection trusts, and who it says that it is.
import { createPrivateKey, X509Certificate } from "node:crypto";
import { readFileSync, statSync } from "node:fs";
import { createSecureContext, type SecureContext } from "node:tls";
import { HttpError } from "./errors.js";

export interface ClientCertificateFiles {
  /** The path of a PEM certificate, with its chain, for a server that demands one. */
  clientCert?: string;
  /** The path of its PEM key. Default: `clientCert`, which then holds both. */
  clientKey?: string;
}

function refuse(problem: string, hint: string): never {
  throw new HttpError("ERR_BAD_ARGUMENT", problem, { hint });
}

function readPem(what: string, path: string): string {
  let text;
  try {
    // OpenSSL does not see the first line behind a byte order mark, which the decoder drops.
    text = new TextDecoder().decode(readFileSync(path));
  } catch (error) {
    const { code = "" } = error as NodeJS.ErrnoException;
    // A key that was pasted in place of its path must not be repeated.
    const shown = path.includes("-----") ? "that was named" : path;
    refuse(
      `The ${what} ${shown} cannot be read (${code}).`,
      "Give the path of a PEM file that you may read.",
    );
  }
  if (text.includes("-----BEGIN ")) return text;
  refuse(
    `The ${what} ${path} is not a PEM file.`,
    "Convert a .p12 or .pfx file with: openssl pkcs12 -in FILE -nodes -out client.pem",
  );
}

function attempt<T>(parse: () => T): T | undefined {
  try {
    return parse();
  } catch {
    return undefined;
  }
}

function readClientCertificate(certFile: string, keyFile: string): { cert: string; key: string } {
  const [cert, key] = [readPem("client certificate", certFile), readPem("client key", keyFile)];
  const certificate =
    attempt(() => new X509Certificate(cert)) ??
    refuse(`${certFile} holds no certificate.`, "Check that the certificate and the key are not swapped.");
  if (/^(-----BEGIN |Proc-Type: 4,)ENCRYPTED/m.test(key))
    refuse(
      `The client key ${keyFile} has a passphrase, which cannot be asked for.`,
      "Write a copy without one, for your eyes only: openssl pkey -in FILE -out client.key",
    );
  const privateKey =
    attempt(() => createPrivateKey(key)) ??
    refuse(
      `${keyFile} holds no private key.`,
      "Name the key's file with --client-key, or client_key in the configuration.",
    );
  if (certificate.checkPrivateKey(privateKey)) return { cert, key };
  refuse(`The key ${keyFile} does not belong to the certificate ${certFile}.`, "Give the two of one pair.");
}

/**
 * Checks the files now, and gives a function for the context of each request, which is undefined where Node's
 * own will do. The files are read again when they change, since a certificate may not last as long as a process.
 */
export function secureContextOf(
  options: ClientCertificateFiles & { ca?: string },
): () => SecureContext | undefined {
  const { ca, clientCert, clientKey = clientCert } = options;
  if (clientKey === undefined) {
    const context = ca === undefined ? undefined : createSecureContext({ ca });
    return () => context;
  }
  if (clientCert === undefined)
    refuse(
      "A client key needs its certificate.",
      "Add --client-cert FILE, or client_cert in the configuration.",
    );
  let loaded: { stamp: string; context: SecureContext } | undefined;
  const current = (): SecureContext => {
    const stamp = [clientCert, clientKey].map((path) => attempt(() => statSync(path).ctimeMs)).join();
    if (loaded?.stamp !== stamp)
      loaded = {
        stamp,
        context: createSecureContext({ ca, ...readClientCertificate(clientCert, clientKey) }),
      };
    return loaded.context;
  };
  current();
  return current;
}
