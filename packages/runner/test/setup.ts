import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { githubProvider } from "@x/forge-github";
import { gitlabProvider } from "@x/forge-gitlab";
import { httpsTransport } from "@x/forge-http";
import { scratch } from "@x/test-kit";
import { setUpMirror, startForge as startTestForge } from "@x/test-mirror";
import { onTestFinished, vi } from "vitest";
import { loadConfig, recordedSync, syncAll, watch } from "../src/index.js";

export const forges = [githubProvider, gitlabProvider];

export const startForge = (provider = "github", options = provider === "github" ? { quota: false } : {}) =>
  startTestForge(provider, options);

/** A forge with one project, and the means to sync it into `dir`. */
export async function setUp({ seed = { issues: 3, reviews: 2 }, forgeOptions = { quota: false } } = {}) {
  const { forge, project, root, dir, source, tick } = await setUpMirror("github", { seed, ...forgeOptions });
  function sync({ into = dir, token, closed, name = "acme/widgets", ...options } = {}) {
    tick();
    return recordedSync(into, source({ name, token, closed }), options);
  }
  return { forge, project, root, dir, sync };
}

export function load(content) {
  const path = join(scratch(), "config.toml");
  writeFileSync(path, content);
  return loadConfig(path, { forges });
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
  return {
    forges,
    events,
    transport: httpsTransport({ ca: forge.ca }),
    onEvent: (event) => void events.push(event),
  };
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
    forges,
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
