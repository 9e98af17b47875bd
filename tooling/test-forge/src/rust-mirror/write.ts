import { execFile } from "node:child_process";
import { once } from "node:events";
import type { IncomingMessage } from "node:http";
import { Agent, get } from "node:https";
import { text } from "node:stream/consumers";
import { promisify } from "node:util";
import type { Glab } from "../glab/setup.js";
import type { Forge } from "../model/forge.js";
import type { Project } from "../model/project.js";
import { syncGitHub } from "./github.js";
import { syncGitLab } from "./gitlab.js";
import { NotFound, OutOfQuota, parseSorted, Run, type Fetcher, type RustManifest } from "./run.js";

export interface RustMirrorOptions {
  /** For GitLab. Without it the same calls go over HTTPS, which is quicker for a fixture. */
  glab?: Glab;
  /** Default: the forge's token, so that the quota lasts. Null is anonymous, as the Rust tool is on GitHub. */
  token?: string | null;
}

/**
 * Does one run as the Rust forge-sync does: one request for each file, one at a time, and the same directory.
 * Running out of quota gives a partial manifest. Any other failure leaves a failed one, and throws.
 */
export async function writeRustMirror(
  project: Project,
  dir: string,
  options: RustMirrorOptions = {},
): Promise<RustManifest> {
  const { forge } = project;
  const { glab, token = forge.token } = options;
  const agent = new Agent({ ca: forge.ca, keepAlive: true });
  const run = new Run(project, dir, glab ? throughGlab(glab) : overHttps(forge, agent, token));
  const { manifest } = run;
  try {
    await (forge.provider === "github" ? syncGitHub(run) : syncGitLab(run));
    manifest.state = "complete";
    manifest.last_complete_at = run.now();
  } catch (error) {
    manifest.failure = (error as Error).message.replace(/\n.*/s, "").slice(0, 300);
    if (!(error instanceof OutOfQuota)) {
      manifest.state = "failed";
      throw error;
    }
  } finally {
    agent.destroy();
    manifest.finished_at = manifest.state === "complete" ? manifest.last_complete_at : run.now();
    run.write("manifest.json", manifest);
  }
  return manifest;
}

function overHttps(forge: Forge, agent: Agent, token: string | null): Fetcher {
  const headers = {
    "user-agent": "forge-sync/0.1",
    ...(token !== null && { authorization: `Bearer ${token}` }),
  };
  return async (endpoint, manifest) => {
    const request = get(`${forge.apiUrl}/${endpoint.replace(/^\//, "")}`, { agent, headers });
    const [response] = (await once(request, "response")) as [IncomingMessage];
    const body = await text(response);
    const rate = (name: string) => {
      const value = response.headers[`x-ratelimit-${name}`];
      return value === undefined ? null : Number(value);
    };
    if (forge.provider === "github") {
      manifest.rate_limit = {
        limit: rate("limit"),
        remaining: rate("remaining"),
        reset_epoch: rate("reset"),
      };
    }
    if (response.statusCode === 200) return parseSorted(body);
    throw new (response.statusCode === 404 ? NotFound : Error)(
      `HTTP ${response.statusCode ?? 0} for ${endpoint}`,
    );
  };
}

function throughGlab(glab: Glab): Fetcher {
  const options = { cwd: "/", env: { ...process.env, ...glab.env }, maxBuffer: Infinity, timeout: 30_000 };
  return (endpoint) =>
    promisify(execFile)(glab.path, ["api", "--hostname", glab.hostname, endpoint], options).then(
      ({ stdout }) => parseSorted(stdout),
      (error: unknown) => {
        throw String(error).includes("HTTP 404") ? new NotFound(`HTTP 404 for ${endpoint}`) : error;
      },
    );
}
