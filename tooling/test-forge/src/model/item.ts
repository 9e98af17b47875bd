import type { ChangedFile } from "../content/git.js";
import type { Milestone } from "./planning.js";

/** A review is a pull request or a merge request. */
export type Kind = "issue" | "review";
export type State = "open" | "closed" | "merged";
export type Verdict = "approved" | "changes_requested" | "commented";
export type CheckResult = "success" | "failure" | "cancelled";

export interface ItemRef {
  kind: Kind;
  number: number;
}

/** What lists filter and sort by. Times are epoch milliseconds. */
export interface Item extends ItemRef {
  id: number;
  state: State;
  createdAt: number;
  updatedAt: number;
  /** The last change of any sort, including those that leave `updatedAt` alone. */
  activeAt: number;
  /** Deleted, transferred or hidden. */
  gone?: boolean;
  /** A seeded item holds only the means to make its content, until something changes it. */
  content: Content | (() => Content);
}

export interface Content {
  title: string;
  body: string | null;
  author: string;
  labels: string[];
  assignees: string[];
  /** When the body was last edited. */
  editedAt?: number;
  milestone?: Milestone;
  thumbsUp: number;
  locked: boolean;
  closed?: { at: number; by: string };
  /** Oldest first. */
  entries: Entry[];
  // The rest means something only in a review.
  reviewers: string[];
  draft: boolean;
  /** Null while the forge is still working it out. */
  mergeable: boolean | null;
  baseSha: string;
  commits: Commit[];
  fileCount: number;
  /** Of a review of real commits. Those of any other are made up from `fileCount`. */
  files?: ChangedFile[];
  /** Oldest first. */
  pipelines: Pipeline[];
  /** GitHub's legacy commit statuses, oldest first. */
  statuses?: Status[];
  fork?: Fork;
  /** Given for a review that was opened through the API. */
  branches?: { head: string; base: string } | undefined;
}

export interface Status {
  id: number;
  sha: string;
  context: string;
  state: "pending" | "success" | "failure" | "error";
  at: number;
}

export type Fork = "public" | "private" | "deleted";

export interface Commit {
  sha: string;
  author: string;
  message: string;
  at: number;
}

/** A GitLab pipeline, or a GitHub check suite. */
export interface Pipeline {
  id: number;
  sha: string;
  createdAt: number;
  updatedAt: number;
  jobs: Job[];
}

export interface Job {
  id: number;
  name: string;
  finished?: { at: number; result: CheckResult };
}

interface Authored {
  id: number;
  by: string;
  at: number;
}

interface Text {
  body: string;
  editedAt: number;
  thumbsUp: number;
  /** Why a moderator hid it. Only GitHub can. */
  hiddenAs?: string;
}

export type EntryFields =
  | ({ type: "comment" } & Text)
  | ({ type: "review-comment" } & Text & ThreadPosition)
  /** `implied` is the empty review that GitHub wraps around a lone review comment. */
  | { type: "review"; verdict: Verdict; body: string; sha: string; implied?: boolean }
  | { type: "labeled" | "unlabeled"; label: string }
  | { type: "assigned" | "unassigned" | "review-requested"; login: string }
  | { type: "renamed"; from: string; to: string }
  | { type: "pushed"; commits: Commit[]; force: boolean; before: string }
  | { type: "cross-referenced"; source: Item }
  | { type: "referenced"; sha: string }
  | { type: "closed" | "reopened" | "merged" | "locked" | "drafted" | "readied" | "threads-resolved" }
  /** Sent as it is, on the forge that it was written for. */
  | { type: "raw"; json: Record<string, unknown> }
  /** Takes a place on a GitLab page, but the reader may not see it. */
  | { type: "hidden"; among: "discussions" | "label-events" };

interface ThreadPosition {
  /** The id of the thread's first comment. */
  threadId: number;
  reviewId: number;
  path: string;
  line: number;
  /** The line is one that the review removes. */
  isOld?: boolean | undefined;
  sha: string;
  /** In a review of real commits: the line that it was written on, as a piece of a diff. */
  hunk?: string | undefined;
  resolved?: { at: number; by: string };
}

export type Entry = Authored & EntryFields;
export type EntryOf<Type extends Entry["type"]> = Entry & { type: Type };

export function entriesOf<Type extends Entry["type"]>(content: Content, ...types: Type[]): EntryOf<Type>[] {
  return content.entries.filter((entry): entry is EntryOf<Type> => types.includes(entry.type as Type));
}

export function blankContent(title: string, body: string | null, author: string): Content {
  return {
    title,
    body,
    author,
    labels: [],
    assignees: [],
    thumbsUp: 0,
    locked: false,
    entries: [],
    reviewers: [],
    draft: false,
    mergeable: true,
    baseSha: "",
    commits: [],
    fileCount: 0,
    pipelines: [],
  };
}

export function headSha(content: Content): string {
  return content.commits.at(-1)?.sha ?? content.baseSha;
}

export function pipelineResult({ jobs }: Pipeline): CheckResult | "running" {
  const results = jobs.map((job) => job.finished?.result ?? "running");
  return (["running", "failure", "cancelled"] as const).find((worst) => results.includes(worst)) ?? "success";
}

/** Who stands by a verdict: each person's latest one counts, and mere comments change nothing. */
export function holdersOf(content: Content, verdict: Verdict): string[] {
  const decisive = entriesOf(content, "review").filter((review) => review.verdict !== "commented");
  const latest = new Map(decisive.map((review) => [review.by, review.verdict]));
  return [...latest.keys()].filter((login) => latest.get(login) === verdict);
}
