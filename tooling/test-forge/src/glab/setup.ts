import { existsSync, mkdtempSync, readFileSync, writeFileSync } from "node:fs";
import { delimiter, join } from "node:path";
import { fileURLToPath } from "node:url";
import type { GitLabForge } from "../gitlab/forge.js";

export interface GlabOptions {
  /** Which version the stand-in behaves like. Default: 1.53. */
  version?: "1.33" | "1.53" | "1.79" | "1.91";
  /** The path of a real glab, to set up instead of the stand-in. */
  binary?: string;
  /** The stored login, or null for none. Default: the forge's token. */
  token?: string | null;
  /** Further settings of the host, such as `subfolder`. An undefined one is left out. */
  settings?: Record<string, string | undefined>;
  customHeaders?: Record<string, string>;
  /** Makes `config get` fail, so that only glab itself can use the login. */
  withholdsToken?: boolean;
}

interface GlabCall {
  args: string[];
  pid: number;
  /** The variables about telemetry, update checks and debugging that were set. */
  env: Record<string, string>;
}

export interface Glab {
  path: string;
  /** What to give as `--hostname`. */
  hostname: string;
  /** To lay over `process.env`. Its `PATH` finds this glab first. */
  env: Record<string, string>;
  /** The stand-in's calls so far, in order of starting. */
  calls(): GlabCall[];
}

/** A glab whose configuration leads only to this forge. Its files go when the forge closes. */
export function setUpGlab(forge: GitLabForge, options: GlabOptions = {}): Glab {
  const { version = "1.53", binary, token = forge.token, customHeaders = {} } = options;
  const dir = mkdtempSync(join(forge.scratchDir, "glab-"));
  const path = join(dir, "glab");
  const log = join(dir, "calls.jsonl");
  const standIn = [process.execPath, fileURLToPath(new URL("stand-in.cjs", import.meta.url)), version, log];
  const quoted = (binary ? [binary] : standIn).map((word) => `'${word.replaceAll("'", "'\\''")}'`).join(" ");
  const launcher = [
    "#!/bin/sh",
    // Node's own variables would slow each start, and mean nothing to the real glab.
    "unset NODE_EXTRA_CA_CERTS NODE_OPTIONS",
    ...(options.withholdsToken ? ['[ "$1" = config ] && exit 1'] : []),
    `exec ${quoted} "$@"`,
  ];
  writeFileSync(path, `${launcher.join("\n")}\n`, { mode: 0o700 });
  const settings = {
    api_host: forge.host,
    api_protocol: new URL(forge.origin).protocol.slice(0, -1),
    ca_cert: forge.caFile,
    token: token ?? undefined,
    ...options.settings,
  };
  const headers = Object.entries(customHeaders).map(
    ([name, value]) => `      - { name: ${name}, value: ${value} }`,
  );
  const config = [
    "check_update: false",
    "telemetry: false",
    `host: ${forge.hostname}`,
    "hosts:",
    ...[forge.hostname, forge.host].flatMap((name) => [
      `  ${name}:`,
      ...Object.entries(settings).flatMap(([key, value]) =>
        value === undefined ? [] : `    ${key}: ${value}`,
      ),
      ...(headers.length > 0 ? ["    custom_headers:", ...headers] : []),
    ]),
  ];
  writeFileSync(join(dir, "config.yml"), `${config.join("\n")}\n`, { mode: 0o600 });
  return {
    path,
    hostname: forge.hostname,
    env: {
      PATH: dir + delimiter + (process.env.PATH ?? ""),
      GLAB_CONFIG_DIR: dir,
      // Whatever host it is asked for, it calls this one, and never with the developer's own token.
      GITLAB_API_HOST: settings.api_host,
      ...{ GITLAB_HOST: forge.hostname, GITLAB_TOKEN: "", GITLAB_ACCESS_TOKEN: "", OAUTH_TOKEN: "" },
      // Left unset for the stand-in, whose record shows whether the caller sets them.
      ...(binary && { CHECK_UPDATE: "false", GLAB_CHECK_UPDATE: "false", GLAB_SEND_TELEMETRY: "false" }),
    },
    calls: () =>
      (existsSync(log) ? readFileSync(log, "utf8") : "")
        .split("\n")
        .slice(0, -1)
        .map((line) => JSON.parse(line) as GlabCall),
  };
}
