// Compares the target's code, wiki and LFS files with those that it must have.
import { compareBranch, listOwn, listRemote } from "@x/code/push";
import type { Target } from "@x/format";
import type { Remotes } from "../remotes.js";
import type { Expected } from "./expected.js";

export async function checkRepositories(
  target: Target,
  { code, wiki, lfs }: Expected["repositories"],
  remotes: Remotes,
  signal: AbortSignal | undefined,
): Promise<string[]> {
  const problems: string[] = [];
  if (code) {
    const found = await listRemote(code, await remotes.of("code"), signal);
    for (const [name, hash] of (await listOwn(code)).refs) {
      const tip = found?.refs.get(name);
      if (tip !== hash) problems.push(`The code's ${name} is ${tip ? `at ${tip}, not ${hash}` : "missing"}`);
    }
  }
  if (wiki && (await listOwn(wiki)).head) {
    const remote = await remotes.of("wiki");
    const head = target.project.turnedOff.includes("wiki")
      ? undefined
      : (await listRemote(wiki, remote, signal))?.head;
    if (!head) problems.push("The wiki is missing");
    else if (!(await compareBranch(wiki, remote, head, signal)).hasOurs)
      problems.push("The wiki lacks some of its commits");
  }
  const lacking = await target.git.lackingLfs(lfs.map(({ name, bytes }) => ({ oid: name, size: bytes })));
  return [...problems, ...lacking.map((hash) => `The LFS file ${hash} is missing`)];
}
