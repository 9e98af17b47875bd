import { join } from "node:path";
import { addSampleContent } from "@x/test-forge";
import { expect } from "vitest";
import { run, start } from "./cli.js";
import { setUp } from "./forges.js";

export const ME = "sample-maintainer";

/** A mirror of the sample project, made by the CLI, and a home directory to read it from. */
export async function sampleMirror(way = "github", content = {}) {
  const world = await setUp(way, content);
  const sample = addSampleContent(world.project);
  const sync = async () =>
    expect((await world.sync(way === "github" ? ["--closed", "--no-pacing"] : [])).code).toBe(0);
  await sync();
  const home = join(world.root, "home");
  const within = (options) => ({ cwd: world.root, ...options, env: { HOME: home, ...options?.env } });
  const cli = (args, options) => run(args, within(options));
  return {
    ...{ ...world, sample, sync, home, cli },
    begin: (args) => start(args, within()),
    async json(args, options) {
      const { code, stdout, stderr } = await cli([...args, "--json"], options);
      expect(code, stderr).toBe(0);
      return JSON.parse(stdout);
    },
  };
}
