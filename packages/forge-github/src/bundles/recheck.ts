// Fetches the parts of a pull request that change without moving its `updated_at`.
import { digest, field, loose, settleAll, type Hint, type Patch, type Stored } from "@x/mirror";
import { commentVersion } from "../listings/review-comments.js";
import { fetchChecks, hasRows, watchOfChecks, type CheckFiles } from "./checks.js";
import { askAgain, awaitsMergeability, isSameVersion, watchFromNow } from "./mergeability.js";
import type { BundleReader } from "./reader.js";

/** The hints that the stored review comments do not reflect. */
export function missedEdits(stored: Stored, hints: readonly Hint[]): Hint[] {
  const comments = loose.records(hints.length > 0 && stored.read("review-comments.json"));
  const byId = new Map(comments.map((row) => [row.id, row]));
  return hints.filter(({ id, version }) => commentVersion(byId.get(id)) !== version);
}

/** Whether GitHub's word on merging may differ from the stored one, now that the checks have ended. */
function mayMergeDifferently(stored: Stored, pull: unknown, checks: CheckFiles): boolean {
  if (field(pull, "state") !== "open") return false;
  const mayHaveChecks = Object.values(checks).some((rows) => hasRows(rows) || rows instanceof Error);
  const wereRunning = stored.meta?.watch?.reason === "unfinished" && mayHaveChecks;
  const changed = Object.entries(checks).some(
    ([file, rows]) => hasRows(rows) && digest(rows) !== digest(stored.read(file)),
  );
  return wereRunning || changed || awaitsMergeability(pull, stored.read);
}

async function poll(reader: BundleReader, pull: unknown): Promise<Patch | "stale"> {
  const { stored, repository } = reader;
  const isDaily = stored.meta?.watch?.reason === "approved";
  // Asking first gives GitHub the time to work out an answer while the checks are fetched.
  let latest = isDaily ? await reader.object("pull.json", `/pulls/${stored.number}`) : pull;
  if (!isSameVersion(latest, pull)) return "stale";
  const statuses = isDaily && repository.authenticated ? "ask" : "if-likely";
  const checks = await fetchChecks(reader, pull, { runs: "ask", statuses });
  const watch = watchOfChecks(checks, pull, reader.since);
  const asksAgain = isDaily
    ? field(latest, "mergeable") === null
    : watch?.reason !== "unfinished" && mayMergeDifferently(stored, pull, checks);
  if (asksAgain) latest = await askAgain(reader);
  if (latest === undefined) return { files: { ...checks }, watch: watchFromNow(reader) };
  if (!isSameVersion(latest, pull)) return "stale";
  // For some pull requests GitHub never has an answer, so only a new null earns a look in the next run.
  const isNewlyUnknown = field(pull, "mergeable") !== null && awaitsMergeability(latest, stored.read);
  return {
    files: { ...checks, ...(latest !== pull && { "pull.json": latest }) },
    watch: watch ?? (isNewlyUnknown ? watchFromNow(reader) : undefined),
  };
}

export async function recheckPull(
  reader: BundleReader,
  edits: readonly Hint[],
  polls: boolean,
): Promise<Patch | "stale"> {
  const pull = reader.stored.read("pull.json");
  if (pull === undefined) return "stale";
  const [comments, polled] = await settleAll([
    edits.length > 0
      ? reader.list("review-comments.json", `/pulls/${reader.stored.number}/comments`)
      : undefined,
    polls ? poll(reader, pull) : undefined,
  ]);
  // The comments may all have been deleted since the feed showed one. A whole fetch gets the count that tells.
  if (polled === "stale" || comments?.length === 0) return "stale";
  return { ...polled, files: { ...polled?.files, ...(comments && { "review-comments.json": comments }) } };
}
