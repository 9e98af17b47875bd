import { readdirSync, statfsSync, symlinkSync, writeFileSync, writeSync } from "node:fs";
import { join } from "node:path";
import { bareRemote, git, historyOf, scratch, setEnv, subjects } from "@x/test-kit";
import { expect, test, vi } from "vitest";
import { publishMirror, setUp } from "./setup.js";

vi.mock("node:fs", async (original) => {
  const fs = await original();
  return { ...fs, writeSync: vi.fn(fs.writeSync), statfsSync: vi.fn(fs.statfsSync) };
});

const allowPrivate = true;
const hook = (repo, name, body) =>
  writeFileSync(join(repo, "hooks", name), `#!/bin/sh\n${body}\n`, { mode: 0o755 });

async function synced() {
  const context = await setUp({ seed: { issues: 1 } });
  await context.sync();
  return { ...context, remote: bareRemote() };
}

test("a secret that the remote finds is named by its file, with the link that allows it", async () => {
  const { dir, remote } = await synced();
  const link = "https://forge.example/acme/backup/security/secret-scanning/unblock-secret/2gak";
  const output = `error: GH013: Repository rule violations found for refs/heads/main.
- GITHUB PUSH PROTECTION
    - Push cannot contain secrets
      —— Personal Access Token ——————
       locations:
         - commit: ${"1".repeat(40)}
           path: issues/1/comments.json:34
         - commit: ${"2".repeat(40)}
           path: issues/1/comments.json:34
         - commit: ${"2".repeat(40)}
           path: open-issues.json:9
       ${link}`;
  hook(remote, "pre-receive", `echo '${output}'; exit 1`);
  await expect(publishMirror(dir, { remote, allowPrivate })).rejects.toMatchObject({
    code: "ERR_PUSH_REFUSED",
    message: `${remote} refused the push, because it found a secret in issues/1/comments.json:34, open-issues.json:9.`,
    hint: expect.stringContaining(`allow it at ${link} and`),
  });
});

test("where a push option allows a secret, the hint's setting gets the push through", async () => {
  const { dir, remote } = await synced();
  const output = `PUSH BLOCKED: Secrets detected in code changes
-- issues/1/issue.json:2 | Personal Access Token
-o secret_push_protection.skip_all`;
  git(remote, "config", "receive.advertisePushOptions", "true");
  hook(
    remote,
    "pre-receive",
    `[ "$GIT_PUSH_OPTION_0" = secret_push_protection.skip_all ] || { echo '${output}'; exit 1; }`,
  );
  const { message, hint } = await publishMirror(dir, { remote, allowPrivate }).catch((error) => error);
  expect(message).toContain("a secret in issues/1/issue.json:2.");
  setEnv(...hint.match(/(GIT_\w+)="(.*?)"/).slice(1));
  expect((await publishMirror(dir, { remote, allowPrivate })).pushed).toBe(true);
});

test.each(["us", "git"])(
  "a disk that is full for %s is named, and the next publish loses nothing",
  async (who) => {
    const { project, dir, sync } = await synced();
    await publishMirror(dir);
    project.openIssue({ title: "New" });
    await sync();
    if (who === "us") {
      const real = vi.mocked(writeSync).getMockImplementation();
      vi.mocked(writeSync).mockImplementation((fd, bytes, ...rest) => {
        if (!String(bytes).startsWith("PACK")) return real(fd, bytes, ...rest);
        vi.mocked(writeSync).mockImplementation(real);
        throw Object.assign(new Error("ENOSPC: no space left on device, write"), { code: "ENOSPC" });
      });
    } else {
      const hooks = bareRemote();
      git(historyOf(dir), "config", "core.hooksPath", join(hooks, "hooks"));
      hook(hooks, "reference-transaction", 'rm "$0"; exit 1');
      vi.mocked(statfsSync).mockReturnValueOnce({ ...statfsSync(dir), bavail: 0 });
    }
    await expect(publishMirror(dir)).rejects.toMatchObject({
      code: "ERR_WRITE",
      message: `The disk that holds ${historyOf(dir)} is full. Nothing mirrored was lost.`,
    });
    expect(readdirSync(join(historyOf(dir), "objects/pack")).join()).not.toContain("tmp");
    expect((await publishMirror(dir)).summary).toBe("1 issue added");
  },
);

test("the history is SHA-1 whatever git's default, and a remote of another format is explained", async () => {
  const { dir, remote } = await synced();
  setEnv("GIT_DEFAULT_HASH", "sha256");
  await publishMirror(dir, { remote, allowPrivate });
  expect(git(remote, "rev-parse", "main")).toHaveLength(40);
  await expect(publishMirror(dir, { remote: bareRemote(), allowPrivate })).rejects.toMatchObject({
    code: "ERR_PUSH_REFUSED",
    hint: expect.stringContaining("--object-format=sha1"),
  });
});

test("a mirror and a remote may lie in a home that is a link", async () => {
  const { root } = await synced();
  const home = join(scratch(), "home");
  symlinkSync(root, home);
  setEnv("HOME", home);
  const remote = bareRemote(join(root, "backup.git"));
  await publishMirror(join(home, "mirror"), { remote: "~/backup.git", allowPrivate });
  expect(subjects(remote)).toEqual(["1 issue added"]);
});
