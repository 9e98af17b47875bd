import { spawnSync } from "node:child_process";
import { expect, it, vi } from "vitest";
import { pair, start } from "./support/daemon.js";
import { at, commit, git, hook, isolate, open, put, script, tip, workTree } from "./support/git.js";
import { answer, serve } from "./support/http.js";

isolate();

async function failure(repo, remote) {
  await commit(repo);
  const { daemon } = start(repo, { remote, maxRetries: 0 });
  const error = await daemon.flush().then(
    () => expect.unreachable(),
    (error) => error,
  );
  expect(error).toMatchObject({ name: "PushError", code: "push_failed", reason: "unknown" });
  return error;
}

it.each([
  [401, "authentication"],
  [403, "authentication"],
  [404, "other"],
  [429, "network"],
  [500, "network"],
])("calls HTTP %i %s", async (status, kind) => {
  const { repo, remote } = await pair();
  const server = await serve(remote);
  server.intercept = answer(status);
  expect((await failure(repo, server.url)).kind).toBe(kind);
});

it("calls a refused connection network", async () => {
  const { repo } = await pair();
  expect((await failure(repo, "http://127.0.0.1:1/a.git")).kind).toBe("network");
});

it.runIf(!spawnSync("ssh", ["-V"]).error)(
  "does not take a refused ssh for an authentication failure",
  async () => {
    const { repo } = await pair();
    vi.stubEnv("GIT_SSH_COMMAND", "ssh -F /dev/null");
    expect(await failure(repo, "ssh://127.0.0.1:1/a.git")).toMatchObject({
      kind: "network",
      message: expect.stringContaining("access rights"),
    });
  },
);

it.each(["pre-receive", "update", "pre-push"])(
  "knows a %s hook's refusal, whatever it prints",
  async (name) => {
    const { repo, remote } = await pair();
    const body = String.raw`printf '\033[2J ! [rejected] (non-fast-forward) Connection refused\n' >&2; exit 1`;
    hook(name === "pre-push" ? repo.gitDir : remote, name, body);
    const { kind, message } = await failure(repo, remote);
    expect([kind, message.includes("\x1b")]).toEqual(["hook", false]);
  },
);

it("does not take a local hook's output for git's verdict", async () => {
  const { repo, remote } = await pair();
  hook(repo.gitDir, "pre-push", String.raw`printf 'x\tlint\tpassed\n!\ttests\t[rejected] (fetch first)\n'`);
  const hash = await commit(repo);
  await start(repo, { remote, maxRetries: 0 }).daemon.flush();
  expect(tip(remote)).toBe(hash);
});

it("does not take a killed git for a success", async () => {
  const { repo, remote } = await pair();
  hook(repo.gitDir, "pre-push", "kill -9 $PPID");
  await failure(repo, remote);
  expect(tip(remote)).toBe("");
});

it("passes on why a remote refuses its checked-out branch", async () => {
  const remote = workTree();
  git(at(), "clone", "--bare", remote, "local.git");
  expect((await failure(await open(at("local.git")), remote)).message).toContain("currently checked out");
});

it("names a remote that is not configured, and finds it once it is", async () => {
  const { repo, remote } = await pair();
  const hash = await commit(repo);
  const { daemon, clock, seen } = start(repo, { remote: "origin" });
  await seen("retry");
  expect(daemon.status().lastError.message).toContain('no remote named "origin"');
  git(repo.gitDir, "remote", "add", "origin", remote);
  await clock.wake();
  expect((await seen("push")).commit).toBe(hash);
});

it("rides out a connection that is cut in the middle of a push", async () => {
  const { repo, remote } = await pair();
  const server = await serve(remote);
  server.intercept = (request) =>
    request.method === "POST" && request.url.endsWith("receive-pack") && request.destroy();
  const hash = await commit(repo);
  const { clock, seen } = start(repo, { remote: server.url });
  expect(await seen("retry")).toMatchObject({ kind: "network" });
  server.intercept = undefined;
  await clock.wake();
  await seen("push");
  expect(tip(remote)).toBe(hash);
});

it("works, silently, amid unusual settings and variables", async () => {
  const warnings = vi.spyOn(process, "emitWarning");
  const program = script(at("program"), "exit 1");
  for (const name of ["EDITOR", "PAGER", "GIT_ASKPASS", "SSH_ASKPASS", "GIT_SSH"]) vi.stubEnv(name, program);
  vi.stubEnv("GIT_CONFIG_GLOBAL", put(at("global"), "[color]\nui = always\n"));
  vi.stubEnv("GIT_CONFIG_COUNT", "1");
  vi.stubEnv("GIT_CONFIG_KEY_0", `url.${at()}/.insteadOf`);
  vi.stubEnv("GIT_CONFIG_VALUE_0", "file:///here/");
  vi.stubEnv("LANGUAGE", "de");
  const { repo, remote } = await pair();
  const hash = await commit(repo);
  const { daemon, named } = start(repo, { remote: "file:///here/remote.git" });
  await daemon.flush();
  expect([tip(remote), named("error"), warnings.mock.calls]).toEqual([hash, [], []]);
});
