/** A list that may be incomplete. A null in it stands for the values that are not known. */
export type Values = readonly (string | null)[];

/** What the fields are read from. Times are as `toISOString` writes them, and null where unknown. */
export interface Searchable {
  /** The project's whole name. */
  source: string;
  kind: string;
  number: number;
  state: string;
  draft: boolean;
  locked: boolean;
  author: string | null;
  labels: readonly string[];
  assignees: readonly string[];
  milestone: string | null;
  /** How many it has. Null if unknown. */
  comments: number | null;
  created_at: string | null;
  updated_at: string | null;
  closed_at: string | null;
  commenters: Values;
  mentioned: Values;
  /** Only a pull or merge request has this. */
  review?: SearchableReview;
}

/** Whatever is null here is not known. */
export interface SearchableReview {
  checks: "passed" | "failed" | "pending" | "none" | null;
  conflicts: boolean | null;
  verdict: "approved" | "changes_requested" | "commented" | "none" | null;
  base_branch: string | null;
  head_branch: string | null;
  /** Those who have reviewed. */
  reviewers: Values;
  /** Those whose review is requested. */
  awaited: Values;
  /** The changed files, and those that threads are about. */
  paths: Values;
}
