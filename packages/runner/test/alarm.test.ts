import { existsSync, readFileSync, renameSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { githubProvider } from "@x/forge-github";
import { checkMirror } from "@x/format";
import { bareRemote, setEnv } from "@x/test-kit";
import { expect, test, vi } from "vitest";
import { checkHealth, loadConfigOrAlarm, syncAll } from "../src/index.js";
import { configure, optionsFor, setUpMany, startWatch } from "./setup.js";

const DAY_MS = 86_400_000;
const check = (dir) => checkMirror(dir, [githubProvider.normaliser.layout]);
const pushTo = (remote) => `publish = { remote = "${remote}", allow_private = true }`;

/** Two projects, and hooks that append their reports to files. */
async function setUp() {
  const { forge, projects, root } = await setUpMany({ "acme/a": { issues: 1 }, "acme/b": { issues: 1 } });
  const hook = (key, file = key) => `${key} = "tee -a '${join(root, file)}'"\n`;
  const reports = (file) =>
    existsSync(join(root, file))
      ? readFileSync(join(root, file), "utf8")
          .trim()
          .split("\n")
          .map((line) => JSON.parse(line))
      : [];
  const both = hook("on_failure") + hook("on_success");
  const config = (mirrors, top = both) => configure(forge, root, mirrors, top);
  return { forge, projects, root, hook, both, reports, config, options: optionsFor(forge) };
}

test("a shared on_success runs once when all are well, and on_failure names those that are not", async () => {
  const { projects, hook, reports, config, options } = await setUp();
  const mirrors = { "acme/a": "", "acme/b": "" };
  await syncAll(config(mirrors), options);
  expect(reports("on_success")).toMatchObject([{ outcome: "complete", mirrors: [{}, {}] }]);
  projects[1].revokeAccess();
  await syncAll(config(mirrors), options);
  expect(reports("on_success")).toHaveLength(1);
  const failed = { project: "acme/b", failure: { code: "ERR_NO_ACCESS" } };
  expect(reports("on_failure")).toMatchObject([{ hook: "on_failure", outcome: "failed", mirrors: [failed] }]);
  await syncAll(
    config({ "acme/a": hook("on_success", "a"), "acme/b": hook("on_failure", "b; $HOME") }),
    options,
  );
  expect(["a", "b; $HOME", "on_failure"].map((file) => reports(file).length)).toEqual([1, 1, 1]);
});

test("a push that does not arrive, and a variable that is not set, are failures too", async () => {
  const { root, reports, config, options } = await setUp();
  await syncAll(config({ "acme/a": pushTo(join(root, "absent.git")) }), options);
  await expect(syncAll(config({ "acme/a": 'token_env = "UNSET"' }), options)).rejects.toThrow("UNSET");
  expect(reports("on_failure").map(({ text }) => text)).toEqual([
    expect.stringContaining("absent.git"),
    expect.stringContaining("UNSET"),
  ]);
  expect(reports("on_success")).toEqual([]);
});

test("a hook that hangs, fails or is missing changes no outcome, and its arguments are not shown", async () => {
  const { forge, config, options } = await setUp();
  setEnv("TOKEN", forge.addToken());
  for (const [command, problem, hookTimeoutMs] of [
    ["sh -c 'sleep 600 & sleep 600'", "was killed", 50],
    ["ls /no/such/secret-address", "exited with"],
    ["sh -xc 'false ftp://localhost/secret $TOKEN'", "false … …"],
    ["no-such-program", "was not found"],
  ]) {
    const results = await syncAll(config({ "acme/a": `token_env = "TOKEN"\non_success = "${command}"` }), {
      ...options,
      hookTimeoutMs,
    });
    expect(results).toMatchObject([{ outcome: "complete" }]);
    const { message } = options.events.findLast(({ event }) => event === "hook").failure;
    expect([message.includes(problem), message.includes("secret")]).toEqual([true, false]);
  }
});

test("a hook with an open quote is a mistake before the day that it is needed", async () => {
  const { config, options } = await setUp();
  await expect(syncAll(config({ "acme/a": "" }, `on_failure = "mail 'me"`), options)).rejects.toThrow(
    /toml, key "on_failure".*quote/,
  );
});

test("a mistake that keeps the file from loading runs the on_failure at its top", async () => {
  const { root, both, reports, options } = await setUp();
  const path = join(root, "config.toml");
  const mistakes = ["intervall = 1", "[[mirror]]\npublish = { remote = ", '[[mirror]]\ngithub = "a/b"'];
  for (const mistake of mistakes) {
    writeFileSync(path, both + mistake);
    const { message } = await loadConfigOrAlarm(path, options).then(expect.unreachable, (error) => error);
    expect(reports("on_failure").at(-1).text).toBe(`forge-sync: ${message}`);
  }
  await expect(loadConfigOrAlarm(join(root, "absent"), options)).rejects.toThrow("no configuration file");
});

test("watch runs on_failure once for each outage, and on_success only outside them", async () => {
  const { forge, projects, reports, config } = await setUp();
  const outcomes = [];
  function stopAt({ event, outcome }) {
    if (event !== "mirror") return false;
    const count = outcomes.push(outcome);
    if (count === 3) projects[0].restoreAccess();
    if (count === 4) projects[0].revokeAccess();
    return count === 6;
  }
  projects[0].revokeAccess();
  await startWatch(forge, config({ "acme/a": "" }), { clock: forge.clock, stopAt }).done;
  expect(outcomes).toEqual(["failed", "failed", "failed", "complete", "failed", "failed"]);
  expect([reports("on_failure").length, reports("on_success").length]).toEqual([2, 1]);
});

test("under watch a push counts only once it has arrived, and then in every idle round", async () => {
  const { forge, root, both, reports, config } = await setUp();
  const remote = join(root, "remote.git");
  const loaded = config({ "acme/a": pushTo(remote) }, `interval = "200ms"\n${both}`);
  const lastPublish = async () => (await checkHealth(loaded, { check }))[0].publish;
  const { until, stop } = startWatch(forge, loaded);
  await until("push-failed", 2);
  expect([reports("on_success"), await lastPublish()]).toMatchObject([[], { succeeded_at: null }]);
  renameSync(bareRemote(), remote);
  await until("push");
  const { succeeded_at: first } = await lastPublish();
  await vi.waitUntil(async () => (await lastPublish()).succeeded_at > first, { timeout: 50_000 });
  await until("hook", 3);
  await stop();
  expect([reports("on_failure").length, reports("on_success").length > 1]).toEqual([1, true]);
});

test("watch notices that a quiet project's remote is lost, and fills a new one", async () => {
  const { forge, both, reports, config } = await setUp();
  const remote = bareRemote();
  const loaded = config({ "acme/a": pushTo(remote) }, `interval = "200ms"\n${both}`);
  const { until, stop } = startWatch(forge, loaded);
  await until("hook");
  rmSync(remote, { recursive: true });
  await until("push-failed");
  expect(await checkHealth(loaded, { check })).toMatchObject([{ outcome: "failed" }]);
  renameSync(bareRemote(), remote);
  await until("push", 2);
  await stop();
  expect(reports("on_failure")).toHaveLength(1);
});

test("health has a row for each mirror, and fails what is too old, missing or unreadable", async () => {
  const { root, config, options } = await setUp();
  const remote = bareRemote();
  const mirrors = { "acme/*": "", "acme/a": pushTo(remote) };
  async function rows(entries, more) {
    const all = await checkHealth(config(entries, ""), { check, maxAgeMs: DAY_MS, ...more });
    return all.map(({ project, state, too_old, outcome }) => [project, state, ...too_old, outcome].join(" "));
  }
  expect(await rows(mirrors)).toEqual(["acme/* missing sync failed", "acme/a missing sync publish failed"]);
  await syncAll(config(mirrors, ""), options);
  expect(await rows(mirrors)).toEqual(["acme/b complete complete", "acme/a complete complete"]);
  const later = { now: Date.now() + 2 * DAY_MS };
  expect(await rows(mirrors, later)).toEqual([
    "acme/b complete sync failed",
    "acme/a complete sync publish failed",
  ]);
  expect(await rows({ "acme/*": 'exclude = "b"' }, later)).toEqual(["acme/b excluded complete"]);
  // A push to one remote says nothing of another.
  expect(await rows({ "acme/a": pushTo(`${remote}2`) })).toEqual(["acme/a complete publish failed"]);
  writeFileSync(join(root, "acme/b/manifest.json"), "{");
  expect(await rows(mirrors)).toEqual(["acme/b unreadable sync failed", "acme/a complete complete"]);
});

test("a wildcard whose projects all have entries of their own raises no alarm while it is listed", async () => {
  const { config, options } = await setUp();
  const loaded = config({ "acme/*": "", "acme/a": "", "acme/b": "" }, "");
  await syncAll(loaded, options);
  const at = async (now) => (await checkHealth(loaded, { check, maxAgeMs: DAY_MS, now }))[0];
  expect(await at(Date.now())).toMatchObject({ state: "empty", outcome: "complete" });
  expect(await at(Date.now() + 2 * DAY_MS)).toMatchObject({ outcome: "failed" });
});

test("a mirror that a wildcard has left out since it was archived raises no alarm, until it is back", async () => {
  const { projects, config, options } = await setUp();
  const loaded = config({ "acme/*": "archived = false" }, "");
  async function statesAfterSync(archived) {
    projects[1].options.archived = archived;
    await syncAll(loaded, options);
    return (await checkHealth(loaded, { check })).map(({ state }) => state).join(" ");
  }
  expect(await statesAfterSync(false)).toBe("complete complete");
  expect(await statesAfterSync(true)).toBe("complete excluded");
  expect(await statesAfterSync(false)).toBe("complete complete");
});

test("a wildcard's directory that cannot be read hides no other row", async () => {
  const { root, config } = await setUp();
  symlinkSync("acme", join(root, "acme"));
  const rows = await checkHealth(config({ "acme/*": "", "other/a": "" }, ""), { check });
  expect(rows.map(({ state }) => state)).toEqual(["unreadable", "missing"]);
});
