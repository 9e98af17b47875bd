import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { bareRemote } from "@x/test-kit";
import { setUpMirror } from "@x/test-mirror";
import { vi } from "vitest";
import { run, start } from "./cli.js";

export const until = (condition) => vi.waitUntil(condition, { timeout: 50_000, interval: 20 });
export const jsonLines = (text) =>
  text
    .split("\n")
    .slice(0, -1)
    .map((line) => JSON.parse(line));

/** A GitHub with acme/widgets, a bare remote, and ways to run the CLI against them. */
export async function setUp(forgeOptions = { quota: false }) {
  const { forge, project, root } = await setUpMirror("github", {
    seed: { issues: 3, reviews: 1 },
    ...forgeOptions,
  });
  const [dir, remote, config] = ["widgets", "remote.git", "config.toml"].map((name) => join(root, name));
  bareRemote(remote);
  const options = { env: { NODE_EXTRA_CA_CERTS: forge.caFile, HOME: root, TOKEN: forge.token }, cwd: root };
  return {
    forge,
    project,
    root,
    dir,
    remote,
    config,
    github: (into = dir) => ["github", "acme/widgets", into, "--api-url", forge.apiUrl],
    cli: (...args) => run(args, options),
    begin: (...args) => start(args, options),
    /** Takes further lines for each repository of acme. */
    configure(mirrors, interval = "1h") {
      const entries = Object.entries(mirrors).map(
        ([name, lines]) =>
          `[[mirror]]\ngithub = "acme/${name}"\ndir = "~/${name}"\napi_url = "${forge.apiUrl}"\n${lines}\n`,
      );
      writeFileSync(config, `interval = "${interval}"\n${entries.join("")}`);
    },
  };
}
