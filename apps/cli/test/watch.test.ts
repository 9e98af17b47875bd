import { existsSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { git } from "@x/test-kit";
import { expect, test } from "vitest";
import { jsonLines, setUp, until } from "./runner-setup.js";

const publishTo = (remote) => ({ widgets: `publish = { remote = "${remote}", allow_private = true }` });

test("SIGTERM lets the push under way finish, and exits with 0", async () => {
  const { root, remote, config, configure, begin } = await setUp();
  const mark = join(root, "pushing");
  writeFileSync(
    join(remote, "hooks/pre-receive"),
    `#!/bin/sh\ntouch ${mark}\nwhile [ -e ${mark} ]; do sleep 0.05; done\nsleep 0.3\n`,
    { mode: 0o755 },
  );
  configure(publishTo(remote));
  const { child, output, done } = begin("watch", "--config", config, "--log", "json");
  await until(() => existsSync(mark) && output.stdout.includes('"sleep"'));
  child.kill("SIGTERM");
  rmSync(mark);
  expect(await done).toMatchObject({ code: 0, stderr: "" });
  const commit = git(remote, "rev-parse", "main");
  expect(jsonLines(output.stdout)).toMatchObject([
    { event: "start", config, interval_ms: 3_600_000 },
    { event: "commit", commit },
    { event: "mirror", project: "acme/widgets", outcome: "complete", items_changed: 4 },
    { event: "round", round: 1 },
    { event: "sleep", reason: "interval" },
    { event: "push", commit },
    { event: "stop", unpushed_commits: 0 },
  ]);
});

test("SIGTERM during a sync that hangs stops it at once, and leaves no lock", async () => {
  const { forge, config, configure, github, cli, begin } = await setUp();
  configure({ widgets: "" });
  const hang = forge.inject({ match: "timeline", network: "hang" });
  const { child, done } = begin("watch", "--config", config);
  await until(() => hang.hits > 0);
  child.kill("SIGTERM");
  expect(await done).toMatchObject({
    code: 0,
    stdout: expect.stringMatching(/widgets: partial.*\nStopped\./),
  });
  expect((await cli(...github())).code).toBe(0);
});

test("after kill -9 in a round, the next watch goes on and the remote gets every change", async () => {
  const { forge, project, dir, remote, config, configure, cli, begin } = await setUp();
  configure(publishTo(remote), "50ms");
  const first = begin("watch", "--config", config);
  await until(() => first.output.stdout.includes("pushed"));
  const hang = forge.inject({ match: "timeline", network: "hang" });
  const issue = project.openIssue({ title: "Opened meanwhile" });
  await until(() => hang.hits > 0);
  first.child.kill("SIGKILL");
  await first.done;

  const second = begin("watch", "--config", config);
  await until(() => second.output.stdout.includes("pushed"));
  second.child.kill("SIGINT");
  expect((await second.done).code).toBe(0);
  expect(git(remote, "show", `main:${issue.dir}/issue.json`)).toContain("Opened meanwhile");
  expect(
    JSON.parse((await cli("runs", dir, "--json")).stdout).filter(({ state }) => state === "UNKNOWN"),
  ).toHaveLength(1);
});

test.each(["text", "json"])("the %s log of a failing push holds no credential", async (log) => {
  const { forge, config, configure, begin } = await setUp();
  configure(publishTo(`http://user:s3cret-s3cret@${forge.host}/r.git`));
  const { child, output, done } = begin("watch", "--config", config, "--log", log);
  await until(() => (output.stdout + output.stderr).includes("Could not push"));
  child.kill("SIGTERM");
  const { code, stdout, stderr } = await done;
  expect(code).toBe(0);
  expect(stdout + stderr).not.toContain("s3cret");
  expect(stdout).toMatch(/left to push: 1|"unpushed_commits":1/);
});
