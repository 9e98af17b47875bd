import { appendFileSync, existsSync, mkdirSync } from "node:fs";
import { dirname, join } from "node:path";
import { readBytes, requiredFiles, shellWord, type Layout } from "@x/format";
import { openRepo, type Repository } from "@x/push-daemon";
import { PublishError } from "./errors.js";
import type { Mirror } from "./mirror.js";
import { PUBLIC_TRAILER } from "./tip.js";

const OURS = `--grep=^${PUBLIC_TRAILER}: `;

const ask = async (clone: Repository, args: string[]): Promise<string> => (await clone.git(args)).trim();

async function excludePrivateFiles(clone: Repository, layout: Layout): Promise<void> {
  const file = await ask(clone, ["rev-parse", "--path-format=absolute", "--git-path", "info/exclude"]);
  const published = [...requiredFiles(layout), ...layout.kinds.map(({ directory }) => directory)];
  const rules = [
    "# forge-sync: all else here may be private.",
    "/*",
    ...published.map((name) => `!/${name}`),
  ];
  const text = `\n${rules.join("\n")}\n`;
  mkdirSync(dirname(file), { recursive: true });
  if (!readBytes(file)?.includes(text)) appendFileSync(file, text, { flush: true });
}

/**
 * If a mirror is a clone of a published history, keeps its git from picking up private files, and gives
 * what to copy. A repository that holds no commit of ours is the user's own, and is left alone.
 */
export async function prepareClone({
  dir,
  layout,
}: Mirror): Promise<{ from: string; branch: string } | undefined> {
  const gitDir = join(dir, ".git");
  if (!existsSync(gitDir)) return undefined;
  const clone = await openRepo({ gitDir });
  const findCommit = (...filter: string[]): Promise<string> =>
    ask(clone, ["rev-list", "--max-count=1", "--ignore-missing", "HEAD", ...filter, "--"]);
  if ((await findCommit(OURS)) === "") return undefined;
  await excludePrivateFiles(clone, layout);

  // A commit that was made or amended here could hold to-dos or stray files.
  const hasRemote = (await ask(clone, ["for-each-ref", "--count=1", "refs/remotes"])) !== "";
  const local = await (hasRemote ? findCommit("--not", "--remotes") : findCommit("--invert-grep", OURS));
  if (local !== "") {
    throw new PublishError(
      "ERR_HISTORY",
      `${gitDir} has a commit that is not from the remote, ${local.slice(0, 12)}. It could hold private files.`,
      { hint: `Take it off the branch, keeping your files: git -C ${shellWord(dir)} reset '@{upstream}'` },
    );
  }
  const branch = await ask(clone, ["branch", "--show-current"]);
  if (branch !== "") return { from: gitDir, branch };
  throw new PublishError(
    "ERR_HISTORY",
    `${gitDir} is not on a branch, so it is unclear which history to go on with.`,
    {
      hint: `Run: git -C ${shellWord(dir)} switch -c restored`,
    },
  );
}
