import { mkdirSync, mkdtempSync, realpathSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { published, ROOT, run } from "../test/workspace.js";

/** Commits the working tree as it stands to a new repository, whatever the state of the checkout's own. */
async function commitWorkingTree(repository) {
  const env = { PATH: process.env.PATH, GIT_CONFIG_NOSYSTEM: "1" };
  await run(["git", "init", "--bare", "--initial-branch=main", repository], { env });
  const git = ["git", `--git-dir=${repository}`, `--work-tree=${ROOT}`];
  const identity = ["-c", "user.name=check", "-c", "user.email=check@localhost"];
  await run([...git, "add", "--all"], { cwd: ROOT, env });
  await run([...git, ...identity, "commit", "--message=Working tree"], { cwd: ROOT, env });
}

async function pack(dir) {
  mkdirSync(dir);
  const filters = published.map(({ name }) => `--filter=${name}`);
  const packed = await run(["pnpm", ...filters, "pack", "--json", `--pack-destination=${dir}`], {
    cwd: ROOT,
  });
  return Object.fromEntries(JSON.parse(packed).map(({ name, filename }) => [name, filename]));
}

export default async function setUp({ provide }) {
  const dir = realpathSync(mkdtempSync(join(tmpdir(), "forge-sync-release-")));
  process.once("exit", () => rmSync(dir, { recursive: true, force: true }));
  const repository = join(dir, "forge-sync.git");
  const [tarballs] = await Promise.all([pack(join(dir, "tarballs")), commitWorkingTree(repository)]);
  provide("tarballs", tarballs);
  provide("repository", repository);
  provide("caches", join(dir, "caches"));
}
