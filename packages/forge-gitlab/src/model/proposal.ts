import {
  isRecord,
  isSpeech,
  loose,
  type Check,
  type Entry,
  type Fields,
  type Proposal,
  type ReadFile,
} from "@x/mirror/read";
import { person } from "./conversation.js";

const PIPELINE_FILE = "pipeline.json";

function check(pipeline: Fields): Check {
  const { status } = pipeline;
  const failed = status === "failed" || status === "canceled";
  return {
    name: loose.text(pipeline.name) || `pipeline ${loose.integer(pipeline.id) ?? ""}`.trim(),
    state: failed ? "failed" : status === "success" ? "passed" : "pending",
    at: loose.time(pipeline.finished_at ?? pipeline.updated_at),
  };
}

/** A merged-results or merge-train pipeline runs on a commit of its own. */
function isOfHead(pipeline: Fields, raw: Fields): boolean {
  const { sha = raw.sha, ref } = pipeline;
  return sha === raw.sha || /^refs\/merge-requests\/\d+\/(merge|train)$/.test(loose.text(ref));
}

function checks(raw: Fields, file: unknown): Pick<Proposal, "checks" | "checks_file"> {
  if (isRecord(file) && file.unavailable === undefined) {
    return { checks: isOfHead(file, raw) ? [check(file)] : null, checks_file: PIPELINE_FILE };
  }
  // Without leave to read pipelines, `head_pipeline` is absent rather than null.
  if (file === null && raw.head_pipeline === null) return { checks: [], checks_file: PIPELINE_FILE };
  const head = loose.record(raw.head_pipeline);
  const failed = check(head).state === "failed" && isOfHead(head, raw);
  return { checks: failed ? [check(head)] : null, checks_file: "merge-request.json" };
}

const UNDECIDED = new Set<unknown>(["unchecked", "checking", "preparing", "approvals_syncing"]);

function merge(raw: Fields): Proposal["merge"] {
  const status = raw.detailed_merge_status;
  if (raw.has_conflicts === true || status === "conflict") return "conflicts";
  if (status === "mergeable") return "mergeable";
  if (status === "requested_changes") return "changes_requested";
  if (typeof status === "string") return UNDECIDED.has(status) ? "unknown" : "held";
  // Before GitLab 15.6 there is only the coarse status.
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
    ...checks(raw, read(PIPELINE_FILE)),
    merge: merge(raw),
    // On an open request, `merge_user` is whoever set it to merge automatically.
    merged_by: raw.state === "merged" ? person(raw.merge_user ?? raw.merged_by) : null,
  };
}
