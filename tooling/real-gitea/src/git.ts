import { execFile } from "node:child_process";
import { mkdtemp, rm, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { promisify } from "node:util";
import type { Access } from "./api.js";

export interface Branch {
  name: string;
  /** The login whose address the commits carry. */
  author: string;
  /** For each commit, the contents of the files that it writes, by name. */
  commits: Record<string, string>[];
}

/** Makes one push of all branches, since every push runs Gitea's hooks, which takes seconds under emulation. */
export async function pushBranches(access: Access, repository: string, branches: Branch[]): Promise<void> {
  const dir = await mkdtemp(join(tmpdir(), "real-gitea-clone-"));
  const env = { PATH: process.env.PATH, HOME: dir, GIT_CONFIG_NOSYSTEM: "1", GIT_SSL_CAINFO: access.caFile };
  const git = (...args: string[]): Promise<unknown> => promisify(execFile)("git", args, { cwd: dir, env });
  try {
    await git("init");
    for (const [at, { name, author, commits }] of branches.entries()) {
      await git("checkout", "-b", name, ...branches.slice(0, Math.min(at, 1)).map((first) => first.name));
      for (const files of commits) {
        for (const [file, content] of Object.entries(files)) await writeFile(join(dir, file), content);
        await git("add", "--all");
        const identity = ["-c", `user.name=${author}`, "-c", `user.email=${author}@example.com`];
        await git(...identity, "commit", "--message", `Write ${Object.keys(files).join(" and ")}`);
      }
    }
    const remote = new URL(`${access.origin}/${repository}.git`);
    [remote.username, remote.password] = [access.login, access.password];
    await git("push", "--all", remote.href);
  } finally {
    await rm(dir, { recursive: true, force: true });
  }
}
