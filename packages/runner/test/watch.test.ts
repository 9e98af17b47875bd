import { join } from "node:path";
import { bareRemote, git, isEmpty, scratch, setEnv, subjects } from "@x/test-kit";
import { expect, test, vi } from "vitest";
import { publishMirror } from "../src/index.js";
import { configure, load, setUp, startForge, startWatch, forges } from "./setup.js";

const HOUR = 'interval = "1h"';
const MINUTE_MS = 60_000;

test("backs off from a failing mirror, keeps the others' pace, and returns to it once it works", async () => {
  const forge = await startForge();
  forge.addProject("acme/good");
  const bad = forge.addProject("acme/bad");
  bad.revokeAccess();
  const rounds = [];
  let round = 1;
  const config = configure(forge, scratch(), { "acme/good": "", "acme/bad": "" }, 'interval = "10m"');
  const stopAt = (event) => {
    if (event.event === "mirror" && event.project === "acme/bad") rounds.push(`${round} ${event.outcome}`);
    if (event.event === "round" && ++round === 10) bad.restoreAccess();
    return round > 15;
  };
  await startWatch(forge, config, { clock: forge.clock, stopAt }).done;
  expect(rounds).toEqual(["1 failed", "2 failed", "4 failed", "8 failed", "14 complete", "15 complete"]);
});

test.each(["1m", "1d"])(
  "sleeps through exhausted quota, with an interval of %s, and is never refused",
  async (interval) => {
    const forge = await startForge("github", { quota: { anonymous: 20, token: 20 } });
    forge.addProject("acme/a").seed({ issues: 20 });
    const config = configure(forge, scratch(), { "acme/a": "" }, `interval = "${interval}"`);
    const stopAt = ({ event, outcome }) => event === "round" && outcome === "complete";
    const { done, named } = startWatch(forge, config, { clock: forge.clock, stopAt });
    await done;
    const [first, second] = named("round");
    expect(named("round")).toHaveLength(2);
    expect(Math.round((second.at - first.at) / MINUTE_MS)).toBe(60);
    expect(named("sleep")).toMatchObject([{ reason: "quota" }]);
    expect(forge.log.requests.filter(({ status }) => status >= 400)).toEqual([]);
  },
);

test("a long backfill gives way to the next round, and still finishes", async () => {
  const forge = await startForge();
  forge.addProject("acme/small");
  forge.addProject("acme/huge").seed({ closed: 12 });
  const config = configure(forge, scratch(), { "acme/small": "", "acme/huge": "closed = true" }, HOUR);
  const stall = forge.inject({ match: "state=closed", network: "hang" });
  const { until, named } = startWatch(forge, config, { sliceMs: 500 });
  await until("sleep");
  expect(stall.hits).toBe(1);
  const huge = named("mirror").filter(({ project }) => project === "acme/huge");
  expect(huge).toContainEqual(expect.objectContaining({ outcome: "complete", backfill_pending: true }));
  expect(huge.at(-1)).toMatchObject({ outcome: "complete", backfill_pending: false });
  expect(named("mirror")).toHaveLength(2 * huge.length);
});

test("finds a wildcard's new repositories", async () => {
  const forge = await startForge();
  forge.addProject("acme/a");
  const stopAt = ({ event, round }) => {
    if (event === "round" && round === 1) forge.addProject("acme/b");
    return round === 2;
  };
  const { done, named } = startWatch(forge, configure(forge, scratch(), { "acme/*": "" }), {
    clock: forge.clock,
    stopAt,
  });
  await done;
  expect(named("round").map(({ mirrors }) => mirrors)).toEqual([1, 2]);
});

test("its daemon pushes once the remote is back, without waiting for a round", async () => {
  const { forge, root } = await setUp();
  const remote = join(root, "remote.git");
  const publish = `publish = { remote = "${remote}", allow_private = true }`;
  const { until, named, stop } = startWatch(forge, configure(forge, root, { "acme/widgets": publish }, HOUR));
  await until("push-failed", 2);
  bareRemote(remote);
  await until("push");
  await stop();
  expect(named("push")).toMatchObject([{ commit: git(remote, "rev-parse", "main"), remote, branch: "main" }]);
  expect(named("round")).toHaveLength(1);
  expect(named("stop")).toMatchObject([{ unpushed_commits: 0 }]);
});

