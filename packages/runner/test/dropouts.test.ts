import { renameSync } from "node:fs";
import { join } from "node:path";
import { lockMirror, readManifest } from "@x/mirror";
import { scratch, setEnv } from "@x/test-kit";
import { describe, expect, onTestFinished, test } from "vitest";
import { syncAll } from "../src/index.js";
import { load, optionsFor, outcomes, startForge } from "./setup.js";

const WAYS = {
  transferred: (project) => project.rename("other/leaver"),
  deleted: (project) => project.remove(),
  hidden: (project) => project.revokeAccess(),
};

describe.each(["github", "gitlab"])("on %s", (provider) => {
  /** The wildcard `acme/*`, once synced. `run` takes further lines of the configuration. */
  async function setUp() {
    const forge = await startForge(provider);
    const [stayer, leaver] = ["stayer", "leaver"].map((name) =>
      forge.addProject(`acme/${name}`).seed({ issues: 1 }),
    );
    const [root, options] = [scratch(), optionsFor(forge)];
    setEnv("TOKEN", forge.token);
    const server = `${provider === "gitlab" ? 'host = "localhost"' : ""}\napi_url = "${forge.apiUrl}"\ntoken_env = "TOKEN"`;
    const entry = (name, dir) => `[[mirror]]\n${provider} = "${name}"\ndir = "${root}/${dir}"\n${server}\n`;
    const run = (more = "") => syncAll(load(entry("acme/*", "all") + more), options);
    const stateOf = (name) => readManifest(join(root, "all", name)).state;
    await run();
    return { forge, stayer, leaver, root, entry, run, stateOf, events: options.events };
  }

  test.each(Object.keys(WAYS))("a %s project is named in every run, until it is excluded", async (way) => {
    const { leaver, root, run, stateOf } = await setUp();
    WAYS[way](leaver);
    for (let round = 0; round < 2; round++) {
      expect(await run()).toMatchObject([
        { project: "acme/stayer", outcome: "complete" },
        {
          project: "acme/leaver",
          dir: join(root, "all/leaver"),
          outcome: "failed",
          failure: { code: "ERR_NOT_LISTED", hint: expect.stringContaining('add "leaver" to exclude') },
        },
      ]);
    }
    expect(readManifest(join(root, "all/leaver")).failure).toContain("no longer among the projects of acme");
    expect(outcomes(await run('exclude = "leaver"'))).toEqual(["acme/stayer complete"]);
    expect([stateOf("stayer"), stateOf("leaver")]).toEqual(["complete", "failed"]);
  });

  test("one that comes back is synced again", async () => {
    const { leaver, run, stateOf } = await setUp();
    leaver.revokeAccess();
    await run();
    leaver.restoreAccess();
    expect(outcomes(await run())).toEqual(["acme/stayer complete", "acme/leaver complete"]);
    expect(stateOf("leaver")).toBe("complete");
  });

  test.each(["all/leaver", "elsewhere"])("an entry in %s follows a transfer", async (dir) => {
    const { leaver, entry, run } = await setUp();
    leaver.rename("other/leaver");
    await run();
    const entered = entry("other/leaver", dir);
    await run(entered);
    expect(outcomes(await run(entered))).toEqual(["acme/stayer complete", "other/leaver complete"]);
  });

  test("one whose name a new project has taken is named until its mirror is moved away", async () => {
    const { leaver, root, run } = await setUp();
    leaver.replace();
    expect((await run()).slice(1)).toMatchObject([
      { project: "acme/leaver", outcome: "complete" },
      { dir: join(root, "all/leaver"), failure: { hint: expect.stringContaining("move it out of") } },
    ]);
    renameSync(join(root, "all/leaver"), join(root, "kept"));
    expect(outcomes(await run())).toEqual(["acme/stayer complete", "acme/leaver complete"]);
  });

  test("one that is listed but left out is not named", async () => {
    const { leaver, run } = await setUp();
    leaver.options.archived = true;
    expect(outcomes(await run("archived = false"))).toEqual(["acme/stayer complete"]);
  });

  test("when the owner is gone, none of its mirrors stays complete", async () => {
    const { stayer, leaver, run, stateOf } = await setUp();
    for (const project of [stayer, leaver]) project.remove();
    expect(outcomes(await run())).toEqual(["acme/* failed"]);
    expect([stateOf("stayer"), stateOf("leaver")]).toEqual(["failed", "failed"]);
  });

  test("one whose mirror is locked is named all the same, and not written to", async () => {
    const { leaver, root, run, stateOf } = await setUp();
    const store = await lockMirror(join(root, "all/leaver"));
    onTestFinished(() => store.close());
    leaver.remove();
    expect(outcomes(await run())).toEqual(["acme/stayer complete", "acme/leaver failed"]);
    expect(stateOf("leaver")).toBe("complete");
  });
});
