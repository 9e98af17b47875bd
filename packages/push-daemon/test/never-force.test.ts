import { describe, expect, it, vi } from "vitest";
import { gate, pair, start } from "./support/daemon.js";
import { at, bare, commit, foreignCommit, git, isolate, open, put, refs, tip } from "./support/git.js";
import { serve } from "./support/http.js";

isolate();

const SETTINGS = [
  ["remote.origin.push", "+refs/heads/*:refs/heads/*"],
  ["remote.origin.push", "+refs/heads/main:refs/heads/theirs"],
  ["remote.origin.mirror", "true"],
  ["push.default", "upstream"],
  ["push.default", "matching"],
  ["push.followTags", "true"],
  ["push.recurseSubmodules", "only"],
];

async function expectNarrowPush(configure, overHttp = false) {
  const { repo, remote } = await pair();
  const theirs = foreignCommit(remote, "theirs");
  const hash = await commit(repo);
  await commit(repo, undefined, { branch: "theirs" });
  git(repo.gitDir, "tag", "-a", "-m", "Tag", "v1", hash);
  git(repo.gitDir, "remote", "add", "origin", overHttp ? (await serve(remote)).url : remote);
  git(repo.gitDir, "config", "branch.main.remote", "origin");
  git(repo.gitDir, "config", "branch.main.merge", "refs/heads/theirs");
  configure(repo.gitDir);

  const { daemon } = start(repo, { remote: "origin", maxRetries: 0 });
  await daemon.flush();
  expect(refs(remote)).toEqual(["refs/heads/main", "refs/heads/theirs"]);
  expect([tip(remote), tip(remote, "theirs")]).toEqual([hash, theirs]);

  const ahead = foreignCommit(remote);
  await commit(repo);
  await expect(daemon.flush()).rejects.toMatchObject({ reason: "non-fast-forward" });
  expect(tip(remote)).toBe(ahead);
}

describe("pushes one branch, and never forces,", () => {
  it.each(SETTINGS)("with %s = %s", (key, value) =>
    expectNarrowPush((dir) => git(dir, "config", key, value)),
  );

  it("with all of those, over HTTP", () =>
    expectNarrowPush((dir) => SETTINGS.forEach((setting) => git(dir, "config", "--add", ...setting)), true));

  it("with all of those inherited from git -c", () =>
    expectNarrowPush(() =>
      vi.stubEnv("GIT_CONFIG_PARAMETERS", SETTINGS.map(([key, value]) => `'${key}=${value}'`).join(" ")),
    ));
});

it.each(["replacement", "graft"])("is not fooled by a %s that fakes a fast-forward", async (fake) => {
  const { repo, remote } = await pair();
  const [ours, theirs] = [await commit(repo), foreignCommit(remote)];
  git(repo.gitDir, "fetch", remote, "main:theirs");
  if (fake === "graft") put(`${repo.gitDir}/info/grafts`, `${ours} ${theirs}\n`);
  else git(repo.gitDir, "replace", "--graft", ours, theirs);
  await expect(start(repo, { remote }).daemon.flush()).rejects.toMatchObject({ reason: "non-fast-forward" });
  expect(tip(remote)).toBe(theirs);
});

it("keeps a commit that reaches the remote in the middle of the push", async () => {
  const { repo, remote } = await pair();
  await commit(repo);
  const hold = gate(remote);
  const { clock, seen } = start(repo, { remote });
  await hold.entered();
  const theirs = foreignCommit(remote);
  hold.open();
  await clock.wake();
  expect(await seen("error", 2)).toMatchObject({ reason: "non-fast-forward" });
  expect(tip(remote)).toBe(theirs);
});

it("never moves the branch of a mirror clone back to what it pushed", async () => {
  const remote = bare();
  foreignCommit(remote);
  git(at(), "clone", "--mirror", remote, "mirror.git");
  const repo = await open(at("mirror.git"));
  const hold = gate(remote);
  const { daemon } = start(repo, { remote: "origin" });
  await commit(repo);
  await hold.entered();
  const hash = await commit(repo);
  hold.open();
  await daemon.flush();
  expect([tip(repo.gitDir), tip(remote)]).toEqual([hash, hash]);
});

it.each(["pushurl", "pushInsteadOf", "pushInsteadOf, given a URL"])(
  "asks the server that it pushes to, with %s",
  async (rule) => {
    const { repo, remote } = await pair();
    const hash = await commit(repo);
    const upToDate = bare("fetch.git");
    git(repo.gitDir, "push", upToDate, "main");
    git(repo.gitDir, "remote", "add", "origin", upToDate);
    git(repo.gitDir, "fetch", "origin");
    if (rule === "pushurl") git(repo.gitDir, "config", "remote.origin.pushurl", remote);
    else git(repo.gitDir, "config", `url.${remote}.pushInsteadOf`, upToDate);
    const { daemon, named } = start(repo, { remote: rule.includes("URL") ? upToDate : "origin" });
    await daemon.flush();
    expect([tip(remote), named("error")]).toEqual([hash, []]);
  },
);

it("counts a commit as pending until each of a remote's URLs has it", async () => {
  const { repo, remote } = await pair();
  const hash = await commit(repo);
  git(repo.gitDir, "remote", "add", "origin", remote);
  git(repo.gitDir, "remote", "set-url", "--add", "origin", at("second.git"));
  for (let restart = 0; restart < 2; restart++) {
    const { daemon } = start(repo, { remote: "origin", maxRetries: 0 });
    await expect(daemon.flush()).rejects.toMatchObject({ code: "push_failed" });
    expect([tip(remote), daemon.status().pendingCommits]).toEqual([hash, 1]);
    await daemon.stop();
  }
  const second = bare("second.git");
  await start(repo, { remote: "origin" }).daemon.flush();
  expect(tip(second)).toBe(hash);
});