test("stopping says how many commits are left, and the next start sends them", async () => {
  const { forge, root } = await setUp();
  const remote = join(root, "remote.git");
  const config = configure(
    forge,
    root,
    { "acme/widgets": `publish = { remote = "${remote}", allow_private = true }` },
    HOUR,
  );
  const stopAt = ({ event }) => event === "round";
  const first = startWatch(forge, config, { stopAt, drainMs: 100 });
  await first.done;
  expect(first.named("stop")).toMatchObject([{ unpushed_commits: 1 }]);
  bareRemote(remote);
  await startWatch(forge, config, { stopAt }).done;
  expect(subjects(remote)).toHaveLength(1);
});

test("pushes nothing that is not known to be public, and goes on syncing at full pace", async () => {
  const { forge, root } = await setUp();
  const remote = bareRemote();
  const config = configure(forge, root, { "acme/widgets": `publish.remote = "${remote}"` });
  const { done, named } = startWatch(forge, config, {
    clock: forge.clock,
    stopAt: ({ round }) => round === 3,
  });
  await done;
  expect(named("mirror")).toMatchObject(
    Array(3).fill({ sync: "complete", failure: { code: "ERR_NOT_PUBLIC" } }),
  );
  expect(named("backoff")).toEqual([]);
  expect(isEmpty(remote)).toBe(true);
});

test("its daemon sends no commit that another run made and did not clear for that remote", async () => {
  const { forge, project, root, sync } = await setUp();
  const [remote, other] = [bareRemote(), bareRemote()];
  const publish = `publish = { remote = "${remote}", allow_private = true }`;
  const { until, stop } = startWatch(forge, configure(forge, root, { "acme/widgets": publish }, HOUR));
  await Promise.all([until("push"), until("sleep")]);
  const dir = join(root, "acme-widgets");
  project.openIssue({ title: "Confidential" });
  await sync({ into: dir, token: forge.token });
  await publishMirror(dir, { forges, remote: other, allowPrivate: true });
  await stop();
  expect([remote, other].map((repo) => subjects(repo).length)).toEqual([1, 2]);
});

test.each(["github", "gitlab"])(
  "finishes a first sync on %s whose listing alone outlasts a slice",
  async (provider) => {
    const forge = await startForge(provider);
    forge.addProject("acme/a").seed({ issues: 110 });
    setEnv("TOKEN", forge.token);
    const config =
      load(`${HOUR}\n[[mirror]]\n${provider} = "acme/a"\ndir = "${scratch()}/a"\ntoken_env = "TOKEN"
    api_url = "${forge.apiUrl}"\nconcurrency = 50\n${provider === "gitlab" ? 'host = "localhost"' : "pacing = false"}`);
    forge.inject({ match: /\/issues\?/, delayMs: 150, times: Infinity });
    const { until, named } = startWatch(forge, config, { sliceMs: 100 });
    await until("sleep");
    expect(named("mirror")[0]).toMatchObject({ outcome: "partial" });
    expect(named("mirror").at(-1)).toMatchObject({ outcome: "complete", backfill_pending: false });
    expect(named("mirror").reduce((sum, { items_changed: count }) => sum + count, 0)).toBe(110);
  },
);

test("a warning that every round repeats is given once", async () => {
  const forge = await startForge();
  forge.addProject("acme/a").revokeAccess();
  const rounds = vi.spyOn(forge.clock, "sleep");
  const { named, stop } = startWatch(forge, configure(forge, scratch(), { "acme/*": "" }), {
    clock: forge.clock,
  });
  await vi.waitUntil(() => rounds.mock.calls.length > 3, { timeout: 50_000 });
  await stop();
  expect(named("warning")).toMatchObject([{ failure: { message: "It matches no project." } }]);
});
