import { once } from "node:events";
import {
  cpSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  renameSync,
  rmSync,
  statSync,
  symlinkSync,
  writeFileSync,
} from "node:fs";
import { createServer } from "node:http";
import { join } from "node:path";
import { inspect } from "node:util";
import { githubProvider } from "@x/forge-github";
import { gitlabProvider } from "@x/forge-gitlab";
import { writeRustMirror } from "@x/test-forge";
import { bareRemote, filesIn, git, historyOf, isEmpty } from "@x/test-kit";
import { expect, onTestFinished, test } from "vitest";
import { whyMaybePrivate } from "../src/index.js";
import { editJson, passOffAsPublic, publishMirror, setUp } from "./setup.js";

async function expectRefusal(dir, reason) {
  const remote = bareRemote();
  await expect(publishMirror(dir, { remote })).rejects.toMatchObject({
    code: "ERR_NOT_PUBLIC",
    message: expect.stringContaining(reason),
  });
  expect(isEmpty(remote)).toBe(true);
  expect(whyMaybePrivate(dir, [githubProvider, gitlabProvider])).toContain(reason);
}

test("a mirror that was always anonymous on github.com is pushed without being asked twice", async () => {
  const { project, dir, sync, syncAsPublic } = await setUp();
  const remote = bareRemote();
  await sync();
  passOffAsPublic(dir);
  await publishMirror(dir, { remote });
  expect(whyMaybePrivate(dir, [githubProvider])).toBeUndefined();
  project.openIssue({ title: "New" });
  await syncAsPublic();
  await publishMirror(dir, { remote });
  rmSync(join(historyOf(dir), "forge-sync.json"));
  expect(await publishMirror(dir, { remote })).toMatchObject({
    pushed: true,
    head: git(remote, "rev-parse", "main"),
  });
});

test("an anonymous mirror of another server is committed, but pushed only when allowed, and each time", async () => {
  const { dir, sync } = await setUp();
  await sync();
  await expectRefusal(dir, "that may be open only");
  expect(filesIn(historyOf(dir))).toContain("index.json");
  const remote = bareRemote();
  expect((await publishMirror(dir, { remote, allowPrivate: true })).pushed).toBe(true);
  await expect(publishMirror(dir, { remote })).rejects.toMatchObject({ code: "ERR_NOT_PUBLIC" });
  await expect(publishMirror(dir, { remote, allowPrivate: "false" })).rejects.toMatchObject({
    code: "ERR_NOT_PUBLIC",
  });
});

test("a GitLab mirror is never known to be public", async () => {
  const { dir, sync } = await setUp({ provider: "gitlab" });
  await sync();
  await expectRefusal(dir, "login");
});

test("one sync with a login counts for good, even if the manifest forgets it", async () => {
  const { forge, dir, sync, syncAsPublic } = await setUp();
  await sync({ token: forge.token });
  await syncAsPublic();
  await expectRefusal(dir, "login");
  rmSync(historyOf(dir), { recursive: true });
  editJson(join(dir, "manifest.json"), { authenticated: undefined, api_url: undefined });
  await expectRefusal(dir, "login");
});

test("so does an earlier address", async () => {
  const { dir, sync } = await setUp();
  await sync();
  passOffAsPublic(dir, { former_api_url: "https://127.0.0.1/api/v3" });
  await expectRefusal(dir, "that may be open only");
});

test("a commit from before the mirror looked public keeps the whole history back", async () => {
  const { project, dir, sync, syncAsPublic } = await setUp();
  await sync();
  await publishMirror(dir);
  project.openIssue({ title: "New" });
  await syncAsPublic();
  await expectRefusal(dir, "its history");
  rmSync(join(historyOf(dir), "forge-sync.json"));
  await expectRefusal(dir, "its history");
  editJson(join(dir, "manifest.json"), { state: "partial" });
  await expectRefusal(dir, "its history");
});

test("so does a commit made by hand", async () => {
  const { project, dir, sync, syncAsPublic } = await setUp();
  await sync();
  passOffAsPublic(dir);
  await publishMirror(dir);
  const history = historyOf(dir);
  git(history, "update-ref", "HEAD", git(history, "commit-tree", "-p", "HEAD", "-m", "Notes", "HEAD^{tree}"));
  await expectRefusal(dir, "its history");
  project.openIssue({ title: "New" });
  await syncAsPublic();
  await expectRefusal(dir, "its history");
});

