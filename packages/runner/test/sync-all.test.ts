import { existsSync, mkdirSync, readFileSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { lockMirror, readManifest } from "@x/mirror";
import { bareRemote, git, isEmpty, setEnv, subjects } from "@x/test-kit";
import { expect, test } from "vitest";
import { listRuns, syncAll } from "../src/index.js";
import { load, optionsFor, outcomes, setUpMany } from "./setup.js";

test("one mirror that fails, is locked or may not be pushed stops no other", async () => {
  const small = { issues: 1 };
  const { root, run } = await setUpMany({ "acme/a": small, "acme/b": small, "acme/c": small });
  await run({ "acme/b": "" });
  const store = await lockMirror(join(root, "acme-b"));
  const [refused, allowed] = [bareRemote(), bareRemote()];
  const results = await run({
    "acme/absent": "publish = true",
    "acme/b": "",
    "acme/c": `publish.remote = "${refused}"`,
    "acme/a": `publish = { remote = "${allowed}", allow_private = true }`,
  }).finally(() => store.close());

  expect(results).toMatchObject([
    { outcome: "failed", publish: null, failure: { code: "ERR_NO_ACCESS" } },
    { outcome: "locked" },
    { outcome: "refused", sync: "complete", pushed: false, failure: { code: "ERR_NOT_PUBLIC" } },
    { outcome: "complete", items_changed: 1, pushed: true, commit: git(allowed, "rev-parse", "main") },
  ]);
  expect(isEmpty(refused)).toBe(true);
  expect((await listRuns(join(root, "acme-a"))).map(({ kind }) => kind)).toEqual(["publish", "sync"]);
});

test("commits that could not be pushed go out even while the forge is failing", async () => {
  const { projects, root, run } = await setUpMany({ "acme/a": { issues: 1 } });
  const remote = join(root, "remote.git");
  const mirrors = { "acme/a": `publish = { remote = "${remote}", allow_private = true }` };
  expect(await run(mirrors)).toMatchObject([{ sync: "complete", publish: "partial" }]);
  bareRemote(remote);
  projects[0].revokeAccess();
  expect(await run(mirrors)).toMatchObject([{ outcome: "failed", failure: { code: "ERR_NO_ACCESS" } }]);
  expect(subjects(remote)).toEqual(["1 issue added"]);
});

test("mirrors that share a token share its concurrency, under whatever name, and others never get it", async () => {
  const { forge, run } = await setUpMany({ "acme/a": { issues: 6 }, "acme/b": { issues: 6 }, "acme/c": {} });
  forge.latencyMs = 10;
  for (const name of ["ONE", "TWO"]) setEnv(name, forge.token);
  await run({ "acme/a": 'token_env = "ONE"\nconcurrency = 2', "acme/b": 'token_env = "TWO"' });
  expect(forge.log.peakConcurrency).toBe(2);
  await run({ "acme/a": 'token_env = "ONE"', "acme/c": "" });
  expect(new Set(forge.log.matching("/acme/c").map(({ headers }) => headers.authorization))).toEqual(
    new Set([undefined]),
  );
});

test("they share its quota too, and leave two requests between them", async () => {
  const seed = { issues: 10 };
  const { forge, run } = await setUpMany(
    { "acme/a": seed, "acme/b": seed },
    { quota: { anonymous: 20, token: 20 } },
  );
  const results = await run({ "acme/a": "", "acme/b": "" });
  expect(outcomes(results)).toEqual(["acme/a partial", "acme/b partial"]);
  expect(forge.log.charged).toBe(18);
});

test("every mirror gets its update before any gets backfill, which leaves quota for the next round", async () => {
  const names = Array.from({ length: 5 }, (_, at) => `acme/small${at}`);
  const seeds = {
    "acme/huge": { closed: 80 },
    ...Object.fromEntries(names.map((name) => [name, { issues: 2 }])),
  };
  const { forge, run } = await setUpMany(seeds, { quota: { anonymous: 120, token: 120 } });
  const mirrors = {
    "acme/huge": "closed = true\nconcurrency = 1\npublish = true",
    ...Object.fromEntries(names.map((name) => [name, ""])),
  };
  const results = await run(mirrors);
  const urls = forge.log.requests.map(({ url }) => url);
  expect(urls.findIndex((url) => url.includes("state=closed"))).toBeGreaterThan(
    urls.findLastIndex((url) => url.includes("small")),
  );
  expect(results[0]).toMatchObject({ outcome: "complete", backfill_pending: true, publish: "complete" });
  expect(results[0].items_changed).toBeGreaterThan(5);
  expect(new Set((await run(mirrors)).map(({ outcome }) => outcome))).toEqual(new Set(["complete"]));
});

test("a first sync does not take the quota from a mirror that needs only its update", async () => {
  const { forge, projects, run } = await setUpMany(
    { "acme/new": { issues: 60 }, "acme/old": { issues: 1 } },
    {},
  );
  await run({ "acme/old": "" });
  for (let count = 0; count < 6; count++) projects[1].openIssue({ title: "New" });
  forge.setRemaining(16);
  expect(outcomes(await run({ "acme/new": "", "acme/old": "" }))).toEqual([
    "acme/new partial",
    "acme/old complete",
  ]);
});

test("with wait, it sleeps until the quota is back and finishes", async () => {
  const { forge, events, run } = await setUpMany(
    { "acme/a": { issues: 25 } },
    { quota: { anonymous: 20, token: 20 } },
  );
  expect(await run({ "acme/*": "wait = true" }, { clock: forge.clock })).toMatchObject([
    { outcome: "complete", items_changed: 25 },
  ]);
  expect(events).toContainEqual(expect.objectContaining({ event: "sleep", reason: "quota" }));
});

test("a login that gh cannot give fails its mirrors alone", async () => {
  const { root, run } = await setUpMany({ "acme/a": {}, "acme/b": {} });
  setEnv("PATH", root);
  expect(outcomes(await run({ "acme/a": "gh = true", "acme/b": "" }))).toEqual([
    "acme/a failed",
    "acme/b complete",
  ]);
});

test("stopping leaves every mirror partial or untouched, and unlocked", async () => {
  const names = ["a", "b", "c", "d", "e"].map((name) => `acme/${name}`);
  const { forge, root, run } = await setUpMany(
    Object.fromEntries(names.map((name) => [name, { issues: 2 }])),
  );
  const mirrors = Object.fromEntries(names.map((name) => [name, "concurrency = 1"]));
  const stop = new AbortController();
  forge.beforeRequest = () => stop.abort();
  expect(outcomes(await run(mirrors, { signal: stop.signal }))).toEqual(
    names.map((name) => `${name} partial`),
  );
  expect(existsSync(join(root, "acme-e"))).toBe(false);
  expect(outcomes(await run(mirrors))).toEqual(names.map((name) => `${name} complete`));
});

test("an item that keeps failing does not hold back the closed ones", async () => {
  const { forge, projects, root, run } = await setUpMany({ "acme/a": { issues: 2, closed: 3 } });
  const [bad] = projects[0].openItems();
  forge.inject({ match: `/issues/${bad.number}/`, status: 400, times: Infinity });
  expect(await run({ "acme/a": "closed = true" })).toMatchObject([{ failure: { code: "ERR_ITEMS_FAILED" } }]);
  const lacking = projects[0].items().filter(({ dir }) => !existsSync(join(root, "acme-a", dir)));
  expect(lacking).toEqual([bad]);
});

test("a warning of the sync is passed on once", async () => {
  const { forge, events, run } = await setUpMany({ "acme/a": { reviews: 1 } });
  forge.denied.add("checks");
  setEnv("TOKEN", forge.token);
  expect(outcomes(await run({ "acme/a": 'token_env = "TOKEN"' }))).toEqual(["acme/a complete"]);
  const messages = events.flatMap(({ event, failure }) => (event === "warning" ? failure.message : []));
  expect(messages).toEqual([expect.stringMatching(/check.* is unavailable/)]);
});

test("mirrors with one token command run it once, and again when its token is refused", async () => {
  const { forge, root, run } = await setUpMany({ "acme/a": { issues: 3 }, "acme/b": { issues: 3 } });
  const [first, second] = [forge.addToken(), forge.addToken()];
  const script = `test -e "$0" && echo ${second} || echo ${first}; echo run >> "$0"`;
  const line = `token_command = '''sh -c '${script}' "${root}/my runs"'''`;
  forge.beforeRequest = () => void (forge.log.total > 4 && forge.revokeToken(first));
  expect(outcomes(await run({ "acme/a": line, "acme/b": line }))).toEqual([
    "acme/a complete",
    "acme/b complete",
  ]);
  expect(readFileSync(join(root, "my runs"), "utf8")).toBe("run\nrun\n");
});

test("~/ works where the home directory is a symbolic link", async () => {
  const { forge, root } = await setUpMany({ "acme/a": { issues: 1 }, "acme/b": { issues: 1 } });
  mkdirSync(join(root, "real"));
  symlinkSync("real", join(root, "home"));
  setEnv("HOME", join(root, "home"));
  const remote = bareRemote(join(root, "real/remote.git"));
  const config = load(`[[mirror]]\ngithub = "acme/*"\ndir = "~/all"\napi_url = "${forge.apiUrl}"
    [[mirror]]\ngithub = "acme/b"\ndir = "~/b"\napi_url = "${forge.apiUrl}"
    publish = { remote = "~/remote.git", allow_private = true }`);
  expect(outcomes(await syncAll(config, optionsFor(forge)))).toEqual(["acme/a complete", "acme/b complete"]);
  expect(readManifest(join(root, "real/all/a")).identity).toBe("acme/a");
  expect(subjects(remote)).toEqual(["1 issue added"]);
});
