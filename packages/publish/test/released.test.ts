// fixtures/released.tar.gz holds mirrors that commit 559d774 fetched with a token, and pushed with --allow-private.
import { execFileSync } from "node:child_process";
import { renameSync } from "node:fs";
import { join } from "node:path";
import { ForgeClock } from "@x/test-forge";
import { git, historyOf, subjects } from "@x/test-kit";
import { expect, test } from "vitest";
import { editJson, publishMirror, setUp } from "./setup.js";

async function setUpReleased(name) {
  const [provider] = name.split("-");
  const reviews = ["github-public", "github-private"].includes(name) ? 1 : 0;
  // Seeded dates count back from today. On any other day than the fixtures', the forge would seem to have lost their comments.
  const forgeOptions = { clock: new ForgeClock().freeze("2027-01-04T01:14:16Z") };
  const context = await setUp({ provider, seed: { issues: 1, reviews }, forgeOptions });
  const { forge, project, root, dir, sync } = context;
  project.options.private = name.endsWith("private");
  execFileSync("tar", ["xzf", join(import.meta.dirname, "fixtures/released.tar.gz"), name], { cwd: root });
  renameSync(join(root, name), dir);
  // The test forge has another port each time.
  editJson(join(dir, "manifest.json"), { api_url: forge.apiUrl });
  const remote = join(root, "remote.git");
  git(root, "clone", "--bare", "--no-local", historyOf(dir), remote);
  forge.clock.advance(120_000);
  async function syncAndPublish(options) {
    project.openIssue({ title: "New" });
    await sync({ token: forge.token });
    return publishMirror(dir, { remote, allowPrivate: true, ...options });
  }
  return { ...context, remote, syncAndPublish };
}

test.each(["github-public", "github-private", "github-issues-only", "gitlab-public", "gitlab-private"])(
  "publishing goes on from the released history %s",
  async (name) => {
    const { dir, remote, syncAndPublish } = await setUpReleased(name);
    const first = git(remote, "rev-parse", "main");
    const { head, summary } = await syncAndPublish();
    expect(summary).toContain("1 issue added");
    expect(git(remote, "rev-parse", "main", "main^")).toBe(`${head}\n${first}`);
    git(historyOf(dir), "fsck", "--strict");
  },
);

test.each([
  ["github-public", "has turned private"],
  ["gitlab-public", "has turned private"],
  ["github-issues-only", "may have been public"],
])("the released history %s is not pushed once its project is private", async (name, reason) => {
  const { project, remote, syncAndPublish } = await setUpReleased(name);
  project.options.private = true;
  await expect(syncAndPublish()).rejects.toMatchObject({
    code: "ERR_NOT_PUBLIC",
    message: expect.stringContaining(reason),
  });
  expect(subjects(remote)).toHaveLength(1);
  await syncAndPublish({ nowPrivate: true });
  expect(subjects(remote)).toHaveLength(3);
});
