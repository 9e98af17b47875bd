import { isSpeech, loose, type Entry, type Fields, type Proposal, type ReadFile } from "@x/format";
import { checks } from "./checks.js";
import { person } from "./conversation.js";

/** The values of `detailed_merge_status` that mean more than that some rule holds the merge back. */
const MERGE_STATES = new Map<unknown, Proposal["merge"]>([
  ["mergeable", "mergeable"],
  ["conflict", "conflicts"],
  // The earlier name of "conflict".
  ["broken_status", "conflicts"],
  ["requested_changes", "changes_requested"],
]);

/** The values of `merge_status` and `detailed_merge_status` that GitLab will replace by a verdict. */
export const MERGE_STATUS_PENDING = new Set<unknown>([
  "unchecked",
  "checking",
  "preparing",
  "approvals_syncing",
  "cannot_be_merged_recheck",
]);

/** `has_conflicts` is also true where there is nothing to merge. */
function lacksCommits({ detailed_merge_status: status, diff_refs: refs }: Fields): boolean {
  const { base_sha: base, head_sha: head } = loose.record(refs);
  return status === "commits_status" || (typeof head === "string" && head === base);
}

function merge(raw: Fields): Proposal["merge"] {
  const status = raw.detailed_merge_status;
  if (lacksCommits(raw)) return "held";
  if (raw.has_conflicts === true) return "conflicts";
  if (MERGE_STATUS_PENDING.has(status)) return "unknown";
  if (typeof status === "string") return MERGE_STATES.get(status) ?? "held";
  // Before GitLab 15.6 there is only the coarse status.
  if (raw.merge_status === "cannot_be_merged") return "conflicts";
  if (raw.merge_status !== "can_be_merged") return "unknown";
  return raw.blocking_discussions_resolved === false ? "held" : "mergeable";
}

/**
 * Reviewers stay listed after their review, so only the conversation tells who still owes one. A plain comment
 * is no review: it hands the turn to the author only until they answer or push.
 */
function awaited(raw: Fields, entries: Entry[]): string[] {
  const author = person(raw.author)?.login;
  const [reviewed, commented] = [new Set<string | undefined>(), new Set<string | undefined>()];
  for (const entry of entries) {
    const login = entry.author?.login;
    if (entry.action === "pushed" || (isSpeech(entry) && login === author)) commented.clear();
    if (entry.type === "review" || typeof entry.thread?.resolved === "boolean") reviewed.add(login);
    else if (entry.type === "comment") commented.add(login);
    for (const asked of (entry.action === "review_requested" && entry.targets) || []) {
      reviewed.delete(asked);
      commented.delete(asked);
    }
  }
  return loose
    .names(raw.reviewers, "username")
    .filter((login) => !reviewed.has(login) && !commented.has(login));
}

export function proposal(raw: Fields, entries: Entry[], read: ReadFile): Proposal {
  return {
    head_sha: loose.text(raw.sha) || null,
    awaited: awaited(raw, entries),
    ...checks(raw, read),
    merge: merge(raw),
    // On an open request, `merge_user` is whoever set it to merge automatically.
    merged_by: raw.state === "merged" ? person(raw.merge_user ?? raw.merged_by) : null,
    merged_at: loose.time(raw.merged_at),
    merge_sha: loose.text(raw.merge_commit_sha ?? raw.squash_commit_sha) || null,
    base_branch: loose.text(raw.target_branch) || null,
    head_branch: loose.text(raw.source_branch) || null,
    // A merge request has only the id of its fork, and not even that once the fork is deleted.
    ...("source_project_id" in raw &&
      raw.source_project_id !== raw.target_project_id && { fork: { owner: null } }),
    ...(raw.merge_when_pipeline_succeeds === true && { auto_merge: true }),
    ...(typeof raw.source_project_id === "number" &&
      raw.source_project_id === raw.target_project_id && { pushed_by_member: true }),
  };
}
