import { existsSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { setUpGlab } from "@x/test-forge";
import { setUpMirror } from "@x/test-mirror";
import { expect, it, onTestFinished, vi } from "vitest";
import { showProgress } from "../src/progress.js";
import { BIN, run, start } from "./cli.js";

async function setUp(provider, options) {
  const { forge, root } = await setUpMirror(provider, { seed: { issues: 1 }, ...options });
  const env = { NODE_EXTRA_CA_CERTS: forge.caFile, HOME: root, TOKEN: forge.token };
  const config = () => readFileSync(join(root, ".config/forge-sync/config.toml"), "utf8");
  const cli = (args, more) => run(args, { cwd: root, env: { ...env, ...more } });
  return { forge, root, env, config, cli, url: `${forge.origin}/acme/widgets` };
}

it("a refused command offers an add that works, and status and runs then cover the configuration", async () => {
  const { forge, root, cli } = await setUp("forgejo");
  mkdirSync(join(root, "made"), { mode: 0o755 });
  const typed = [
    "gitea",
    forge.host,
    "acme/widgets",
    "made",
    "--api-url",
    forge.origin,
    "--token-env",
    "TOKEN",
  ];
  const [refused, wrong] = await Promise.all([cli(typed), cli(typed.with(3, join(root, "new")))]);
  expect([refused.code, wrong.code]).toEqual([2, 1]);
  expect(wrong.stderr).toMatch(/address is wrong.*\n.*\/api\/v1.*\n.*forge-sync add /);
  expect(await cli(/one step: forge-sync (.*)/.exec(refused.stderr)[1].split(" "))).toMatchObject({
    code: 0,
  });

  const [fresh, old, oneOld, two, runs, runsOfOne] = await Promise.all(
    [
      "status --max-age 1d --json",
      "status --max-age 1ms",
      "status --dir made --max-age 1ms --json",
      "status --dir made --dir absent",
      "runs --json",
      "runs --dir made --json",
    ].map((line) => cli(line.split(" "))),
  );
  expect([fresh, old, oneOld, two].map(({ code }) => code)).toEqual([0, 1, 1, 1]);
  expect(JSON.parse(fresh.stdout)).toMatchObject([{ project: "acme/widgets", state: "complete" }]);
  expect(old.stderr).toContain("acme/widgets: No sync has completed within --max-age.");
  expect(JSON.parse(oneOld.stdout)).toMatchObject({ state: "complete", too_old: ["sync"] });
  expect(two.stdout).toMatch(/complete.*\n.*missing/);
  expect(JSON.parse(runs.stdout)).toEqual([{ dir: join(root, "made"), ...JSON.parse(runsOfOne.stdout)[0] }]);
});

it("an offer repeats no password and no token", async () => {
  const { stderr } = await run([
    "github",
    "https://me:secret@127.0.0.1:1/a/b?t=secret",
    "--token-env",
    "secret",
  ]);
  expect(stderr).toContain("forge-sync add https://127.0.0.1:1/a/b --token-env NAME\n");
  expect(stderr).not.toContain("secret");
});

it("add takes glab's login without a terminal, and says so when there is none", async () => {
  const { forge, cli, url, config } = await setUp("gitlab");
  expect(await cli(["add", url], { PATH: "" })).toMatchObject({
    code: 2,
    stderr: expect.stringContaining("needs a login"),
  });
  expect(await cli(["add", url], setUpGlab(forge).env)).toMatchObject({ code: 0, stderr: "" });
  expect(config()).toContain(`me = ["${forge.login}"]`);
  expect(config()).not.toMatch(/token|api_url/);
});

it.runIf(existsSync("/usr/bin/script") && process.platform === "linux")(
  "add offers gh's login on a terminal",
  async () => {
    const { root, env, url, config } = await setUp("github", { enterprise: true });
    writeFileSync(join(root, "gh"), '#!/bin/sh\necho "$TOKEN"\n', { mode: 0o700 });
    const { child, output, done } = start(["add", url], {
      env: { ...env, PATH: `${root}:${process.env.PATH}` },
      prefix: ["sh", "-c", 'exec script -qec "$*" /dev/null', "sh"],
    });
    await vi.waitUntil(() => output.stdout.includes("[Y/n]"), { timeout: 50_000 });
    child.stdin.write("\n");
    expect([(await done).code, config()]).toEqual([0, expect.stringContaining("gh = true")]);
  },
);

it("progress tells of long lists and phases only", async () => {
  const printed = vi.spyOn(console, "error").mockReturnValue();
  onTestFinished(() => printed.mockRestore());
  const { onEvent } = await showProgress();
  for (const size of [0, 99, 100]) {
    onEvent({ type: "page", listing: "items", pages: 1, records: size, done: true });
    onEvent({ type: "item", phase: "update", path: "issues/1", done: size, total: size, quotaLeft: null });
  }
  expect(printed.mock.calls.flat()).toEqual([
    "forge-sync: items: 100 records in 1 page",
    "forge-sync: update: 100 of 100 (issues/1)",
  ]);
});

it("service prints a unit, or with --launchd a launch agent, that watches the configuration", async () => {
  const { root, forge, cli, url } = await setUp("forgejo");
  await cli(["add", url, "--token-env", "TOKEN"]);
  const config = join(root, ".config/forge-sync/config.toml");
  const [unit, agent] = await Promise.all([cli(["service"]), cli(["service", "--launchd"])]);
  expect(unit.stdout).toContain(
    `\nExecStart=${process.execPath} ${BIN} watch --log json --config ${config}\n`,
  );
  expect(agent.stdout).toMatch(/^<\?xml[^]*<string>watch<\/string>/);
  expect(agent.stdout).toContain(`<string>${config}</string>`);
  for (const { code, stdout, stderr } of [unit, agent]) {
    expect([code, stderr]).toEqual([0, expect.stringContaining("Put TOKEN=…")]);
    expect(stdout + stderr).not.toContain(forge.token);
  }
});

it("add and remove say that an installed service has to be restarted, and remove that a backup ends", async () => {
  const { root, cli, url, config } = await setUp("forgejo");
  const note = "run: systemctl --user restart forge-sync";
  mkdirSync(join(root, ".config/systemd/user"), { recursive: true });
  writeFileSync(join(root, ".config/systemd/user/forge-sync.service"), "");
  expect((await cli(["add", url])).stdout).toContain(note);
  writeFileSync(join(root, ".config/forge-sync/config.toml"), `${config()}publish = true\n`);
  expect((await cli(["remove", "widgets"])).stdout).toMatch(new RegExp(`It was published.*\n.*${note}`));
});
