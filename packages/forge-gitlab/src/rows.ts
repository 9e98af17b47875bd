import { digest, field, listedFrom, names, textField, type Kind, type Listed, type Summary } from "@x/mirror";
import { MERGE_STATUS_PENDING } from "./model/proposal.js";
import { stateOf } from "./model/state.js";

/** What a row shows of changes that may leave `updated_at` alone: a push, a vote, a note, a resolved thread. */
const REVISION_FIELDS = [
  "state",
  "sha",
  "labels",
  "upvotes",
  "downvotes",
  "user_notes_count",
  "blocking_discussions_resolved",
];

/** Undefined while GitLab has yet to work it out, as for every open merge request after a push to its target. */
export function mergeStatusOf(request: unknown): string | undefined {
  const [coarse, detailed] = ["merge_status", "detailed_merge_status"].map((key) => textField(request, key));
  const isPending = MERGE_STATUS_PENDING.has(coarse) || MERGE_STATUS_PENDING.has(detailed);
  if (isPending || field(request, "state") !== "opened" || !(coarse ?? detailed)) return undefined;
  return field(request, "has_conflicts") === true ? "conflict" : (detailed ?? coarse ?? undefined);
}

/** The merge status comes last, so that a row which lacks one matches whichever is stored. */
function revisionOf(row: Record<string, unknown>): string {
  const status = mergeStatusOf(row);
  return `2:${digest(REVISION_FIELDS.map((key) => row[key]))}${status ? ` ${status};` : ""}`;
}

export function describeRow(kind: Kind, row: unknown): Listed {
  return listedFrom(kind, row, "iid", stateOf(field(row, "state")) === "open", revisionOf);
}

export function summarise({ kind, row, updatedAt }: Listed): Summary {
  const draft = row.draft ?? row.work_in_progress;
  return {
    state: textField(row, "state") ?? "",
    title: textField(row, "title") ?? "",
    author: textField(row, "author", "username"),
    draft: kind.isReview && typeof draft === "boolean" ? draft : null,
    created_at: textField(row, "created_at"),
    updated_at: updatedAt,
    url: textField(row, "web_url"),
    labels: names(row.labels, "name"),
    assignees: names(row.assignees, "username"),
    reviewers: names(row.reviewers, "username"),
    head_sha: textField(row, "sha"),
  };
}
