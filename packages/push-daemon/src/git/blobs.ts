import { startGit, type GitContext } from "@x/git";
import { gitFailed } from "../errors.js";
import { replyOf } from "./batch-process.js";

const ARGS = ["cat-file", "--batch", "--batch-all-objects", "--unordered"];

/** Reads one object at a time, so that memory does not grow with the repository. */
export async function* everyBlob(context: GitContext): AsyncGenerator<Buffer> {
  const git = startGit(context, ARGS);
  const reply = replyOf(git, ARGS);
  git.child.stdin.end();
  try {
    while (await reply.hasMore()) {
      const [, type, size] = (await reply.line()).split(" ");
      // A newline follows the content.
      const content = await reply.bytes(Number(size) + 1);
      if (type === "blob") yield content.subarray(0, -1);
    }
    const { ok, stderr } = await git.ended;
    if (!ok) throw gitFailed(ARGS, stderr);
  } finally {
    git.child.stdout.destroy();
    await git.ended;
  }
}
