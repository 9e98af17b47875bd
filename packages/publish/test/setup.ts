import { execFileSync } from "node:child_process";
import { mkdtempSync, readFileSync, realpathSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { github, GitHubAccount, githubProvider } from "@x/forge-github";
import { gitlab, GitLabAccount, gitlabProvider } from "@x/forge-gitlab";
import { httpsTransport } from "@x/forge-http";
import { syncMirror } from "@x/mirror";
import { startGitHub, startGitLab } from "@x/test-forge";
import { onTestFinished, vi } from "vitest";
import { publishMirror as publish } from "../src/index.js";

export const publishMirror = (dir, options) =>
  publish(dir, { forges: [githubProvider, gitlabProvider], ...options });

export function scratch() {
  const dir = realpathSync(mkdtempSync(join(tmpdir(), "publish-test-")));
  onTestFinished(() => rmSync(dir, { recursive: true, force: true }));
  return dir;
}

export function setEnv(name, value) {
  vi.stubEnv(name, value);
  onTestFinished(() => void vi.unstubAllEnvs());
}

export function git(dir, ...args) {
  const identity = ["-c", "user.name=Test", "-c", "user.email=test@example.com"];
  return execFileSync("git", ["-C", dir, ...identity, ...args], {
    encoding: "utf8",
    stdio: "pipe",
    maxBuffer: 2 ** 26,
  }).trim();
}

export function bareRemote(path = join(scratch(), "remote.git")) {
  git("/", "init", "--bare", "--initial-branch=main", path);
  return path;
}

export const historyOf = (dir) => join(dir, ".forge-sync/history.git");
export const filesIn = (repo, ref = "HEAD") => git(repo, "ls-tree", "-r", "--name-only", ref).split("\n");
export const subjects = (repo, ref = "HEAD") => git(repo, "log", "--format=%s", ref).split("\n");
export const isEmpty = (repo) => git(repo, "cat-file", "--batch-check", "--batch-all-objects") === "";

export function editJson(path, changes) {
  writeFileSync(path, JSON.stringify({ ...JSON.parse(readFileSync(path, "utf8")), ...changes }));
}

/** Makes an anonymous mirror of the test forge look like one of github.com. Such a mirror is only published. */
export function passOffAsPublic(dir, changes = {}) {
  editJson(join(dir, "manifest.json"), { api_url: "https://api.github.com", ...changes });
}

async function startForge(provider = "github", options = provider === "github" ? { quota: false } : {}) {
  const forge = await (provider === "github" ? startGitHub : startGitLab)(options);
  onTestFinished(() => forge.close());
  return forge;
}

/** A forge with one project, and the means to sync it into `dir`. */
export async function setUp({ provider = "github", seed = { issues: 3, reviews: 2 }, forgeOptions } = {}) {
  const forge = await startForge(provider, forgeOptions);
  const project = forge.addProject("acme/widgets").seed(seed);
  const root = scratch();
  const dir = join(root, "mirror");
  const { apiUrl } = forge;
  const transport = httpsTransport({ ca: forge.ca });
  function sync({ into = dir, token, closed, name = "acme/widgets", ...options } = {}) {
    const source =
      provider === "github"
        ? github(name, { account: new GitHubAccount({ apiUrl, transport, token }), closed })
        : gitlab(name, {
            account: new GitLabAccount(forge.hostname, { apiUrl, transport, token: forge.token }),
          });
    // A change shows in `updated_at` only to the second, and on GitLab to the minute.
    forge.clock.advance(120_000);
    return syncMirror(into, source, options);
  }
  /** Syncs a mirror that `passOffAsPublic` has changed, from the test forge, and passes it off again. */
  async function syncAsPublic(options) {
    editJson(join(dir, "manifest.json"), { api_url: apiUrl });
    await sync(options);
    passOffAsPublic(dir);
  }
  return { forge, project, root, dir, sync, syncAsPublic };
}
