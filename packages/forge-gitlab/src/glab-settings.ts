// Reads how glab reaches a host, so that we can reach it in the same way. This makes no request.
import { existsSync, readFileSync } from "node:fs";
import { resolve } from "node:path";
import tls from "node:tls";
import type { HttpsOptions } from "@x/forge-http";
import { messageOf, MirrorError } from "@x/mirror";
import { runGlab, type GlabProgram } from "./glab-program.js";

export interface GlabSettings {
  apiUrl: string;
  https: HttpsOptions;
  /** False if `glab config get` does not work, so that the rest is only the defaults. */
  isKnown: boolean;
}

/** Node has this from version 22.15 on. */
interface SystemStore {
  getCACertificates?: (type: "system") => string[];
}

/** Where systems keep the authorities that glab trusts and Node does not, such as a company's own. */
const SYSTEM_AUTHORITIES = [
  "/etc/ssl/certs/ca-certificates.crt",
  "/etc/pki/tls/certs/ca-bundle.crt",
  "/etc/ssl/ca-bundle.pem",
  "/etc/ssl/cert.pem",
];

/** Empty if the setting has no value, or if glab does not give it out. */
export async function readSetting(program: GlabProgram, key: string, signal?: AbortSignal): Promise<string> {
  const { stdout, failure } = await runGlab(program, ["config", "get", key, "--host", program.host], signal);
  const value = failure ? "" : (stdout.toString().trim().split("\n").at(-1) ?? "");
  // Notices come before the value, and are sentences. Of the values, only a path may have a space.
  return value.startsWith("/") || !/\s/.test(value) ? value : "";
}

function readAuthorities(file: string): string {
  try {
    return readFileSync(file, "utf8");
  } catch (error) {
    throw new MirrorError(
      "ERR_BAD_ARGUMENT",
      `The certificates that glab trusts cannot be read: ${messageOf(error)}`,
      {
        hint: "Check glab's setting ca_cert.",
      },
    );
  }
}

/** Those that glab trusts, and Node's. */
function authorities({ env }: GlabProgram, caCert: string | undefined): string {
  const files = [
    [env.SSL_CERT_FILE, ...SYSTEM_AUTHORITIES].find((file) => file && existsSync(file)),
    [env.NODE_EXTRA_CA_CERTS].find((file) => file && existsSync(file)),
    caCert,
  ].flatMap((file) => (file ? readAuthorities(file) : []));
  const keychain = process.platform === "darwin" ? (tls as SystemStore).getCACertificates?.("system") : [];
  return [...tls.rootCertificates, ...(keychain ?? []), ...files].join("\n");
}

export async function readSettings(program: GlabProgram, signal?: AbortSignal): Promise<GlabSettings> {
  const read = (key: string): Promise<string> => readSetting(program, key, signal);
  // glab runs in "/", so that is where its relative paths start.
  const readPath = (key: string): Promise<string | undefined> =>
    read(key).then((path) => (path ? resolve("/", path) : undefined));
  // The first call goes alone, since a glab that has never run writes its configuration.
  const apiHost = (await read("api_host")) || program.env.GITLAB_API_HOST || program.host;
  const [protocol, subfolder, caCert, clientKey, skipVerify, proxy] = await Promise.all([
    read("api_protocol"),
    read("subfolder"),
    readPath("ca_cert"),
    readPath("client_key"),
    read("skip_tls_verify"),
    read("proxy"),
  ]);
  // glab uses a certificate only if it has both files.
  const clientCert = clientKey && (await readPath("client_cert"));
  // Before glab had `subfolder`, the path was written after the host. The newer setting replaces it.
  const [server = "", ...path] = apiHost.split("/");
  const folders = (subfolder ? subfolder.split("/") : path).filter(Boolean);
  return {
    apiUrl: `${protocol || "https"}://${[server, ...folders].join("/")}/api/v4`,
    // This is the one setting that always has a value.
    isKnown: protocol !== "",
    https: {
      ca: authorities(program, caCert),
      ...(clientCert && { clientCert, clientKey }),
      insecure: ["true", "1"].includes(skipVerify),
      proxy: proxy || undefined,
    },
  };
}
