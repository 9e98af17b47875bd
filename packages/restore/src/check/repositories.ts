// Compares the target's code, wiki and LFS files with those that it must have.
import { compareBranch, lackingRefs, listOwn, listRemote } from "@x/code/push";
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
    const remote = await remotes.of("code");
    for (const { name, hash, theirs } of await lackingRefs(code, remote, signal))
      problems.push(`The code's ${name} is ${theirs ? `at ${theirs}, not ${hash}` : "missing"}`);
    const [ours, theirs] = [(await listOwn(code)).head, (await listRemote(code, remote, signal))?.head];
    // A stand-in for the code is there to be replaced.
    if (ours && theirs && ours !== theirs && !ours.startsWith("refs/heads/restored-"))
      problems.push(`The default branch is ${theirs}, not ${ours}`);
  }
  if (wiki && (await listOwn(wiki)).head) {
    const remote = await remotes.of("wiki");
    const head = target.project.turnedOff.includes("wiki")
      ? undefined
      : (await listRemote(wiki, remote, signal))?.head;
    const found = head ? await compareBranch(wiki, remote, head, signal) : undefined;
    if (!found) problems.push("The wiki is missing");
    else if (!found.hasOurs) problems.push("The wiki lacks some of its commits");
    else problems.push(...found.lacks.map((page) => `The wiki's ${page} is missing`));
  }
  const lacking = await target.git.lackingLfs(lfs.map(({ name, bytes }) => ({ oid: name, size: bytes })));
  return [...problems, ...lacking.map((hash) => `The LFS file ${hash} is missing`)];
}
