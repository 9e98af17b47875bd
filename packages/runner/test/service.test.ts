import { execFileSync, spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import { mkdirSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { githubProvider } from "@x/forge-github";
import { gitlabProvider } from "@x/forge-gitlab";
import { scratch, setEnv } from "@x/test-kit";
import { expect, test } from "vitest";
import { launchAgent, serviceFor, systemdUnit } from "../src/index.js";

const forges = [githubProvider, gitlabProvider];
const ODD = `a "b" 100% $HOME <&> \\'.toml`;

function setUp() {
  const root = join(scratch(), "my 100% home");
  mkdirSync(join(root, "forge-sync"), { recursive: true });
  setEnv("XDG_CONFIG_HOME", root);
  symlinkSync(process.execPath, join(root, "node"));
  const config = { path: join(root, ODD), mirrors: [{ tokenEnv: "TOKEN" }] };
  const env = {
    PATH: "/usr/bin:.",
    XDG_DATA_HOME: root,
    TOKEN: "secret",
    HTTPS_PROXY: "http://me:secret@proxy",
  };
  return { root, service: serviceFor(config, [join(root, "node"), join(root, "cli.js")], { forges, env }) };
}

test("holds the paths, names the secrets, and shows none", () => {
  const { root, service } = setUp();
  expect(service.environment).toEqual({ PATH: `/usr/bin:${root}`, XDG_DATA_HOME: root });
  expect(service.secrets).toEqual(["TOKEN", "HTTPS_PROXY"]);
  expect(systemdUnit(service) + launchAgent(service)).not.toContain("secret");
  expect(systemdUnit(service)).toContain(String.raw`/a \"b\" 100%% $$HOME <&> \\'.toml"`);
  expect(() => serviceFor({ path: "/a\nUser=root", mirrors: [] }, ["/node"], { forges })).toThrow(
    "control character",
  );
});

test.skipIf(spawnSync("systemd-analyze", ["--version"]).error)("systemd finds no fault in the unit", () => {
  const unit = join(scratch(), "forge-sync.service");
  writeFileSync(unit, systemdUnit(setUp().service));
  const { status, stderr } = spawnSync("systemd-analyze", ["verify", unit], { encoding: "utf8" });
  expect([status, stderr.split("\n").filter((line) => line.includes("forge-sync"))]).toEqual([0, []]);
});

test("names the variables that the login of gh or glab comes from, where a mirror borrows it", () => {
  const env = { GH_TOKEN: "a", GITLAB_TOKEN: "b", GITLAB_HOST: "c" };
  const secretsOf = (mirror) =>
    serviceFor({ path: "/c", mirrors: [mirror] }, ["/node"], { forges, env }).secrets;
  expect(secretsOf({ provider: "github", gh: true })).toEqual(["GH_TOKEN"]);
  expect(secretsOf({ provider: "gitlab" })).toEqual(["GITLAB_HOST", "GITLAB_TOKEN"]);
  expect(secretsOf({ provider: "github" })).toEqual([]);
  expect(secretsOf({ provider: "gitlab", tokenCommand: "pass" })).toEqual([]);
});

/** The program and arguments that launchd would start, for a command that runs `script`. */
function launched(script) {
  const { root, service } = setUp();
  writeFileSync(join(root, "cli.js"), script);
  const [array] = /<array>.*<\/array>/s.exec(launchAgent(service));
  const [program, ...args] = [...array.matchAll(/<string>([^<]*)<\/string>/g)].map(([, text]) =>
    text.replace(/&#(\d+);/g, (_, code) => String.fromCharCode(code)),
  );
  return { root, service, program, args };
}

test("the launch agent starts the command with the variables of the file, or without a file", () => {
  const { root, service, program, args } = launched("console.log(process.env.TOKEN, process.argv.at(-1))");
  const run = () => execFileSync(program, args, { encoding: "utf8", env: {} });
  expect(run()).toBe(`undefined ${join(root, ODD)}\n`);
  writeFileSync(service.environmentFile, "TOKEN=kept\n");
  expect(run()).toBe(`kept ${join(root, ODD)}\n`);
});

test("the launch agent is restarted after a crash, but not after a mistake in the configuration", () => {
  const { program, args } = launched("process.exit(Number(process.env.CODE))");
  expect(["1", "2"].map((CODE) => spawnSync(program, args, { env: { CODE } }).status)).toEqual([1, 0]);
});

test("the launch agent passes SIGTERM on, and waits for the command to end", async () => {
  const { program, args } = launched(
    "process.on('SIGTERM', () => process.exit(7)); setTimeout(() => {}, 30_000); console.log('ready')",
  );
  const child = spawn(program, args, { env: {} });
  await once(child.stdout, "data");
  child.kill();
  expect(await once(child, "exit")).toEqual([7, null]);
});
