// One item and its conversation, in words that are the same for every forge.
import type { Dialect } from "./dialect.js";
import type { Fields, ReadFile } from "./json.js";
import type { Kind, Layout } from "./layout.js";

export interface Person {
  login: string;
  /** "other" also stands for everyone on a forge whose files hold no roles. */
  role: "maintainer" | "bot" | "other";
  /** The account is gone, and `login` is the name that the mirror kept. No normaliser sets this. */
  deleted?: true;
}

export type Verdict = "approved" | "changes_requested" | "commented" | "dismissed";

export interface LineRange {
  start_line: number;
  line: number;
}

export interface Thread {
  id: string;
  path: string | null;
  /** Its last line. Null for a thread on a whole file, or on none. */
  line: number | null;
  /** Its first line, if it is on several. */
  start_line?: number;
  /** Which side `start_line` counts in, if that is not `side`. */
  start_side?: "old" | "new";
  /** The numbers that its lines had when it was written, if they have moved since. `hunk` counts in these. */
  written_on?: LineRange;
  /** Null where the forge does not say, or the thread cannot be resolved. */
  resolved: boolean | null;
  resolved_by?: Person | null;
  /** The code has changed since, so `line` is of an earlier diff. */
  outdated?: boolean;
  /** Which side of the diff `line` counts in. Default: "new". */
  side?: "old" | "new";
  /** The piece of a unified diff that ends at the line, where the forge keeps it. */
  hunk?: string;
}

/** What a forge records of a suggested change, besides the comment's text. */
export interface RecordedSuggestion {
  /** The lines that go. */
  removed: string[];
  /** The lines that come. */
  added: string[];
  applied: boolean;
}

export type Action =
  | "closed"
  | "reopened"
  | "merged"
  | "pushed"
  | "force_pushed"
  | "assigned"
  | "unassigned"
  | "review_requested"
  | "review_request_removed"
  | "labelled"
  | "unlabelled"
  | "milestoned"
  | "ready_for_review";

/** A file that is attached to a text, which need not link to it. */
export interface AttachedFile {
  name: string;
  url: string;
}

/** Why a moderator hid a comment. "other" also stands for a reason that the forge does not give. */
export const HIDDEN_REASONS = [
  "spam",
  "abuse",
  "off-topic",
  "outdated",
  "resolved",
  "duplicate",
  "low-quality",
  "other",
] as const;
export type HiddenReason = (typeof HIDDEN_REASONS)[number];

/** How many people reacted with each emoji. */
export type Reactions = Record<string, number>;

/** One step of a conversation. */
export interface Entry {
  type: "comment" | "review" | "commit" | "event";
  /**
   * Given for every comment and review. It is unique within the item, survives edits, and holds only
   * letters, digits, "-" and "_", so that it can be an anchor. Earlier texts are matched by it.
   */
  id?: string;
  /** Its permanent address on the forge. */
  url?: string | null;
  /** When others could first see it. Set only if that was after `at`, as for a comment that was drafted in a review. */
  published_at?: string;
  /** When the forge last recorded a change to a comment. */
  updated_at?: string | null;
  /** Null or "ghost" for a deleted account, and null for a commit that is linked to none. */
  author: Person | null;
  at: string | null;
  /** What was said; for an event, what happened. */
  body: string;
  attached?: AttachedFile[];
  /** Absent if there are none, or the forge's files do not count them. */
  reactions?: Reactions;
  /** The bundle's file that holds it. */
  file: string;
  verdict?: Verdict;
  /** What a dismissed review had said, where the forge tells. */
  former_verdict?: "approved" | "changes_requested";
  /** It is no review that was dismissed, but the act by which its author took an approval back. */
  withdraws_approval?: true;
  /** It was chosen as the answer to a discussion. */
  answer?: true;
  /** In the order of its text. */
  recorded_suggestions?: RecordedSuggestion[];
  /** A commit's own hash, or the head that a review was given for. */
  sha?: string;
  thread?: Thread;
  /** Only members see it, even if the project is public. No normaliser sets this. */
  restricted?: true;
  /** A moderator hid it, so the forge folds it. */
  hidden?: HiddenReason;
  /** It is spam or abuse, and its author and text are left out for this reader. No normaliser sets this. */
  withheld?: true;
  /** Set on the events that rules depend on. */
  action?: Action;
  /** Who was assigned or asked for a review, or the label or milestone that was set. */
  targets?: string[];
}

