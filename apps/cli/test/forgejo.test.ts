import { execFileSync } from "node:child_process";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { addSampleContent, people, startForgejo } from "@x/test-forge";
import { scratch } from "@x/test-kit";
import { expect, it, onTestFinished } from "vitest";
import { run } from "./cli.js";

async function setUp() {
  const server = await startForgejo();
  onTestFinished(() => server.close());
  const root = scratch();
  const env = { NODE_EXTRA_CA_CERTS: server.caFile, HOME: root };
  return { server, root, cli: (...args) => run(args, { env }) };
}

it("mirrors a repository for every other command to use", async () => {
  const { server, root, cli } = await setUp();
  const { reviewOwed, blocked, ready } = addSampleContent(server.addProject("acme/widgets"));
  const dir = join(root, "mirror");
  expect((await cli("gitea", "localhost", "acme/widgets", dir, "--api-url", server.apiUrl)).code).toBe(0);
  expect((await cli("status", dir, "--deep")).stdout).toContain("forgejo localhost/acme/widgets: complete");

  const { sections } = JSON.parse((await cli("brief", dir, "--me", people.maintainer, "--json")).stdout);
  const numbers = (section) => sections[section].map(({ number }) => number);
  expect(numbers("your_turn")).toContain(reviewOwed.number);
  expect([numbers("blocked"), numbers("ready")]).toEqual([
    expect.arrayContaining([blocked.number]),
    [ready.number],
  ]);
  expect((await cli("show", dir, String(ready.number), "--diff")).stdout).toMatch(/@@ -\d/);

  const remote = join(root, "remote.git");
  execFileSync("git", ["init", "--quiet", "--bare", remote]);
  expect((await cli("publish", dir, "--remote", remote)).code).toBe(2);
  expect((await cli("publish", dir, "--remote", remote, "--allow-private")).code).toBe(0);
  expect(execFileSync("git", ["-C", remote, "ls-tree", "-r", "--name-only", "main"]).toString()).toContain(
    `${ready.dir}/diff.json`,
  );
});

it("follows a wildcard in the configuration", async () => {
  const { server, root, cli } = await setUp();
  server.addProject("acme/widgets").seed({ issues: 1 });
  server.addProject("acme/copy", { fork: true });
  const config = join(root, "config.toml");
  const lines = ['forgejo = "acme/*"', 'host = "localhost"', `api_url = "${server.apiUrl}"`, "forks = false"];
  writeFileSync(config, ["[[mirror]]", ...lines, 'dir = "~/all"'].join("\n"));
  expect((await cli("sync", "--config", config)).code).toBe(0);
  const codes = ["widgets", "copy"].map(async (name) => (await cli("status", join(root, "all", name))).code);
  expect(await Promise.all(codes)).toEqual([0, 1]);
});
