import { chmodSync, existsSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { git } from "@x/test-kit";
import { expect, test } from "vitest";
import { setUp, until } from "./runner-setup.js";

test("the restore procedure: clone, read, chmod, sync and publish on the same history", async () => {
  const { forge, project, root, dir, remote, github, cli } = await setUp();
  await cli(...github());
  const first = await cli("publish", dir, "--remote", "remote.git", "--allow-private");
  const short = git(remote, "rev-parse", "--short=7", "main");
  expect(first).toMatchObject({
    code: 0,
    stdout: `Committed ${short}: 3 issues added, 1 pull request added\n${remote} has ${short} on main.\n`,
  });
  rmSync(dir, { recursive: true });

  const clone = join(root, "clone");
  git(root, "clone", remote, clone);
  expect((await cli("status", clone, "--deep")).code).toBe(0);
  expect(JSON.stringify(JSON.parse((await cli("list", clone, "--json")).stdout))).toContain("acme/widgets");
  chmodSync(clone, 0o755);
  expect(await cli("publish", clone)).toMatchObject({
    code: 2,
    stderr: expect.stringContaining("chmod 700"),
  });
  chmodSync(clone, 0o700);
  forge.clock.advance(5000);
  project.merge(project.openItems("review")[0]);
  expect((await cli(...github(clone))).stdout).toContain("changed 1,");
  expect((await cli("publish", clone, "--remote", remote, "--allow-private")).code).toBe(0);
  expect(git(remote, "log", "--format=%s", "main")).toBe(
    "1 pull request merged\n3 issues added, 1 pull request added",
  );
});

test("exits with 2 for a private mirror, 3 for an unreachable remote and 1 for a diverged one", async () => {
  const { root, dir, remote, github, cli } = await setUp();
  await cli(...github());
  expect(await cli("publish", dir, "--remote", remote)).toMatchObject({
    code: 2,
    stderr: expect.stringContaining("--allow-private"),
  });
  expect(await cli("publish", dir, "--remote", join(root, "absent.git"), "--allow-private")).toMatchObject({
    code: 3,
    stdout: "No item has changed since the last commit.\n",
    stderr: expect.stringContaining("kept for the next run"),
  });
  const theirs = git(
    remote,
    "commit-tree",
    "-m",
    "Theirs",
    git(remote, "hash-object", "-w", "-t", "tree", "/dev/null"),
  );
  git(remote, "update-ref", "refs/heads/main", theirs);
  expect(await cli("publish", dir, "--remote", remote, "--allow-private")).toMatchObject({
    code: 1,
    stderr: expect.stringContaining("publish to another branch"),
  });
  expect(git(remote, "rev-parse", "main")).toBe(theirs);
});

test("stops pushing a project that turns private, until --now-private has been given once", async () => {
  const { forge, project, dir, remote, github, cli } = await setUp();
  async function syncAndPublish(...flags) {
    project.openIssue({ title: "New" });
    forge.clock.advance(5000);
    await cli(...github(), "--token-env", "TOKEN");
    return cli("publish", dir, "--remote", remote, "--allow-private", ...flags);
  }
  await syncAndPublish();
  project.options.private = true;
  expect(await syncAndPublish()).toMatchObject({
    code: 2,
    stdout: expect.stringContaining("1 issue added"),
    stderr: expect.stringContaining(`forge-sync publish ${dir} --allow-private --now-private`),
  });
  expect(git(remote, "rev-list", "--count", "main")).toBe("1");
  expect((await cli("publish", dir, "--now-private")).code).toBe(2);
  expect((await cli("publish", dir, "--allow-private", "--now-private")).code).toBe(0);
  expect((await syncAndPublish("--attachments")).code).toBe(0);
  expect(git(remote, "rev-list", "--count", "main")).toBe("3");
});

const URL = "http://user:s3cret@127.0.0.1:1/r.git";
test.each([
  ["a relative directory", ["widgets", "--remote", URL]],
  ["a mistyped option", ["/absent", `--remot=${URL}`]],
  ["the remote in the directory's place", [URL]],
  ["the remote as a further argument", ["/absent", URL]],
  ["the remote in the branch's place", ["/absent", "--branch", URL]],
  ["a token in the query", ["widgets", "--remote", "http://127.0.0.1:1/r.git?token=s3cret"]],
  ["a token in the query, in the directory's place", ["http://127.0.0.1:1/r.git?token=s3cret"]],
])("the error for %s does not repeat the password", async (_name, args) => {
  const { cli } = await setUp();
  const { code, stdout, stderr } = await cli("publish", ...args);
  expect(code).toBe(2);
  expect(stdout + stderr).not.toContain("s3cret");
});

test.each([
  ["SIGTERM", { code: 3 }, "FAILED"],
  ["SIGKILL", { signal: "SIGKILL" }, "UNKNOWN"],
])("after %s during a push, the next publish delivers the commit", async (signal, ending, state) => {
  const { root, dir, remote, github, cli, begin } = await setUp();
  await cli(...github());
  const [hook, mark] = [join(remote, "hooks/pre-receive"), join(root, "pushing")];
  writeFileSync(hook, `#!/bin/sh\ntouch ${mark}\nwhile [ -e ${mark} ]; do sleep 0.05; done\nexit 1\n`, {
    mode: 0o755,
  });
  const args = ["publish", dir, "--remote", remote, "--allow-private"];
  const { child, done } = begin(...args);
  await until(() => existsSync(mark));
  child.kill(signal);
  expect(await done).toMatchObject(ending);
  for (const path of [hook, mark]) rmSync(path);

  expect((await cli(...args)).code).toBe(0);
  expect(git(remote, "rev-list", "--count", "main")).toBe("1");
  expect(JSON.parse((await cli("runs", dir, "--json")).stdout).map((run) => run.state)).toEqual([
    "SUCCEEDED",
    state,
    "SUCCEEDED",
  ]);
});
