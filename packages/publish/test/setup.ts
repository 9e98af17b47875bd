import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { githubProvider } from "@x/forge-github";
import { gitlabProvider } from "@x/forge-gitlab";
import { syncMirror } from "@x/mirror";
import { setUpMirror } from "@x/test-mirror";
import { publishMirror as publish } from "../src/index.js";

export const publishMirror = (dir, options) =>
  publish(dir, { forges: [githubProvider, gitlabProvider], ...options });

export function editJson(path, changes) {
  writeFileSync(path, JSON.stringify({ ...JSON.parse(readFileSync(path, "utf8")), ...changes }));
}

/** Makes an anonymous mirror of the test forge look like one of github.com. Such a mirror is only published. */
export function passOffAsPublic(dir, changes = {}) {
  editJson(join(dir, "manifest.json"), { api_url: "https://api.github.com", ...changes });
}

/** A forge with one project, and the means to sync it into `dir`. */
export async function setUp({ provider = "github", seed = { issues: 3, reviews: 2 }, forgeOptions } = {}) {
  const quota = provider === "github" ? { quota: false } : {};
  const { forge, project, root, dir, source, tick } = await setUpMirror(provider, {
    seed,
    ...(forgeOptions ?? quota),
  });
  function sync({ into = dir, token, closed, name = "acme/widgets", ...options } = {}) {
    tick();
    return syncMirror(
      into,
      source({ name, closed, token: provider === "github" ? token : forge.token }),
      options,
    );
  }
  /** Syncs a mirror that `passOffAsPublic` has changed, from the test forge, and passes it off again. */
  async function syncAsPublic(options) {
    editJson(join(dir, "manifest.json"), { api_url: forge.apiUrl });
    await sync(options);
    passOffAsPublic(dir);
  }
  return { forge, project, root, dir, sync, syncAsPublic };
}
