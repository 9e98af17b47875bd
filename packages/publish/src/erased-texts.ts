import { existsSync } from "node:fs";
import { join } from "node:path";
import { bundlePath, type ItemKey } from "@x/mirror/read";
import { openRepo } from "@x/push-daemon";
import { historyError } from "./errors.js";
import { HISTORY } from "./tip.js";

/** Shows every line that any commit added or removed, whatever the user's configuration says about diffs. */
const EVERY_LINE =
  "log --all --full-history --root -m --format= --patch --unified=0 --text --no-color --no-ext-diff --no-textconv".split(
    " ",
  );

/**
 * Those of `texts` that any committed version of an item holds. It looks in the mirror's history, and in
 * the `.git` of a mirror that was restored by cloning. It writes nothing, and needs no git if there is neither.
 */
export async function textsInHistory(
  dir: string,
  item: ItemKey,
  texts: readonly string[],
): Promise<string[]> {
  const gitDirs = [HISTORY, ".git"].map((name) => join(dir, name)).filter((path) => existsSync(path));
  const logs: string[] = [];
  for (const gitDir of texts.length > 0 ? gitDirs : []) {
    try {
      logs.push(await (await openRepo({ gitDir })).git([...EVERY_LINE, "--", bundlePath(item)]));
    } catch (error) {
      throw historyError(gitDir, error);
    }
  }
  // A JSON string never spans lines, so each text is whole in the diff.
  return texts.filter((text) => logs.some((log) => log.includes(JSON.stringify(text))));
}
