import { execFileSync } from "node:child_process";
import { mkdtempSync, realpathSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { github, GitHubAccount } from "@x/forge-github";
import { httpsTransport } from "@x/forge-http";
import { startGitHub, startGitLab } from "@x/test-forge";
import { onTestFinished, vi } from "vitest";
import { loadConfig, recordedSync, syncAll, watch } from "../src/index.js";

export function scratch() {
  const dir = realpathSync(mkdtempSync(join(tmpdir(), "runner-test-")));
  onTestFinished(() => rmSync(dir, { recursive: true, force: true }));
  return dir;
}

export function setEnv(name, value) {
  vi.stubEnv(name, value);
  onTestFinished(() => void vi.unstubAllEnvs());
}

export function git(dir, ...args) {
  const identity = ["-c", "user.name=Test", "-c", "user.email=test@example.com"];
  return execFileSync("git", ["-C", dir, ...identity, ...args], { encoding: "utf8", stdio: "pipe" }).trim();
}

export function bareRemote(path = join(scratch(), "remote.git")) {
  git("/", "init", "--bare", "--initial-branch=main", path);
  return path;
}

export const historyOf = (dir) => join(dir, ".forge-sync/history.git");
export const filesIn = (repo, ref = "HEAD") => git(repo, "ls-tree", "-r", "--name-only", ref).split("\n");
export const subjects = (repo, ref = "HEAD") => git(repo, "log", "--format=%s", ref).split("\n");
export const isEmpty = (repo) => git(repo, "cat-file", "--batch-check", "--batch-all-objects") === "";

export async function startForge(
  provider = "github",
  options = provider === "github" ? { quota: false } : {},
) {
  const forge = await (provider === "github" ? startGitHub : startGitLab)(options);
  onTestFinished(() => forge.close());
  return forge;
}

/** A forge with one project, and the means to sync it into `dir`. */
export async function setUp({ seed = { issues: 3, reviews: 2 }, forgeOptions } = {}) {
  const forge = await startForge("github", forgeOptions);
  const project = forge.addProject("acme/widgets").seed(seed);
  const root = scratch();
  const dir = join(root, "mirror");
  const { apiUrl } = forge;
  const transport = httpsTransport({ ca: forge.ca });
  function sync({ into = dir, token, closed, name = "acme/widgets", ...options } = {}) {
    const source = github(name, { account: new GitHubAccount({ apiUrl, transport, token }), closed });
    // A change shows in `updated_at` only to the second.
    forge.clock.advance(120_000);
    return recordedSync(into, source, options);
  }
  return { forge, project, root, dir, sync };
}

export function load(content) {
  const path = join(scratch(), "config.toml");
  writeFileSync(path, content);
  return loadConfig(path);
}

/** Writes and loads a configuration of GitHub mirrors on `forge`, by project, each with further lines. */
export function configure(forge, root, mirrors, top = "") {
  const entries = Object.entries(mirrors).map(([name, lines]) => {
    const dir = join(root, name.replace("/*", "").replace("/", "-"));
    return `[[mirror]]\ngithub = "${name}"\ndir = "${dir}"\napi_url = "${forge.apiUrl}"\n${lines}`;
  });
  return load([top, ...entries].join("\n"));
}

export function optionsFor(forge) {
  const events = [];
  return { events, transport: httpsTransport({ ca: forge.ca }), onEvent: (event) => void events.push(event) };
}

export async function setUpMany(seeds, forgeOptions) {
  const forge = await startForge("github", forgeOptions);
  const projects = Object.entries(seeds).map(([name, seed]) => forge.addProject(name).seed(seed));
  const root = scratch();
  const options = optionsFor(forge);
  const run = (mirrors, more) => syncAll(configure(forge, root, mirrors), { ...options, ...more });
  return { forge, projects, root, events: options.events, run };
}

export const outcomes = (results) => results.map(({ project, outcome }) => `${project} ${outcome}`);

export function startWatch(forge, config, more = {}) {
  const { events, onEvent, transport } = optionsFor(forge);
  const controller = new AbortController();
  const done = watch(config, {
    transport,
    signal: controller.signal,
    ...more,
    onEvent(event) {
      onEvent({ ...event, at: forge.clock.now() });
      if (more.stopAt?.(event)) controller.abort();
    },
  });
  const stop = () => (controller.abort(), done);
  onTestFinished(stop);
  const named = (name) => events.filter(({ event }) => event === name);
  const until = (name, count = 1) => vi.waitUntil(() => named(name).length >= count, { timeout: 50_000 });
  return { done, stop, named, until };
}