export interface Check {
  name: string;
  state: "passed" | "failed" | "pending";
  at: string | null;
  url?: string | null;
}

export interface ChangedFile {
  path: string;
  /** Set for a file that was renamed. */
  previous_path: string | null;
  status: "added" | "removed" | "modified" | "renamed";
  additions: number;
  deletions: number;
  /** Unified hunks, from the first "@@". Null for a binary file, or where the forge left the text out. */
  patch: string | null;
  /** Why there is no patch, where the mirrored code tells. */
  no_patch?: "binary" | "same text";
  /** Git's modes before and after, where the mirrored code tells that they differ, or that it is no plain file. */
  modes?: [string, string];
}

/** One move of a review's head. A forge may name only one of its two ends. */
export interface Push {
  at: string | null;
  before: string | null;
  after: string | null;
}

/** The commits that a review has been about. */
export interface Revisions {
  /** A commit of the base branch from before the review was merged. */
  base: string | null;
  /** Oldest first. */
  pushes: Push[];
  /** The time from which `pushes` lacks none. Before it there are only force pushes. Infinity if that is always so. */
  everyPushFromMs: number;
  /** For each thread on code, by its id: the commits in which its new and its old lines count. */
  threads: Map<string, { new: string | null; old?: string | null }>;
}

/** What only a pull or merge request has. */
export interface Proposal {
  head_sha: string | null;
  /** The people and teams whose review is still awaited. */
  awaited: string[];
  /** Of the current head. Null if they are not known. */
  checks: Check[] | null;
  checks_file: string;
  merge: "mergeable" | "conflicts" | "changes_requested" | "held" | "unknown";
  merged_by: Person | null;
  merged_at?: string | null;
  /** The commit that merging it made. */
  merge_sha?: string | null;
  base_branch?: string | null;
  head_branch?: string | null;
  /** Given if the branch is in another repository. `owner` is null if the files do not name them, or must not. */
  fork?: { owner: string | null };
  /** It is set to be merged once its checks and reviews allow. */
  auto_merge?: true;
  /** The forge's own merge queue has it. */
  queued?: true;
  /** Its branch is in the project itself, where only somebody with write access can have put it. */
  pushed_by_member?: true;
}

/** A link from one item to another that somebody has set. */
export interface Relation {
  /** "dependency" is for a forge that does not say which of the two waits for the other. */
  type: "blocked_by" | "blocks" | "dependency" | "parent" | "child" | "related" | "duplicate_of";
  /** Such as "#12" or "acme/tools#12". Null if the files do not name the other item, or must not. */
  reference: string | null;
  url: string | null;
}

/** What only some items have. Each field is absent where it is not set. */
export interface Particulars {
  /** Why it was locked, such as "too heated". */
  lock_reason?: string;
  /** Why it was closed, such as "not planned". */
  close_reason?: string;
  /** The day, in the forge's time zone. */
  due_on?: string;
  milestone_due_on?: string;
  pinned?: boolean;
  /** What sort of issue it is, or a discussion's category. */
  category?: string;
  weight?: number;
  severity?: string;
  time_spent_seconds?: number;
  time_estimate_seconds?: number;
  relations?: Relation[];
  poll?: { question: string; options: { text: string; votes: number }[] };
  reactions?: Reactions;
}

export interface Item extends Particulars {
  state: "open" | "closed" | "merged";
  title: string;
  body: string;
  attached?: AttachedFile[];
  author: Person | null;
  draft: boolean;
  /** Whether only members may comment. */
  locked?: boolean;
  created_at: string | null;
  updated_at: string | null;
  closed_at: string | null;
  url: string | null;
  labels: string[];
  assignees: string[];
  milestone?: string | null;
  /** How many comments the forge counts, which is known even when they are not mirrored. */
  comment_count?: number | null;
  /** Oldest first. */
  entries: Entry[];
  /** False if a file with comments or reviews is not mirrored, so that silence proves nothing. */
  conversation_known: boolean;
  proposal: Proposal | null;
}

