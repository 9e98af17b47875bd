import { codeOf, digest, field, settleAll, type Hint, type Patch, type Stored } from "@x/mirror";
import type { BundleReader } from "./bundle-reader.js";
import { diffOf } from "./bundles.js";
import { fetchChecks, watchOf } from "./checks.js";
import { commentVersion } from "./listings.js";

/** Whether the stored review comments differ from what the feed showed. */
export function lacksEdits(stored: Stored, hints: readonly Hint[]): boolean {
  const comments = hints.length > 0 ? stored.read("review-comments.json") : undefined;
  const versions = new Map((Array.isArray(comments) ? comments : []).map((row) => [field(row, "id"), row]));
  return hints.some(({ id, version }) => commentVersion(versions.get(id)) !== version);
}

/** Whether GitHub's word on merging may differ from the stored one, now that the checks have ended so. */
function awaitsVerdict(stored: Stored, pull: unknown, checks: unknown[], failed: boolean): boolean {
  if (field(pull, "state") !== "open") return false;
  const wereRunning = stored.meta?.watch?.reason === "unfinished" && checks.length > 0;
  const changed = wereRunning || digest(checks) !== digest(stored.read("check-runs.json"));
  return changed || (!failed && field(pull, "mergeable") === null);
}

/** Fetches the parts of a pull request that change without moving its `updated_at`. */
export async function recheckPull(
  reader: BundleReader,
  stored: Stored,
  wanted: { comments: boolean; checks: boolean },
): Promise<Patch | "stale"> {
  const pull = stored.read("pull.json");
  if (pull === undefined) return "stale";
  const path = `/pulls/${stored.number}`;
  const [comments, checks] = await settleAll([
    wanted.comments ? reader.list("review-comments.json", `${path}/comments`) : undefined,
    wanted.checks ? fetchChecks(reader, pull) : undefined,
  ]);
  const files: Patch["files"] = {
    ...(comments && { "review-comments.json": comments }),
    ...(checks && { "check-runs.json": checks }),
  };
  const watch = checks && watchOf(checks, pull, reader.since);
  if (checks && watch?.reason !== "unfinished" && awaitsVerdict(stored, pull, checks, watch !== undefined)) {
    const latest = await reader.object("pull.json", path).catch((error: unknown) => {
      if (codeOf(error) !== "ERR_RATE_LIMITED") throw error;
    });
    // The checks are kept, and the watch goes on until there is quota for the verdict.
    if (latest === undefined)
      return { files, watch: { reason: "unfinished", since: String(field(pull, "updated_at")) } };
    if (diffOf(latest) !== diffOf(pull) || field(latest, "updated_at") !== field(pull, "updated_at"))
      return "stale";
    files["pull.json"] = latest;
  }
  return { files, watch };
}
