import { chmodSync, rmSync } from "node:fs";
import { join } from "node:path";
import { bareRemote, git, historyOf, subjects } from "@x/test-kit";
import { describe, expect, test } from "vitest";
import { editJson, publishMirror, setUp } from "./setup.js";

const STOPPED = { code: "ERR_NOT_PUBLIC", hint: expect.stringContaining("--allow-private --now-private") };

async function setUpPushed(provider, { isPrivate = false, token = true } = {}) {
  const context = await setUp({ provider, seed: { issues: 1 } });
  const { forge, project, dir, sync } = context;
  const remote = bareRemote();
  const publish = (options, from = dir) => publishMirror(from, { remote, allowPrivate: true, ...options });
  async function change(options) {
    project.openIssue({ title: "New" });
    await sync({ token: forge.token, ...options });
  }
  project.options.private = isPrivate;
  await sync({ token: token ? forge.token : undefined });
  await publish();
  return { ...context, remote, publish, change };
}

describe.each(["github", "gitlab"])("on %s", (provider) => {
  test("a project that turns private is committed, but not pushed until that is confirmed once", async () => {
    const { project, dir, remote, publish, change } = await setUpPushed(provider);
    // Given while the project is public, it confirms nothing.
    await publish({ nowPrivate: true });
    project.options.private = true;
    for (const options of [{}, { branch: "other" }]) {
      await change();
      await expect(publish(options)).rejects.toMatchObject(STOPPED);
    }
    await expect(publish({ nowPrivate: true, allowPrivate: false })).rejects.toMatchObject({
      code: "ERR_BAD_ARGUMENT",
    });
    expect([subjects(historyOf(dir)).length, subjects(remote, "--all").length]).toEqual([3, 1]);
    await publish({ nowPrivate: true, remote: undefined });
    await change();
    await publish();
    expect(subjects(remote)).toHaveLength(4);
  });

  test("a project that was always private is pushed without that", async () => {
    const { remote, publish, change } = await setUpPushed(provider, { isPrivate: true });
    await change();
    await publish();
    expect(subjects(remote)).toHaveLength(2);
  });
});

test("a mirror that was pushed before it had a login is protected too", async () => {
  const { project, publish, change } = await setUpPushed("github", { token: false });
  project.options.private = true;
  await change();
  await expect(publish()).rejects.toMatchObject(STOPPED);
});

test("pushes stay stopped when the project is public again, and stop anew the next time", async () => {
  const { project, publish, change } = await setUpPushed("github");
  for (let round = 0; round < 2; round++) {
    project.options.private = true;
    await change();
    await publish({ remote: undefined });
    project.options.private = false;
    await change();
    await expect(publish()).rejects.toMatchObject(STOPPED);
    await publish({ nowPrivate: true });
  }
});

test.each([".forge-sync/pushed.json", ".forge-sync/history.git"])(
  "losing %s does not start the pushes",
  async (path) => {
    const { project, dir, publish, change } = await setUpPushed("github");
    project.options.private = true;
    await change();
    await expect(publish()).rejects.toMatchObject(STOPPED);
    rmSync(join(dir, path), { recursive: true });
    await expect(publish({ branch: "other" })).rejects.toMatchObject(STOPPED);
  },
);

test("a restored mirror knows how its remote was pushed", async () => {
  const { project, root, remote, publish, change } = await setUpPushed("github");
  async function restoreAndPublish(name) {
    const into = join(root, name);
    git(root, "clone", remote, into);
    chmodSync(into, 0o700);
    await change({ into });
    return publish({}, into);
  }
  project.options.private = true;
  await expect(restoreAndPublish("first")).rejects.toMatchObject(STOPPED);
  await publish({ nowPrivate: true }, join(root, "first"));
  expect((await restoreAndPublish("second")).pushed).toBe(true);
});

test("what a sync stored without checking the visibility afterwards waits for the next check", async () => {
  const { dir, remote, publish, change } = await setUpPushed("github");
  for (const pushed of [1, 2]) {
    await change();
    editJson(join(dir, "manifest.json"), { visibility_unconfirmed: true });
    for (let again = 0; again < 2; again++)
      await expect(publish()).rejects.toMatchObject({ code: "ERR_INCOMPLETE" });
    expect([subjects(remote).length, subjects(historyOf(dir)).length]).toEqual([pushed, pushed + 1]);
  }
  await change();
  await publish();
  expect(subjects(remote)).toHaveLength(4);
});

test("a project that turned private is not pushed when the check itself fails", async () => {
  const { forge, project, remote, publish, sync } = await setUpPushed("github");
  project.options.private = true;
  project.comment(project.items()[0], "Private");
  forge.inject({ match: /\/repos\/acme\/widgets$/, status: 400, times: Infinity });
  await sync({ token: forge.token });
  await expect(publish()).rejects.toMatchObject({ code: "ERR_INCOMPLETE" });
  expect(subjects(remote)).toHaveLength(1);
});
