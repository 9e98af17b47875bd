// Finds glab, and runs it quietly and within bounds.
import { spawn } from "node:child_process";
import { accessSync, constants, statSync } from "node:fs";
import { delimiter, isAbsolute, join, resolve } from "node:path";
import { pathToFileURL } from "node:url";
import {
  HttpError,
  MAX_RESPONSE_BYTES,
  timedOut,
  TIMEOUT_MS,
  tooLarge,
  type ClientCertificateFiles,
} from "@x/forge-http";
import { MirrorError } from "@x/mirror";

export interface GlabOptions extends ClientCertificateFiles {
  /** The executable's absolute path. Default: the first `glab` on PATH. */
  glab?: string;
  /** For each call. Default: 30,000. */
  timeoutMs?: number;
  /** Default: this process's. */
  env?: NodeJS.ProcessEnv;
}

/** An executable, and how to run it for one host. */
export interface GlabProgram {
  host: string;
  timeoutMs: number;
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

export function glabProgram(host: string, options: GlabOptions): GlabProgram {
  const { timeoutMs = TIMEOUT_MS, clientCert, clientKey = clientCert } = options;
  const env = {
    ...withoutForeignTokens(options.env ?? process.env, host),
    ...QUIET,
    GITLAB_HOST: host,
    // glab reads each setting from the variable of that name first.
    ...(clientCert && clientKey && { CLIENT_CERT: resolve(clientCert), CLIENT_KEY: resolve(clientKey) }),
  };
  return { host, executable: findGlab(options, host), env, timeoutMs };
}

export interface GlabRun {
  stdout: Buffer;
  /** On one line, and without tokens. */
  stderr: string;
  /** How it ended, such as "exited with 1", unless it succeeded. */
  failure: string | undefined;
}

/** Newer versions draw an error as a padded box below the word ERROR. */
function tidy(stderr: string): string {
  return stderr
    .replace(/\s+/g, " ")
    .replace(/^ ?ERROR /, "")
    .replace(/\b(gl[a-z]{2,5}-|(?:token|bearer)[=: ]+)[\w.-]{8,}/gi, "$1[token]")
    .trim();
}

/** `url` is what it is asked for, if that is on the server. The errors about time and size name it. */
export function runGlab(
  program: GlabProgram,
  args: string[],
  signal?: AbortSignal,
  url?: URL,
): Promise<GlabRun> {
  const { executable, env, timeoutMs } = program;
  const unanswered = (): HttpError =>
    new HttpError("ERR_TIMEOUT", `glab did not give its login within ${timeoutMs / 1000} s.`, {
      hint: `Check that its keyring is unlocked, with: glab auth status --hostname ${program.host}`,
    });
  return new Promise((settle, reject) => {
    signal?.throwIfAborted();
    // Its own process group lets a timeout reach its children. In "/", no git remote can choose the host.
    const child = spawn(executable, args, {
      env,
      cwd: "/",
      detached: true,
      stdio: ["ignore", "pipe", "pipe"],
    });
    const chunks: Buffer[] = [];
    let size = 0;
    let stderr = "";

    const onAbort = (): void => giveUp(signal?.reason);
    const timer = setTimeout(() => giveUp(url ? timedOut(url, timeoutMs) : unanswered()), timeoutMs);
    function finish(): void {
      clearTimeout(timer);
      signal?.removeEventListener("abort", onAbort);
    }
    function end(failure: string | undefined, said: string): void {
      finish();
      settle({ stdout: Buffer.concat(chunks), stderr: tidy(said), failure });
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
    child.on("error", (error) => end("could not start", error.message));
    child.stderr.on("data", (chunk: Buffer) => {
      if (stderr.length < MAX_STDERR_BYTES) stderr += chunk.toString();
    });
    child.stdout.on("data", (chunk: Buffer) => {
      size += chunk.length;
      if (size > MAX_RESPONSE_BYTES) giveUp(tooLarge(url ?? pathToFileURL(executable), MAX_RESPONSE_BYTES));
      else chunks.push(chunk);
    });
    child.on("close", (code, killedBy) => {
      const failure = killedBy ? `was killed by ${killedBy}` : `exited with ${String(code)}`;
      end(code === 0 ? undefined : failure, stderr);
    });
  });
}

/** The arguments of a GET. An endpoint is a path below the API's root, or a whole address. */
export function apiArguments({ host }: GlabProgram, endpoint: string): string[] {
  // The flag refuses a port, which the variable allows.
  const hostname = host.includes(":") ? [] : ["--hostname", host];
  return ["api", ...hostname, "--method", "GET", "--include", endpoint];
}
