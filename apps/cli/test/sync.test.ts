import { existsSync, mkdirSync, renameSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { jsonLines, setUp } from "./runner-setup.js";

test("reads the default file, prints a table and exits with the worst outcome", async () => {
  const { root, dir, remote, config, configure, cli } = await setUp();
  configure({
    absent: "",
    widgets: `token_env = "TOKEN"\npublish = { remote = "${remote}", allow_private = true }`,
  });
  mkdirSync(join(root, ".config/forge-sync"), { recursive: true });
  renameSync(config, join(root, ".config/forge-sync/config.toml"));
  const { code, stdout, stderr } = await cli("sync");
  expect(code).toBe(1);
  expect(stdout.split("\n").map((line) => line.split(/ {2,}/))).toEqual([
    ["MIRROR", "SYNC", "CHANGED", "REQUESTS", "PUBLISH", "DIRECTORY"],
    ["acme/absent", "failed", "0", "1", "-", join(root, "absent")],
    [
      "acme/widgets",
      "complete",
      "4",
      expect.stringMatching(/^\d+$/),
      expect.stringMatching(/^committed \w{7}, pushed$/),
      dir,
    ],
    [""],
  ]);
  expect(stderr).toMatch(/^forge-sync: acme\/absent: Cannot read acme\/absent.*\n {2}Check the name/);
});

test("with --log json it prints events alone, and exits with 3 when the quota runs out", async () => {
  const { dir, config, configure, cli } = await setUp({ quota: { anonymous: 7, token: 7 } });
  configure({ widgets: "publish = true" });
  const { code, stdout, stderr } = await cli("sync", "--config", config, "--log", "json");
  expect({ code, stderr }).toEqual({ code: 3, stderr: "" });
  expect(jsonLines(stdout)).toMatchObject([
    {
      time: expect.any(String),
      event: "mirror",
      dir,
      outcome: "partial",
      publish: null,
      failure: { code: "ERR_RATE_LIMITED" },
    },
  ]);
});

test.each(["sync", "watch"])("%s reports a mistake in a later entry before any work", async (command) => {
  const { forge, dir, config, configure, cli } = await setUp();
  configure({ widgets: "", other: "close = true" });
  expect(await cli(command, "--config", config)).toMatchObject({
    code: 2,
    stdout: "",
    stderr: `forge-sync: ${config}, mirror 2, key "close": There is no such key here.\n  Did you mean "closed"?\n`,
  });
  expect([forge.log.total, existsSync(dir)]).toEqual([0, false]);
});

test("without a configuration file it says where to put one", async () => {
  const { root, cli } = await setUp();
  expect(await cli("sync")).toMatchObject({
    code: 2,
    stderr: expect.stringContaining(`${root}/.config/forge-sync/config.toml`),
  });
});

test("prints a sync's warning once, and still exits with 0", async () => {
  const { forge, config, configure, cli } = await setUp();
  configure({ widgets: 'token_env = "TOKEN"' });
  forge.denied.add("checks");
  const { code, stderr } = await cli("sync", "--config", config);
  expect([code, stderr.match(/^forge-sync: acme\/widgets: .*check.* is unavailable/gm)?.length]).toEqual([
    0, 1,
  ]);
});
