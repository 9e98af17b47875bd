import { readFileSync, renameSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { forgejo, ForgejoAccount, forgejoNormaliser } from "@x/forge-forgejo";
import { github, GitHubAccount, githubNormaliser } from "@x/forge-github";
import { gitlab, GitLabAccount, gitlabNormaliser } from "@x/forge-gitlab";
import { httpsTransport } from "@x/forge-http";
import { syncMirror } from "@x/mirror";
import { ForgeClock, MINUTE, startForgejo, startGitHub, startGitLab } from "@x/test-forge";
import { scratch } from "@x/test-kit";
import { onTestFinished } from "vitest";

export const NORMALISERS = [githubNormaliser, gitlabNormaliser, forgejoNormaliser];

const FORGES = {
  github: {
    start: startGitHub,
    source: (_host, name, access, closed) => github(name, { account: new GitHubAccount(access), closed }),
  },
  gitlab: {
    start: startGitLab,
    source: (host, name, access) => gitlab(name, { account: new GitLabAccount(host, access) }),
  },
  forgejo: {
    start: startForgejo,
    source: (host, name, access) => forgejo(name, { account: new ForgejoAccount(host, access) }),
  },
};

/** A test forge that is closed when the test ends. */
export async function startForge(provider = "github", options = {}) {
  const forge = await FORGES[provider].start(options);
  onTestFinished(() => forge.close());
  return forge;
}

/** For the `clock` of a test forge on which time stands still unless it is moved. */
export const frozenClock = () => new ForgeClock().freeze("2026-03-02T09:00:00Z");

/** A test forge with one project, and a place for its mirror. `options` that are not named here go to the forge. */
export async function setUpMirror(provider = "github", { name = "acme/widgets", seed, ...options } = {}) {
  const forge = await startForge(provider, options);
  const { clock, apiUrl, hostname } = forge;
  const project = forge.addProject(name);
  if (seed) project.seed(seed);
  const root = scratch();
  const dir = join(root, "mirror");
  const transport = httpsTransport({ ca: forge.ca });

  /** The project as `@x/mirror` wants it. Without `access`, that is anonymous and on the real clock. */
  const source = ({ name: path = project.path, closed, ...access } = {}) =>
    FORGES[provider].source(hostname, path, { apiUrl, transport, ...access }, closed);

  /** Moves past the minute in which GitLab takes no notice of a second change. */
  const tick = (ms = 2 * MINUTE) => clock.advance(ms);

  /** Mirrors the project with a login, and with its closed items. */
  async function sync({ into = dir, closed = true, name: path, ...more } = {}) {
    tick();
    const access = { token: forge.token, clock, concurrency: 1 };
    const report = await syncMirror(into, source({ name: path, closed, ...access }), { clock, ...more });
    tick();
    return report;
  }

  const read = (path) => JSON.parse(readFileSync(join(dir, path), "utf8"));

  /** `change` alters the value of a mirrored file in place. */
  function edit(path, change) {
    const value = read(path);
    change(value);
    replace(path, value);
  }

  /** Replaces a mirrored file as a sync would: by rename. */
  function replace(path, value) {
    writeFileSync(join(root, "edited"), `${JSON.stringify(value, null, 2)}\n`);
    renameSync(join(root, "edited"), join(dir, path));
  }

  const storage = { cacheDir: join(root, "cache"), stateDir: join(root, "state") };
  return { forge, project, clock, root, dir, storage, source, tick, sync, read, edit, replace };
}
