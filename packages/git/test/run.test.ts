import { existsSync } from "node:fs";
import { join } from "node:path";
import { bareRemote, scratch, setEnv } from "@x/test-kit";
import { expect, it, vi } from "vitest";
import { redact, tryGit, tryGitSync } from "../src/index.js";

const BOTH = [
  ["tryGit", tryGit],
  ["tryGitSync", tryGitSync],
];
const anywhere = { cwd: "/" };

it.each(BOTH)(
  "%s gives a setting to git without an argument, beside those of the environment",
  async (_, run) => {
    for (const [name, value] of Object.entries({ COUNT: "1", KEY_0: "a.first", VALUE_0: "one" }))
      setEnv(`GIT_CONFIG_${name}`, value);
    const { stdout } = await run(anywhere, ["config", "--get-regexp", "^a\\."], {
      settings: [["a.second", "two"]],
    });
    expect(stdout).toBe("a.first one\na.second two\n");
  },
);

it.each(BOTH)("%s ignores the repository of a hook that runs its host", async (_, run) => {
  setEnv("GIT_DIR", bareRemote());
  const own = bareRemote();
  expect((await run({ cwd: own }, ["rev-parse", "--absolute-git-dir"])).stdout).toBe(`${own}\n`);
});

it.each(BOTH)("%s gives a failure as a result, and says if git is missing", async (_, run) => {
  expect(await run(anywhere, ["no-such-command"])).toMatchObject({
    ok: false,
    stderr: expect.stringContaining("no-such-command"),
  });
  expect(await run(anywhere, ["version"], { env: { PATH: scratch() } })).toMatchObject({
    ok: false,
    stderr: "git is not installed, or not on the PATH.",
  });
});

it("ends what git started when the signal aborts", async () => {
  const [dir, stop] = [scratch(), new AbortController()];
  const settings = [["alias.slow", "!trap 'touch ended; exit' TERM; touch begun; sleep 100 & wait"]];
  const result = tryGit({ cwd: dir }, ["slow"], { settings, signal: stop.signal });
  await vi.waitUntil(() => existsSync(join(dir, "begun")), 10_000);
  stop.abort();
  expect((await result).ok).toBe(false);
});

it("ends a blocking command whose output passes the limit", () => {
  expect(tryGitSync(anywhere, ["help", "--all"], { maxBytes: 100 })).toMatchObject({
    ok: false,
    isOverLimit: true,
  });
});

it("keeps logins, secrets and control characters out of a text", () => {
  expect(redact("https://me:pw@host/a?b=c and \x1bword", ["word"])).toBe("https://***@host/a?*** and ***");
});
