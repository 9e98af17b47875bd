import { spawn } from "node:child_process";
import { accessSync, constants, statSync } from "node:fs";
import { delimiter, isAbsolute, join } from "node:path";
import { HttpError, MAX_RESPONSE_BYTES, timedOut, TIMEOUT_MS, tooLarge, type Transport } from "@x/forge-http";
import { MirrorError, printable } from "@x/mirror";
import { parseGlabOutput } from "./glab-output.js";

export interface GlabOptions {
  /** The executable's absolute path. Default: the first `glab` on PATH. */
  glab?: string;
  /** For each call. Default: 30,000. */
  timeoutMs?: number;
  /** Default: this process's. */
  env?: NodeJS.ProcessEnv;
}

/** An executable, and the environment to run it in. */
export interface GlabProgram {
  executable: string;
  env: NodeJS.ProcessEnv;
}

const QUIET = {
  CHECK_UPDATE: "false",
  GLAB_CHECK_UPDATE: "false",
  GLAB_SEND_TELEMETRY: "false",
  NO_COLOR: "1",
  GLAB_NO_PROMPT: "1",
  // For each of these, glab 1.73 to 1.99 print a deprecation notice in front of the answer.
  NO_PROMPT: undefined,
  FORCE_HYPERLINKS: undefined,
  GLAMOUR_STYLE: undefined,
  // These would print the login.
  GLAB_DEBUG_HTTP: undefined,
  GLAB_DEBUG: undefined,
  DEBUG: undefined,
};
const MAX_STDERR_BYTES = 8192;

function isExecutable(path: string): boolean {
  try {
    accessSync(path, constants.X_OK);
    return statSync(path).isFile();
  } catch {
    return false;
  }
}

/** A relative entry of PATH is passed over, since it would run whatever the working directory holds. */
function findGlab({ glab, env = process.env }: GlabOptions, host: string): string {
  if (glab !== undefined && !isAbsolute(glab)) {
    throw new MirrorError("ERR_BAD_ARGUMENT", `The path of glab must be absolute, and "${glab}" is not.`);
  }
  const candidates = glab
    ? [glab]
    : (env.PATH ?? "").split(delimiter).map((directory) => join(directory, "glab"));
  const found = candidates.find((path) => isAbsolute(path) && isExecutable(path));
  if (found) return found;
  throw new MirrorError(
    "ERR_NO_ACCESS",
    glab ? `${glab} is not an executable file.` : "The GitLab CLI, glab, is not on PATH.",
    {
      hint: `Install glab and run: glab auth login --hostname ${host}. Or do without it: --token-env NAME`,
    },
  );
}

/** glab sends a token from the environment to any host. It is meant for the one named there, or gitlab.com. */
function withoutForeignTokens(env: NodeJS.ProcessEnv, host: string): NodeJS.ProcessEnv {
  const named = [env.GITLAB_HOST, env.GITLAB_URI, env.GL_HOST].find(Boolean) ?? "gitlab.com";
  // With GITLAB_API_HOST, every call goes there, whichever host it is for.
  if (env.GITLAB_API_HOST || named.toLowerCase().replace(/^https?:\/\/|\/.*$/g, "") === host) return env;
  return { ...env, GITLAB_TOKEN: undefined, GITLAB_ACCESS_TOKEN: undefined, OAUTH_TOKEN: undefined };
}

function glabFailure(url: URL, stderr: string, ending: string): HttpError {
  const said = stderr.replace(/\b(gl[a-z]{2,5}-|(?:token|bearer)[=: ]+)[\w.-]{8,}/gi, "$1[token]");
  return new HttpError(
    "ERR_NETWORK",
    `glab ${ending} on ${url.pathname}: ${printable(said, 200) || "no message"}`,
    {
      transient: true,
      hint: `Check the connection and the login with: glab auth status --hostname ${url.host}`,
    },
  );
}

export function glabProgram(host: string, options: GlabOptions): GlabProgram {
  const env = { ...withoutForeignTokens(options.env ?? process.env, host), ...QUIET, GITLAB_HOST: host };
  return { executable: findGlab(options, host), env };
}

/** GETs through `glab api`, with the login that glab has for `host`. The URLs must lie below `/api/v4/`. */
export function glabTransport(host: string, options: GlabOptions = {}): Transport {
  const { timeoutMs = TIMEOUT_MS } = options;
  const { executable, env } = glabProgram(host, options);
  // The flag refuses a port, which the variable allows.
  const hostname = host.includes(":") ? [] : ["--hostname", host];

  return (url, _headers, signal) =>
    new Promise((resolve, reject) => {
      signal?.throwIfAborted();
      // glab expands placeholders such as ":id", even in a query.
      const endpoint = (url.pathname.replace(/^\/api\/v4\//, "") + url.search).replaceAll(":", "%3A");
      // Its own process group lets a timeout reach its children. In "/", no git remote can choose the host.
      const child = spawn(executable, ["api", ...hostname, "--method", "GET", "--include", endpoint], {
        env,
        cwd: "/",
        detached: true,
        stdio: ["ignore", "pipe", "pipe"],
      });
      const chunks: Buffer[] = [];
      let size = 0;
      let stderr = "";

      const onAbort = (): void => giveUp(signal?.reason);
      const timer = setTimeout(() => giveUp(timedOut(url, timeoutMs)), timeoutMs);
      function finish(): void {
        clearTimeout(timer);
        signal?.removeEventListener("abort", onAbort);
      }
      function giveUp(reason: unknown): void {
        finish();
        try {
          if (child.pid !== undefined) process.kill(-child.pid, "SIGKILL");
        } catch {
          // The whole group has ended already.
        }
        child.stdout.destroy();
        child.stderr.destroy();
        reject(reason);
      }

      signal?.addEventListener("abort", onAbort);
      child.on("error", (error) => giveUp(glabFailure(url, error.message, "could not start")));
      child.stderr.on("data", (chunk: Buffer) => {
        if (stderr.length < MAX_STDERR_BYTES) stderr += chunk.toString();
      });
      child.stdout.on("data", (chunk: Buffer) => {
        size += chunk.length;
        if (size > MAX_RESPONSE_BYTES) giveUp(tooLarge(url, MAX_RESPONSE_BYTES));
        else chunks.push(chunk);
      });
      child.on("close", (code, killedBy) => {
        finish();
        const response = parseGlabOutput(Buffer.concat(chunks));
        // Before 1.53 an HTTP error exits 0, so the status decides. But a 200 that exits otherwise was cut short.
        if (response && (response.status !== 200 || code === 0)) resolve(response);
        else
          reject(
            glabFailure(url, stderr, killedBy ? `was killed by ${killedBy}` : `exited with ${String(code)}`),
          );
      });
    });
}
