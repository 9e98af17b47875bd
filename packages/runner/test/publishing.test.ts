// What `syncAll` and `watch` commit and push while a mirror is not simply complete.
import { join } from "node:path";
import { readAttachments } from "@x/mirror";
import { bareRemote, filesIn, git, historyOf, isEmpty, scratch, setEnv } from "@x/test-kit";
import { expect, test } from "vitest";
import { syncAll } from "../src/index.js";
import { configure, load, optionsFor, setUpMany, startForge, startWatch } from "./setup.js";

const publishTo = (remote) => `publish = { remote = "${remote}", allow_private = true }`;

function breakItem(forge, project) {
  const [item] = project.openItems();
  forge.inject({ match: `/issues/${item.number}/`, status: 400, times: Infinity });
  return item;
}

test("sync publishes all the rest while an item is owed", async () => {
  const { forge, projects, run } = await setUpMany({ "acme/a": { issues: 3 } });
  const owed = breakItem(forge, projects[0]);
  const remote = bareRemote();
  expect(await run({ "acme/a": publishTo(remote) })).toMatchObject([
    { outcome: "failed", publish: "complete", pushed: true, failure: { code: "ERR_ITEMS_FAILED" } },
  ]);
  const lacking = projects[0].items().filter(({ dir }) => !filesIn(remote).includes(`${dir}/comments.json`));
  expect(lacking).toEqual([owed]);
});

test("an item that is owed does not hide a refused push", async () => {
  const { forge, projects, events, run } = await setUpMany({ "acme/a": { issues: 2 } });
  breakItem(forge, projects[0]);
  expect(await run({ "acme/a": `publish.remote = "${bareRemote()}"` })).toMatchObject([
    { sync: "failed", publish: "refused" },
  ]);
  expect(events.flatMap(({ failure }) => failure?.code ?? [])).toEqual([
    "ERR_NOT_PUBLIC",
    "ERR_ITEMS_FAILED",
  ]);
});

test("watch commits in every round while an item is owed, and reconciles only once", async () => {
  const { forge, projects, root } = await setUpMany({ "acme/a": { issues: 2 } });
  breakItem(forge, projects[0]);
  const stopAt = ({ event, round }) => {
    if (event === "round") projects[0].openIssue({ title: "New" });
    if (round === 1) forge.log.clear();
    return round === 4;
  };
  const config = configure(forge, root, { "acme/a": "publish = true\nreconcile = true" });
  const { done, named } = startWatch(forge, config, { clock: forge.clock, stopAt });
  await done;
  expect([named("commit").length, named("backoff").length]).toEqual([4, 0]);
  expect(forge.log.matching("state=open")).toEqual([]);
});

test("sync pushes what changed before it goes on with a backfill", async () => {
  const { forge, projects, run } = await setUpMany({ "acme/a": { issues: 1, closed: 2 } });
  const remote = bareRemote();
  await run({ "acme/a": publishTo(remote) });
  const recent = projects[0].openIssue({ title: "New" });
  let pushedEarly;
  forge.beforeRequest = ({ url }) => void (url.includes("state=closed") && (pushedEarly ??= filesIn(remote)));
  const [result] = await run({ "acme/a": `closed = true\n${publishTo(remote)}` });
  expect(pushedEarly).toContain(`${recent.dir}/issue.json`);
  expect(result).toMatchObject({
    outcome: "complete",
    items_changed: 3,
    commit: git(remote, "rev-parse", "main"),
  });
  expect(new Set(filesIn(remote).flatMap((path) => /^\w+\/\d+/.exec(path) ?? [])).size).toBe(4);
});

