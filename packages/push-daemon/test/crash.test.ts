import { readdirSync, readFileSync, utimesSync } from "node:fs";
import { join } from "node:path";
import { setTimeout } from "node:timers/promises";
import { expect, it } from "vitest";
import { gate, pair } from "./support/daemon.js";
import {
  at,
  commit,
  eventually,
  expectSound,
  fresh,
  git,
  hook,
  isolate,
  open,
  put,
  tip,
} from "./support/git.js";
import { canTrace, descendants, host, survivors } from "./support/processes.js";

isolate();
const temporaries = (gitDir) =>
  readdirSync(join(gitDir, "objects/pack")).filter((name) => name.startsWith("tmp_"));

async function kill({ child, ended }, signal = "SIGKILL") {
  const family = descendants(child.pid);
  child.kill(signal);
  await ended;
  await eventually(() => expect(survivors(family)).toEqual([]));
  return family;
}

it("keeps every acknowledged commit through kill -9 at any moment, and goes on by itself", async () => {
  const { repo, remote } = await pair();
  const writer = `
    const repo = await lib.openRepo({ gitDir: args[0] });
    repo.startPushDaemon({ remote: args[1], backoff: { base: 10 } });
    for (;;) {
      const { commitHash } = await repo.transact({ message: "Count" }, async (tx) => {
        const count = String(Number(await tx.readFile("a", "utf8")) + 1);
        await tx.writeFile("a", count);
        await tx.writeFile("deep/b", count);
      });
      console.log(commitHash);
    }`;
  const acknowledged = [];
  for (const delayMs of [0, 3, 11, 29, 71, 173, 307]) {
    const run = host(writer, [repo.gitDir, remote]);
    await eventually(() => expect(run.output.stdout + run.output.stderr).not.toBe(""));
    await setTimeout(delayMs);
    await kill(run);
    expect(run.output.stderr).toBe("");
    acknowledged.push(...run.output.stdout.trim().split("\n"));
  }
  await repo.startPushDaemon({ remote, backoff: { base: 10 } }).flush();
  const history = git(remote, "rev-list", "main").split("\n");
  expect(history).toEqual(expect.arrayContaining(acknowledged));
  expect([git(remote, "show", "main:a"), git(remote, "show", "main:deep/b")].map(Number)).toEqual([
    history.length,
    history.length,
  ]);
  expectSound(repo.gitDir);
});

it("removes the files of a transaction that was killed, but not those of a live one", async () => {
  const repo = await fresh();
  const run = host(
    `const repo = await lib.openRepo({ gitDir: args[0] });
    await repo.transact({ message: "Never" }, async (tx) => {
      await tx.writeFile("a", Buffer.alloc(2 ** 21));
      await new Promise(() => setInterval(() => {}, 1000));
    });`,
    [repo.gitDir],
  );
  await eventually(() => expect(temporaries(repo.gitDir)).toHaveLength(1));
  await commit(repo);
  expect(temporaries(repo.gitDir)).toHaveLength(1);
  await kill(run);
  await commit(repo);
  expect(temporaries(repo.gitDir)).toEqual([]);
  expectSound(repo.gitDir);
});

it("outwaits the locks of a git that was killed while it moved the branch", async () => {
  const repo = await fresh();
  const first = await commit(repo);
  hook(repo.gitDir, "reference-transaction", 'rm "$0"; kill -9 $PPID');
  await expect(commit(repo)).rejects.toMatchObject({ code: "git_failed" });
  const old = Date.now() / 1000 - 4.5;
  for (const lock of ["refs/heads/main.lock", "HEAD.lock"]) utimesSync(join(repo.gitDir, lock), old, old);
  await commit(repo);
  expect(git(repo.gitDir, "rev-parse", "main^")).toBe(first);
});

it("does not start a new history over a branch that is damaged", async () => {
  const { repo, remote } = await pair();
  for (const content of ["", `${"1".repeat(40)}\n`]) {
    const ref = put(join(repo.gitDir, "refs/heads/main"), content);
    await expect(commit(repo)).rejects.toMatchObject({ code: "git_failed" });
    expect(readFileSync(ref, "utf8")).toBe(content);
    const daemon = repo.startPushDaemon({ remote, maxRetries: 0 });
    await expect(daemon.flush()).rejects.toMatchObject({ code: "push_failed" });
    await daemon.stop();
  }
});

it("commits nothing when a write is cut short, as on a full disk", async () => {
  const repo = await fresh();
  const { ended } = host(
    `const repo = await lib.openRepo({ gitDir: args[0] });
    const { randomBytes } = await import("node:crypto");
    for (const size of [500_000, 3_000_000, 10]) {
      await repo.transact({ message: "Size " + size }, (tx) => tx.writeFile("a", randomBytes(size)))
        .catch((error) => console.log(error.code));
    }`,
    [repo.gitDir],
    "ulimit -f 100",
  );
  expect(await ended).toEqual({ code: 0, stdout: "EFBIG\nEFBIG\n", stderr: "" });
  expect([git(repo.gitDir, "log", "--format=%s"), temporaries(repo.gitDir)]).toEqual(["Size 10", []]);
  expectSound(repo.gitDir);
});

it.each(["SIGKILL", "SIGINT"])(
  "takes a hung push with it on %s, and pushes after a restart",
  async (signal) => {
    const { repo, remote } = await pair();
    const hash = await commit(repo);
    const hang = gate(remote);
    const run = host(`(await lib.openRepo({ gitDir: args[0] })).startPushDaemon({ remote: args[1] });`, [
      repo.gitDir,
      remote,
    ]);
    await hang.entered();
    expect((await kill(run, signal)).map(({ command }) => command).join()).toContain("receive-pack");
    hang.open();
    await (await open(repo.gitDir)).startPushDaemon({ remote }).flush();
    expect(tip(remote)).toBe(hash);
  },
);

it("leaves no process once closed or idle", async () => {
  const { repo, remote } = await pair();
  repo.startPushDaemon({ remote });
  const hash = await commit(repo);
  await repo.close();
  expect([tip(remote), descendants()]).toEqual([hash, []]);
  await commit(repo);
  expect(descendants()).not.toEqual([]);
  await eventually(() => expect(descendants()).toEqual([]));
});

it.runIf(canTrace)(
  "flushes the objects before the branch moves, and the branch before it resolves",
  async () => {
    const repo = await fresh();
    const { ended } = host(
      `const repo = await lib.openRepo({ gitDir: args[0] });
    await repo.transact({ message: "Durable" }, (tx) => tx.writeFile("a", "1"));
    (await import("node:fs")).renameSync(args[1], args[1] + "-acknowledged");`,
      [repo.gitDir, put(at("marker"), "")],
      `set -- strace -f -y -o "${at("trace")}" -e trace=fsync,/^rename "$@"`,
    );
    expect((await ended).code).toBe(0);
    const steps = [
      /fsync.*tmp_pack/,
      /fsync.*tmp_pack/,
      /rename.*\.pack"/,
      /rename.*\.idx"/,
      /fsync.*objects\/pack>/,
      /rename.*main\.lock/,
      /fsync.*refs\/heads>/,
      /acknowledged/,
    ];
    expect(readFileSync(at("trace"), "utf8")).toMatch(
      new RegExp(steps.map((step) => step.source).join("[^]*")),
    );
  },
);
