import { chmodSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { bareRemote, filesIn, git, historyOf, isEmpty, subjects } from "@x/test-kit";
import { expect, test } from "vitest";
import { passOffAsPublic, publishMirror, setUp } from "./setup.js";

/** Publishes a mirror twice, and clones the remote. */
async function restored({ provider = "gitlab", cloneArgs = [], branch } = {}) {
  const context = await setUp({ provider });
  const { project, root, dir, sync } = context;
  const options = { remote: bareRemote(), allowPrivate: true, branch };
  for (const title of ["One", "Two"]) {
    project.openIssue({ title });
    await sync();
    await publishMirror(dir, options);
  }
  const clone = join(root, "clone");
  git(root, "clone", ...cloneArgs, `file://${options.remote}`, clone);
  chmodSync(clone, 0o700);
  return { ...context, options, clone };
}

test.each([
  ["a clone", {}],
  ["a shallow clone", { cloneArgs: ["--depth=1"] }],
  ["a clone of another branch", { branch: "issues", cloneArgs: ["--branch=issues"] }],
])("%s is synced and published on top of the same history", async (_name, how) => {
  const { project, sync, options, clone } = await restored(how);
  expect((await publishMirror(clone, options)).commit).toBeNull();
  project.comment(project.openItems("issue")[0], "More");
  expect((await sync({ into: clone })).itemsChanged).toBe(1);
  await publishMirror(clone, options);
  expect(subjects(options.remote, how.branch ?? "main")).toEqual([
    "1 issue updated",
    "1 issue added",
    "4 issues added, 2 merge requests added",
  ]);
});

test("the clone's git is kept from picking up private files", async () => {
  const { project, sync, options, clone } = await restored();
  const issue = project.openIssue({ title: "Three" });
  await sync({ into: clone });
  writeFileSync(join(clone, "notes.txt"), "mine");
  await publishMirror(clone, options);
  git(clone, "add", "-A");
  expect(git(clone, "ls-files").split("\n")).toEqual(filesIn(options.remote));
  expect(filesIn(options.remote)).toContain(`${issue.dir}/issue.json`);
});

test.each([
  ["made", ["commit", "-m", "Everything"]],
  ["amended", ["commit", "--amend", "--no-edit"]],
])("a commit %s in the clone is not taken over, since it may hold the to-dos", async (_name, commit) => {
  const { sync, options, clone } = await restored();
  await sync({ into: clone });
  git(clone, "add", "todos.json");
  git(clone, ...commit);
  await expect(publishMirror(clone, options)).rejects.toMatchObject({
    hint: expect.stringContaining("reset '@{upstream}'"),
  });
  git(clone, "reset", "@{upstream}");
  await publishMirror(clone, options);
  expect(git(options.remote, "log", "--name-only", "main")).not.toContain("todos.json");
});

test("the clone's credentials are not copied", async () => {
  const { options, clone } = await restored();
  git(clone, "remote", "set-url", "origin", "https://user:s3cret@127.0.0.1:1/r.git");
  await publishMirror(clone, options);
  expect(readFileSync(join(historyOf(clone), "config"), "utf8")).not.toContain("s3cret");
});

test("a clone of a private history stays private, whatever its manifest says", async () => {
  const { clone } = await restored({ provider: "github" });
  passOffAsPublic(clone);
  const remote = bareRemote();
  await expect(publishMirror(clone, { remote })).rejects.toMatchObject({ code: "ERR_NOT_PUBLIC" });
  expect(isEmpty(remote)).toBe(true);
});

test("a clone of a public history stays public", async () => {
  const { root, dir, sync } = await setUp();
  const remote = bareRemote();
  await sync();
  passOffAsPublic(dir);
  const { head } = await publishMirror(dir, { remote });
  git(root, "clone", remote, "clone");
  chmodSync(join(root, "clone"), 0o700);
  expect(await publishMirror(join(root, "clone"), { remote })).toMatchObject({ head, pushed: true });
});

test.each([false, true])(
  "the user's own repository in a mirror is no history of ours (commits: %s)",
  async (commits) => {
    const { dir, sync } = await setUp({ provider: "gitlab" });
    await sync();
    git(dir, "init");
    if (commits)
      for (const args of [
        ["add", "todos.json"],
        ["commit", "-m", "Mine"],
      ])
        git(dir, ...args);
    await publishMirror(dir);
    expect(subjects(historyOf(dir))).toHaveLength(1);
    expect(filesIn(historyOf(dir))).not.toContain("todos.json");
  },
);