test("sync pauses a long backfill to fetch and commit what has changed meanwhile", async () => {
  const { forge, projects, root, run } = await setUpMany({
    "acme/a": { issues: 1, closed: 2 },
    "acme/b": {},
  });
  let recent, committed;
  forge.inject({ match: "state=closed", network: "hang" });
  forge.beforeRequest = ({ url }) => {
    if (!url.includes("state=closed")) return;
    if (recent) committed = filesIn(historyOf(join(root, "acme/a")));
    recent ??= projects[0].openIssue({ title: "New" });
  };
  const results = await run({ "acme/*": "exclude = 'b'\nclosed = true\npublish = true" }, { sliceMs: 500 });
  expect(committed).toContain(`${recent.dir}/issue.json`);
  expect(results).toMatchObject([{ outcome: "complete", backfill_pending: false, items_changed: 4 }]);
});

test("a backfill that stops at the quota's reserve is pushed as far as it got", async () => {
  const { forge, run } = await setUpMany({ "acme/a": { issues: 1, closed: 40 } }, { quota: { token: 100 } });
  setEnv("TOKEN", forge.token);
  const remote = bareRemote();
  const lines = `token_env = "TOKEN"\nconcurrency = 1\n${publishTo(remote)}`;
  await run({ "acme/a": lines });
  forge.setRemaining(40, forge.token);
  const [result] = await run({ "acme/a": `closed = true\n${lines}` });
  expect(result).toMatchObject({ outcome: "complete", backfill_pending: true, pushed: true });
  expect(result.commit).toBe(git(remote, "rev-parse", "main"));
});

test("once a project has turned private, sync commits, pushes nothing and says why", async () => {
  const { forge, projects, run } = await setUpMany({ "acme/a": { issues: 1 } });
  setEnv("TOKEN", forge.token);
  const remote = bareRemote();
  const mirrors = { "acme/a": `token_env = "TOKEN"\n${publishTo(remote)}` };
  const [{ commit }] = await run(mirrors);
  projects[0].options.private = true;
  projects[0].openIssue({ title: "Confidential" });
  expect(await run(mirrors)).toMatchObject([
    {
      outcome: "refused",
      commit: expect.any(String),
      pushed: false,
      failure: { hint: expect.stringContaining("--now-private") },
    },
  ]);
  projects[0].revokeAccess();
  expect(await run(mirrors)).toMatchObject([{ sync: "failed", publish: "refused" }]);
  expect(git(remote, "rev-parse", "main")).toBe(commit);
});

test("once a project has turned private, watch says so in each round and stops retrying its push", async () => {
  const { forge, projects, root } = await setUpMany({ "acme/a": { issues: 1 } });
  setEnv("TOKEN", forge.token);
  const remote = join(root, "remote.git");
  const stopAt = ({ round }) => {
    if (round === 1) {
      projects[0].options.private = true;
      projects[0].openIssue({ title: "Confidential" });
    }
    if (round === 3) bareRemote(remote);
    return round === 3;
  };
  const config = configure(forge, root, { "acme/a": `token_env = "TOKEN"\n${publishTo(remote)}` });
  const { done, named } = startWatch(forge, config, { clock: forge.clock, stopAt });
  await done;
  expect(named("mirror").map(({ outcome }) => outcome)).toEqual(["complete", "refused", "refused"]);
  expect([named("commit").length, isEmpty(remote)]).toEqual([2, true]);
});

test("attachments are saved with the mirror's key, and committed only with that of publish", async () => {
  const forge = await startForge("gitlab");
  const project = forge.addProject("acme/a");
  project.openIssue({ title: "Crash", body: `[log](${project.upload("crash.log", "Segfault")})` });
  const dir = join(scratch(), "a");
  setEnv("TOKEN", forge.token);
  const entry = `[[mirror]]\ngitlab = "acme/a"\nhost = "localhost"\ndir = "${dir}"\napi_url = "${forge.apiUrl}"
    token_env = "TOKEN"\nattachments = true\n`;
  async function committed(publish) {
    await syncAll(load(entry + publish), optionsFor(forge));
    return filesIn(historyOf(dir)).filter((path) => path.startsWith("attachments/"));
  }
  expect(await committed("publish = true")).toEqual([]);
  expect(readAttachments(dir).size).toBe(1);
  expect(await committed("publish.attachments = true")).toHaveLength(2);
});
