// With RESTORE_MIRROR=/abs/dir, a copy of that mirror is restored in place of a generated one.
import { cpSync, rmSync } from "node:fs";
import { join } from "node:path";
import { startForgejo, startGitHub, startGitLab, type Forge, type Project } from "@x/test-forge";
import { duration, interleave, times, withScratch } from "../measure.js";
import type { Result } from "../result.js";
import { BIN, measureNode, measureSync } from "../sync/command.js";

/** Servers of one's own, which have no limits for a restore to wait for. */
const TARGETS: Record<string, () => Promise<Forge<Project>>> = {
  Gitea: () => startForgejo({ flavour: "gitea" }),
  GitLab: () => startGitLab(),
  GitHub: () => startGitHub({ enterprise: true }),
};

async function makeMirror(dir: string): Promise<void> {
  const given = process.env.RESTORE_MIRROR;
  if (given) {
    cpSync(given, dir, { recursive: true });
    return;
  }
  const forge = await startGitHub({ quota: false, keepRequests: false });
  const project = forge.addProject("acme/widgets").seed({ issues: 80, reviews: 40, closed: 500 });
  await measureSync(project, dir, { flags: ["--no-pacing", "--closed"] }).finally(() => forge.close());
}

async function measureExport(dir: string, scratch: string): Promise<Result> {
  const out = join(scratch, "out");
  const exportAs = (format: string) => async (): Promise<number> => {
    rmSync(out, { recursive: true, force: true });
    const args = [BIN, "export", dir, "--out", out, "--format", format, "--allow-private"];
    return (await measureNode(args, { env: { HOME: scratch } })).cpuMs;
  };
  const { gitea, markdown } = await interleave(3, {
    gitea: exportAs("gitea"),
    markdown: exportAs("markdown"),
  });
  return {
    case: "`export --format gitea`: CPU time",
    ours: duration(gitea),
    baseline: `as Markdown: ${duration(markdown)}`,
    figure: `${times(gitea / markdown)} the time`,
    target: "2×",
    met: gitea <= 2 * markdown,
  };
}

async function measureRestore(
  name: string,
  server: Forge<Project>,
  dir: string,
  scratch: string,
): Promise<Result> {
  const copy = server.addProject("new/home", { private: true });
  const env = { NODE_EXTRA_CA_CERTS: server.caFile, HOME: scratch, TOKEN: server.token };
  const args = [BIN, "restore", dir, "--to", `${server.origin}/new/home`, "--token-env", "TOKEN"];
  const { ms, cpuMs, peakMb } = await measureNode([...args, "--yes"], { env });
  const withCheck = server.log.total;
  server.log.clear();
  await measureNode([...args, "--check"], { env });
  const requests = withCheck - server.log.total;
  const texts = copy
    .items()
    .flatMap((item) => [{ type: "comment" }, ...copy.read(copy.get(item)).entries])
    .filter(({ type }) => type.endsWith("comment")).length;
  return {
    case: `\`restore\` into ${name}`,
    ours: `${duration(ms)} with its check, ${duration(cpuMs)} of CPU, ${peakMb.toFixed(0)} MB`,
    baseline: `${requests} requests for ${texts} texts`,
    figure: `${(requests / texts).toFixed(2)} for each`,
    target: "1.2",
    met: requests <= 1.2 * texts,
  };
}

export async function* run(): AsyncGenerator<Result> {
  yield* await withScratch(async (scratch) => {
    const dir = join(scratch, "mirror");
    await makeMirror(dir);
    const results = [await measureExport(dir, scratch)];
    for (const [name, start] of Object.entries(TARGETS)) {
      const server = await start();
      results.push(await measureRestore(name, server, dir, scratch).finally(() => server.close()));
    }
    return results;
  });
}