test("a directory that was emptied and given to another project does not carry on the old history", async () => {
  const { forge, dir, sync } = await setUp();
  await sync();
  await publishMirror(dir);
  for (const name of readdirSync(dir))
    if (!name.startsWith(".")) rmSync(join(dir, name), { recursive: true });
  forge.addProject("acme/other").seed({ issues: 1 });
  await sync({ name: "acme/other" });
  const remote = bareRemote();
  for (const state of ["complete", "partial"]) {
    editJson(join(dir, "manifest.json"), { state });
    await expect(publishMirror(dir, { remote, allowPrivate: true })).rejects.toThrow(
      "of another project, acme/widgets",
    );
  }
  expect(isEmpty(remote)).toBe(true);
});

test("commits the format's files and no others", async () => {
  const { project, dir, sync } = await setUp({ provider: "gitlab", seed: { issues: 1 } });
  const [issue] = project.items();
  project.addTodo(issue, {});
  await sync();
  for (const path of ["issues/notes", "issues/01", `${issue.dir}/drafts`, "private"])
    mkdirSync(join(dir, path));
  for (const path of [
    ".env",
    "notes.json",
    "github-delta.json",
    "private/a.json",
    "issues/a.json",
    "issues/notes/issue.json",
    "issues/01/issue.json",
    `${issue.dir}/issue.json~`,
    `${issue.dir}/drafts/issue.json`,
  ]) {
    writeFileSync(join(dir, path), "{}");
  }
  await publishMirror(dir);
  expect(readFileSync(join(dir, "todos.json"), "utf8")).toContain("action_name");
  expect(filesIn(historyOf(dir))).toEqual([
    "changed-items.json",
    "index.json",
    ...["discussions", "issue", "resource-label-events", "resource-state-events", "sync-meta"].map(
      (name) => `${issue.dir}/${name}.json`,
    ),
    "labels.json",
    "manifest.json",
    "milestones.json",
    "open-issues.json",
    "open-merge-requests.json",
    "project.json",
    "releases.json",
  ]);
});

test("leaves out the runners' token that the Rust tool stores", async () => {
  const { project, dir } = await setUp({ provider: "gitlab" });
  await writeRustMirror(project, dir);
  expect(readFileSync(join(dir, "project.json"), "utf8")).toContain(project.runnersToken);
  expect((await publishMirror(dir)).itemsChanged).toBe(5);
  const committed = git(historyOf(dir), "show", "HEAD:project.json");
  expect(committed).not.toContain(project.runnersToken);
  expect(JSON.parse(committed).id).toBe(project.id);
});

test.each([
  ["a bundle's file", (item) => `${item.dir}/issue.json`],
  ["a bundle", (item) => item.dir],
  ["a kind's directory", () => "issues"],
  ["a list", () => "changed-items.json"],
])("does not follow a link in place of %s", async (_name, pathOf) => {
  const { project, root, dir, sync } = await setUp();
  await sync();
  const path = join(dir, pathOf(project.openItems("issue")[0]));
  renameSync(path, join(root, "elsewhere"));
  symlinkSync(join(root, "elsewhere"), path);
  await expect(publishMirror(dir)).rejects.toMatchObject({ code: "ERR_MIRROR_DAMAGED" });
  expect(isEmpty(historyOf(dir))).toBe(true);
});

test("passes over a link that poses as another bundle", async () => {
  const { project, root, dir, sync } = await setUp();
  await sync();
  cpSync(join(dir, project.openItems("issue")[0].dir), join(root, "elsewhere"), { recursive: true });
  symlinkSync(join(root, "elsewhere"), join(dir, "issues/999"));
  await publishMirror(dir);
  expect(filesIn(historyOf(dir)).join()).not.toContain("999");
});

test.each([
  "http://user:s3cret-s3cret@HOST/r.git",
  "http://s3cret-s3cret@HOST/r.git",
  "http://user:s3cret/s3cret@HOST/r.git",
  "http://HOST/r.git?private_token=s3cret-s3cret",
  "http:/user:s3cret-s3cret@HOST/r.git",
  "http://user:s3cret s3cret@HOST/r.git",
])("the credential in %s reaches no error and no file", async (pattern) => {
  const { dir, sync } = await setUp({ seed: { issues: 1 } });
  const server = createServer((_request, response) =>
    response.writeHead(401, { "www-authenticate": "Basic" }).end(),
  );
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => void server.close());
  await sync();
  const remote = pattern.replace("HOST", `127.0.0.1:${server.address().port}`);
  const error = await publishMirror(dir, { remote, allowPrivate: true }).catch((thrown) => thrown);
  expect(error.code).toMatch(/ERR_PUSH_REFUSED|ERR_BAD_ARGUMENT/);
  expect(inspect(error, { depth: 9 })).not.toContain("s3cret");
  for (const name of readdirSync(dir, { recursive: true })) {
    const path = join(dir, name);
    expect(name + (statSync(path).isFile() ? readFileSync(path, "latin1") : "")).not.toContain("s3cret");
  }
});
