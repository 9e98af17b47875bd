import { existsSync, mkdtempSync, readFileSync, symlinkSync, writeFileSync } from "node:fs";
import { delimiter, join } from "node:path";
import { fileURLToPath } from "node:url";
import type { GitLabForge } from "../gitlab/forge.js";

export interface GlabOptions {
  /** Which version the stand-in behaves like. Default: 1.53. */
  version?: "1.33" | "1.53" | "1.79";
  /** The path of a real glab, to set up instead of the stand-in. */
  binary?: string;
  /** The stored login, or null for none. Default: the forge's token. */
  token?: string | null;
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
  const { version = "1.53", binary, token = forge.token } = options;
  const dir = mkdtempSync(join(forge.scratchDir, "glab-"));
  const path = join(dir, "glab");
  const log = join(dir, "calls.jsonl");
  if (binary) symlinkSync(binary, path);
  else {
    const command = [process.execPath, fileURLToPath(new URL("stand-in.cjs", import.meta.url)), version, log];
    const quoted = command.map((word) => `'${word.replaceAll("'", "'\\''")}'`).join(" ");
    // Node's own variables would slow each start, and mean nothing to the real glab.
    const launcher = `#!/bin/sh\nunset NODE_EXTRA_CA_CERTS NODE_OPTIONS\nexec ${quoted} "$@"\n`;
    writeFileSync(path, launcher, { mode: 0o700 });
  }
  const config = [
    "check_update: false",
    "telemetry: false",
    `host: ${forge.hostname}`,
    "hosts:",
    ...[forge.hostname, forge.host].flatMap((name) => [
      `  ${name}:`,
      `    api_host: ${forge.host}`,
      "    api_protocol: https",
      `    ca_cert: ${forge.caFile}`,
      ...(token === null ? [] : [`    token: ${token}`]),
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
      GITLAB_API_HOST: forge.host,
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
