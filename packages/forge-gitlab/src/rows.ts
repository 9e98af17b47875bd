import { digest, field, listedFrom, names, textField, type Kind, type Listed, type Summary } from "@x/mirror";

/** What a row shows of changes that may leave `updated_at` alone: a push, a vote, a resolved thread, a conflict. */
const TELLTALES = [
  "state",
  "sha",
  "labels",
  "upvotes",
  "downvotes",
  "user_notes_count",
  "blocking_discussions_resolved",
  "has_conflicts",
  "detailed_merge_status",
];

export function describeRow(kind: Kind, row: unknown): Listed {
  const open = field(row, "state") === "opened";
  return listedFrom(kind, row, "iid", open, (record) => digest(TELLTALES.map((key) => record[key])));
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