/** A title, body, comment or review that the forge no longer shows in these words, or a deleted account's name. */
export interface EarlierText extends Pick<
  Entry,
  "attached" | "restricted" | "hidden" | "recorded_suggestions"
> {
  /** "title", "body", the `id` of the entry that held it, or the place where a name stood. */
  id: string;
  type: "title" | "body" | "comment" | "review" | "code_comment" | "name";
  change: "edited" | "deleted";
  text: string;
  author: string | null;
  created_at: string | null;
  updated_at: string | null;
  /** When a sync found it changed. */
  noticed_at: string;
  /** The thread of a code comment, with its place and its code as they were then. */
  thread?: Omit<Thread, "resolved" | "resolved_by">;
}

/** A text as an item has it now, in the terms of `EarlierText`. */
export type Text = Omit<EarlierText, "change" | "noticed_at">;

export interface Release {
  tag: string;
  at: string;
  prerelease: boolean;
}

/** A release with its texts, also one that is not out yet. */
export interface ReleaseNotes {
  tag: string;
  name: string;
  body: string;
  author: Person | null;
  at: string | null;
  draft: boolean;
  prerelease: boolean;
}

export interface Label {
  name: string;
  /** As the forge writes it. */
  color: string;
  description: string;
  /** An item can have only one label of its scope. */
  exclusive?: boolean;
}

export interface Milestone {
  title: string;
  description: string;
  state: "open" | "closed";
  created_at: string | null;
  updated_at: string | null;
  closed_at: string | null;
  due_at: string | null;
}

/** A file of a release, as the forge lists it. */
export interface ReleaseFile {
  /** No other file of the project ever has it, unlike the name. */
  id: string;
  tag: string;
  name: string;
  url: string;
  /** Null where the forge does not say. */
  bytes: number | null;
  sha256: string | null;
  /** It is only a link, which its author may have pointed at any site. */
  isLink: boolean;
}

export interface Todo {
  /** Null if it is about something that is not mirrored, such as a commit. */
  item: { kind: string; number: number } | null;
  title: string;
  action: string;
  author: Person | null;
  at: string | null;
  url: string | null;
  /** It is about a confidential item. */
  restricted?: true;
}

/** What a forge package supplies to readers. Its functions are pure and accept any JSON. */
export interface Normaliser {
  provider: string;
  layout: Layout;
  /** Raise it when the same files give another result, or a private place changes: caches are keyed by it. */
  version: number;
  /** What stands before the number of a pull or merge request. Issues have "#". */
  reviewSigil: "#" | "!";
  /** Whether every mirror of this forge holds all closed items, without being asked to. */
  mirrorsClosed: boolean;
  /** The field of an open list's row that holds its number. */
  numberField: string;
  /** What each of a bundle's other files holds, in words that can follow "its", such as "comments on code". */
  partNames?: Record<string, string>;
  /** A suggestion replaces the lines that its fence counts, as in "suggestion:-2+1", and not those of its thread. */
  suggestionsCountLines?: boolean;
  dialect?: Dialect;
  /** `raw` is the item's own file, or its row of an open list. */
  item(kind: Kind, raw: Fields, read: ReadFile): Item;
  /** A review's diff, or null if it is not mirrored. It is apart from `item`, since diffs are large. */
  diff?(read: ReadFile): ChangedFile[] | null;
  /** `raw` is a review's own file. */
  revisions?(raw: Fields, read: ReadFile): Revisions;
  /** The project's published releases, and the files of all its releases. */
  releases?: {
    file: string;
    parse(raw: unknown): Release[];
    files?(raw: unknown): ReleaseFile[];
    notes?(raw: unknown): ReleaseNotes[];
  };
  /** The labels in an item's own file that are not in the project's list, since they are its organisation's. */
  ownerLabels?(raw: Fields): Fields[];
  /** Finds the address of an uploaded file in a bundle's JSON. It only serves to tell the user of them. */
  uploadSign?: RegExp;
  todos?: { file: string; parse(raw: unknown): Todo[] };
}
