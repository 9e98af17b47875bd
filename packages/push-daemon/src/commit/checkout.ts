import { tryGit } from "@x/git";
import { gitFailed, TransactionError } from "../errors.js";
import { runGit } from "../git/run.js";
import { forgetUpdate, recordUpdate } from "./recovery.js";
import type { Change } from "./tree.js";
import { obstacle, prefixes, type Checkout } from "./work-tree.js";

/** Git checks every path before it touches any, so after one of these refusals there is nothing to undo. */
const REFUSED =
  /not uptodate|would be (overwritten|removed)|would lose|overlaps with|current index|index\.lock/;

function refusal(detail: string): TransactionError {
  return new TransactionError("local_changes", `Nothing was committed, to protect the work tree: ${detail}`);
}

/** Git itself protects edits and untracked files, but overwrites ignored files without a word. */
async function protectIgnoredFiles(checkout: Checkout, changes: Change[]): Promise<void> {
  const added = changes.filter((change) => change.kind === "added");
  const obstacles = new Set(added.flatMap((change) => obstacle(checkout.cwd, change.path) ?? []));
  if (obstacles.size === 0) return;
  const untracked = (await runGit(checkout, ["ls-files", "--others", "-z"])).split("\0");
  const victim = untracked.find((path) => prefixes(path).some((prefix) => obstacles.has(prefix)));
  if (victim !== undefined) throw refusal(`the untracked file ${JSON.stringify(victim)} is in the way.`);
}

/**
 * Brings the index and files from one commit to the next, or else changes nothing. Other edits stay.
 * Call `forgetUpdate` once the branch has moved.
 */
export async function updateCheckout(
  checkout: Checkout,
  from: string,
  to: string,
  changes: Change[],
): Promise<void> {
  await protectIgnoredFiles(checkout, changes);
  const merge = ["read-tree", "-m", "-u", "--no-recurse-submodules", from, to];
  /** Resolves to git's reason if it refused. */
  async function attempt(): Promise<string | undefined> {
    await recordUpdate(checkout, from, to);
    const { ok, stderr } = await tryGit(checkout, merge);
    if (ok) return undefined;
    if (!REFUSED.test(stderr)) throw gitFailed(merge, stderr);
    forgetUpdate(checkout, from, to);
    return stderr;
  }
  if ((await attempt()) === undefined) return;
  // A file that was merely touched counts as edited until the index is refreshed.
  // If that fails, so does the second attempt, which says why.
  await runGit(checkout, ["update-index", "-q", "--refresh"]).catch(() => undefined);
  const reason = await attempt();
  if (reason !== undefined) throw refusal(reason);
}
