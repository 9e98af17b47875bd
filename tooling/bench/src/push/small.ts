import { once } from "node:events";
import { join } from "node:path";
import { initRepo, type Repository } from "@x/push-daemon";
import { duration, interleave, timeMs, times } from "../measure.js";
import type { Result } from "../result.js";
import { assertSame, bareRepository, git, plumbingCommit, slowRemote } from "./git.js";
import { faster } from "./rows.js";

interface Side {
  gitDir: string;
  /** Changes the next of ten files. */
  commit(): Promise<void>;
}

const edit = (number: number): [string, string] => [`${number % 10}.json`, JSON.stringify({ number })];

async function repeat(count: number, action: () => Promise<unknown>): Promise<void> {
  for (let done = 0; done < count; done++) await action();
}

/** Two bare repositories of ten files, which get the same edits. Each has a slow `origin` that is up to date. */
async function sides(dir: string): Promise<{ repo: Repository; ours: Side; peer: Side }> {
  const repo = await initRepo({ gitDir: join(dir, "ours") });
  const made = { ours: 0, peer: 0 };
  let parent: string | undefined;
  const ours: Side = {
    gitDir: repo.gitDir,
    async commit() {
      await repo.transact({ message: "Change" }, (tx) => tx.writeFile(...edit(made.ours++)));
    },
  };
  const peer: Side = {
    gitDir: await bareRepository(join(dir, "peer")),
    async commit() {
      parent = await plumbingCommit(this.gitDir, parent, ...edit(made.peer++));
    },
  };
  for (const side of [ours, peer]) {
    await repeat(10, () => side.commit());
    await git(side.gitDir, ["remote", "add", "origin", await slowRemote(`${side.gitDir}-remote`)]);
    await push(side);
  }
  return { repo, ours, peer };
}

const push = ({ gitDir }: Side): Promise<string> => git(gitDir, ["push", "origin", "main"]);
const assertArrived = (ours: Side, peer: Side): Promise<void> =>
  assertSame("main^{tree}", `${ours.gitDir}-remote`, `${peer.gitDir}-remote`);

export async function arrival(dir: string): Promise<Result> {
  const { repo, ours, peer } = await sides(dir);
  const daemon = repo.startPushDaemon({ remote: "origin" });
  await daemon.flush();
  const ms = await interleave(31, {
    ours: () => ours.commit().then(() => timeMs(() => once(daemon, "push"))),
    peer: () => peer.commit().then(() => timeMs(() => push(peer))),
  });
  await repo.close();
  await assertArrived(ours, peer);
  return {
    case: "Commit to arrival",
    ours: duration(ms.ours),
    baseline: `${duration(ms.peer)} (git push)`,
    figure: `${times(ms.ours / ms.peer)} the time`,
    target: "within 1.15×",
    met: ms.ours / ms.peer <= 1.15,
  };
}

export async function burst(dir: string): Promise<Result> {
  const { repo, ours, peer } = await sides(dir);
  const daemon = repo.startPushDaemon({ remote: "origin" });
  // One round: the baseline alone takes half a minute.
  const ms = await interleave(1, {
    ours: () => timeMs(() => repeat(200, () => ours.commit()).then(() => daemon.flush())),
    peer: () => timeMs(() => repeat(200, () => peer.commit().then(() => push(peer)))),
  });
  await repo.close();
  await assertArrived(ours, peer);
  return faster("200 commits in a row, until all have arrived", ms, "plumbing and a push for each", 4);
}

export async function commitRate(dir: string): Promise<Result> {
  const { repo, ours, peer } = await sides(dir);
  // A round is long enough to include the merging of packs.
  const rate = (side: Side) => async (): Promise<number> =>
    100_000 / (await timeMs(() => repeat(100, () => side.commit())));
  const rates = await interleave(5, { ours: rate(ours), peer: rate(peer) });
  await repo.close();
  await assertSame("main^{tree}", ours.gitDir, peer.gitDir);
  return {
    case: "Commits per second, bare 10-file repository",
    ours: `${rates.ours.toFixed(0)}/s, flushed to disk`,
    baseline: `${rates.peer.toFixed(0)}/s (five plumbing processes, not flushed)`,
    figure: times(rates.ours / rates.peer),
    target: "2×",
    met: rates.ours / rates.peer >= 2,
  };
}

export async function hungStop(dir: string): Promise<Result> {
  const { repo, ours } = await sides(dir);
  await git(ours.gitDir, ["config", "remote.origin.receivepack", "trap '' TERM; sleep 60; :"]);
  await ours.commit();
  let worstMs = 0;
  await repeat(5, async () => {
    const daemon = repo.startPushDaemon({ remote: "origin" });
    worstMs = Math.max(worstMs, (await timeMs(() => daemon.stop({ timeoutMs: 300 }))) - 300);
  });
  return {
    case: "stop() past its timeout, remote hung and deaf to SIGTERM, worst of 5",
    ours: duration(worstMs),
    baseline: "none",
    figure: duration(worstMs),
    target: "within 300 ms",
    met: worstMs <= 300,
  };
}
