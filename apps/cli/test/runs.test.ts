import { existsSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { startGitLab } from "@x/test-forge";
import { scratch } from "@x/test-kit";
import { expect, onTestFinished, test } from "vitest";
import { run } from "./cli.js";
import { setUp, until } from "./runner-setup.js";

test("a killed run shows as RUNNING, then UNKNOWN, and its id gets a new attempt", async () => {
  const { forge, dir, github, cli, begin } = await setUp();
  const runs = async () => JSON.parse((await cli("runs", dir, "--json")).stdout);
  const hang = forge.inject({ match: "timeline", network: "hang" });
  const { child, done } = begin(...github(), "--request-id", "job-1");
  await until(() => hang.hits > 0);
  expect(await runs()).toMatchObject([{ id: "job-1", state: "RUNNING" }]);
  child.kill("SIGKILL");
  await done;
  expect(await runs()).toMatchObject([{ id: "job-1", state: "UNKNOWN", finished_at: null }]);

  expect((await cli(...github(), "--request-id", "job-1")).code).toBe(0);
  expect(await runs()).toMatchObject([
    { id: "job-1 (attempt 2)", state: "SUCCEEDED" },
    { id: "job-1", state: "UNKNOWN" },
  ]);
  expect((await cli("runs", "widgets")).stdout.split("\n")).toEqual([
    expect.stringMatching(/^ID +STATE +STARTED +TOOK +REQUESTS +CHANGED +FAILURE$/),
    expect.stringMatching(/^job-1 \(attempt 2\) +SUCCEEDED +\S+Z +[\d.]+ s +\d+ +\d$/),
    expect.stringMatching(/^job-1 +UNKNOWN +\S+Z +- +- +- +\w/),
    "",
  ]);
});

test("a completed id prints the same outcome without a request, on GitLab too", async () => {
  const forge = await startGitLab();
  onTestFinished(() => forge.close());
  forge.addProject("acme/widgets").seed({ issues: 2 });
  const args = ["gitlab", "localhost", "acme/widgets", join(scratch(), "m"), "--api-url", forge.apiUrl];
  const sync = () =>
    run([...args, "--token-env", "TOKEN", "--request-id", "7"], {
      env: { NODE_EXTRA_CA_CERTS: forge.caFile, TOKEN: forge.token },
    });
  const { stdout } = await sync();
  forge.log.clear();
  expect(await sync()).toMatchObject({
    code: 0,
    stdout,
    stderr: expect.stringContaining("completed before"),
  });
  expect(stdout).toContain("changed 2");
  expect(forge.log.total).toBe(0);
});

test("an empty id, as from an unset variable, is bad usage", async () => {
  const { dir, github, cli } = await setUp();
  expect(await cli(...github(), "--request-id", "")).toMatchObject({
    code: 2,
    stderr: expect.stringContaining("request id"),
  });
  expect(existsSync(dir)).toBe(false);
});

test("with a damaged ledger the sync succeeds, and the command that it names repairs the record", async () => {
  const { dir, github, cli } = await setUp();
  for (const id of ["first", "second"]) await cli(...github(), "--request-id", id);
  const ledger = join(dir, ".forge-sync/ledger");
  const file = join(
    ledger,
    readdirSync(ledger).find((name) => name.endsWith(".jsonl")),
  );
  writeFileSync(file, readFileSync(file, "utf8").replace('"first"', '"fir5t"'));

  const advice = expect.stringContaining(`Run: forge-sync runs ${dir} --repair`);
  expect(await cli(...github())).toMatchObject({ code: 0, stderr: advice });
  expect(await cli("runs", dir)).toMatchObject({ code: 1, stderr: advice });
  expect(await cli("runs", dir, "--repair")).toMatchObject({
    code: 0,
    stdout: expect.stringContaining("lines dropped 1"),
  });
  expect((await cli("runs", dir)).stdout).toMatch(/second +SUCCEEDED/);
});

test("a repair says in which span whole runs may have been lost", async () => {
  const { dir, github, cli } = await setUp();
  for (const id of ["first", "second", "third"]) await cli(...github(), "--request-id", id);
  const file = join(dir, ".forge-sync/ledger/ledger.jsonl");
  writeFileSync(
    file,
    readFileSync(file, "utf8").replace(/^.*"second".*$/gm, (line) => "#".repeat(line.length)),
  );
  expect((await cli("runs", dir, "--repair")).stdout).toMatch(
    /^Runs that started between \S+Z and \S+Z may be missing/m,
  );
});

test("a recorded sync loads no git, no TOML and no code that writes to a forge", async () => {
  const { forge, config, configure, github } = await setUp();
  configure({ widgets: "" });
  async function loadedCode(args) {
    const env = { NODE_EXTRA_CA_CERTS: forge.caFile, NODE_DEBUG: "module", HOME: dirname(config) };
    const paths = (await run(args, { env })).stderr.match(/(?<= load ")[^"]+\.cjs/g);
    const code = paths.map((path) => readFileSync(path, "utf8")).join();
    return ["LedgerCorruptError", "TomlError", "update-ref", "turnOffCi", "form-data"].filter((word) =>
      code.includes(word),
    );
  }
  expect(await loadedCode(github())).toEqual(["LedgerCorruptError"]);
  expect(await loadedCode(["sync", "--config", config])).toEqual([
    "LedgerCorruptError",
    "TomlError",
    "update-ref",
  ]);
  const restore = [
    "restore",
    dirname(config) + "/widgets",
    "--to",
    `${forge.origin}/acme/widgets`,
    "--check",
  ];
  expect(await loadedCode(restore)).toEqual(expect.arrayContaining(["turnOffCi", "form-data"]));
});
