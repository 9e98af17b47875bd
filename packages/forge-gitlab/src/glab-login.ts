import { execFile } from "node:child_process";
import { promisify } from "node:util";
import { TIMEOUT_MS } from "@x/forge-http";
import type { GlabProgram } from "./glab.js";

export interface GlabLogin {
  /** Empty if glab has none, or does not give it out. */
  token: string;
  /** Where glab sends that token: a host, perhaps with a port and a path. */
  apiHost: string;
}

/** Asks glab for its login at one host. This makes no request. */
export async function readGlabLogin({ executable, env }: GlabProgram, host: string): Promise<GlabLogin> {
  async function setting(key: string): Promise<string> {
    const options = { env, cwd: "/", timeout: TIMEOUT_MS, killSignal: "SIGKILL" } as const;
    const running = promisify(execFile)(executable, ["config", "get", key, "--host", host], options);
    running.child.stdin?.end();
    // Notices come before the value, and are sentences.
    return /^\S+$/.exec((await running).stdout.trim().split("\n").at(-1) ?? "")?.[0] ?? "";
  }
  try {
    return { apiHost: (await setting("api_host")) || host, token: await setting("token") };
  } catch {
    // What is public can be had without a login.
    return { apiHost: env.GITLAB_API_HOST || host, token: "" };
  }
}
