// One item and its conversation, in words that are the same for every forge.
import { names } from "./fields.js";
import { isRecord } from "./format/json.js";
import type { Kind, Layout } from "./format/layout.js";

export interface Person {
  login: string;
  /** "other" also stands for everyone on a forge whose files hold no roles. */
  role: "maintainer" | "bot" | "other";
}

export type Verdict = "approved" | "changes_requested" | "commented" | "dismissed";

export interface Thread {
  id: string;
  path: string | null;
  line: number | null;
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
  /** When the forge last recorded a change to a comment. */
  updated_at?: string | null;
  /** Null for a deleted account, or a commit that is linked to none. */
  author: Person | null;
  at: string | null;
  /** What was said; for an event, what happened. */
  body: string;
  attached?: AttachedFile[];
  /** The bundle's file that holds it. */
  file: string;
  verdict?: Verdict;
  /** A commit's own hash, or the head that a review was given for. */
  sha?: string;
  thread?: Thread;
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
}

export interface Item {
  state: "open" | "closed" | "merged";
  title: string;
  body: string;
  attached?: AttachedFile[];
  author: Person | null;
  draft: boolean;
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

/** A title, body, comment or review that the forge no longer shows in these words. */
export interface EarlierText {
  /** "title", "body", or the `id` of the entry that held it. */
  id: string;
  type: "title" | "body" | "comment" | "review" | "code_comment";
  change: "edited" | "deleted";
  text: string;
  author: string | null;
  created_at: string | null;
  updated_at: string | null;
  /** When a sync found it changed. */
  noticed_at: string;
  /** The thread of a code comment, and the file that it is about. */
  thread?: { id: string; path: string | null; line: number | null };
}

export interface Release {
  tag: string;
  at: string;
  prerelease: boolean;
}

export interface Todo {
  /** Null if it is about something that is not mirrored, such as a commit. */
  item: { kind: string; number: number } | null;
  title: string;
  action: string;
  author: Person | null;
  at: string | null;
  url: string | null;
}

/** Gives a bundle's parsed file, or undefined if it is missing, damaged or unavailable. */
export type ReadFile = (file: string) => unknown;

/** What a forge package supplies to readers. Its functions are pure and accept any JSON. */
export interface Normaliser {
  provider: string;
  layout: Layout;
  /** Raise it when the same files give another result: caches are keyed by it. */
  version: number;
  /** What stands before the number of a pull or merge request. Issues have "#". */
  reviewSigil: "#" | "!";
  /** Whether every mirror of this forge holds all closed items, without being asked to. */
  mirrorsClosed: boolean;
  /** The field of an open list's row that holds its number. */
  numberField: string;
  /** `raw` is the item's own file, or its row of an open list. */
  item(kind: Kind, raw: Fields, read: ReadFile): Item;
  /** A review's diff, or null if it is not mirrored. It is apart from `item`, since diffs are large. */
  diff?(read: ReadFile): ChangedFile[] | null;
  /** The project's published releases. */
  releases?: { file: string; parse(raw: unknown): Release[] };
  todos?: { file: string; parse(raw: unknown): Todo[] };
}

export type Fields = Record<string, unknown>;

/** A time in whole seconds, on a day that every month has. */
const PLAIN_UTC = /^\d{4}-(0[1-9]|1[0-2])-(0[1-9]|1\d|2[0-8])T([01]\d|2[0-3]):[0-5]\d:[0-5]\dZ$/;

/** Reads JSON of unknown shape: a value of the wrong type counts as absent. */
export const loose = {
  record: (value: unknown): Fields => (isRecord(value) ? value : {}),
  records: (value: unknown): Fields[] => (Array.isArray(value) ? value.filter(isRecord) : []),
  text: (value: unknown): string => (typeof value === "string" ? value : ""),
  integer: (value: unknown): number | null => (Number.isSafeInteger(value) ? (value as number) : null),
  names,
  /** In UTC with milliseconds, so that times compare as text. */
  time: (value: unknown): string | null => {
    const text = loose.text(value);
    // Most times have this form, and need none of the slow parsing and formatting.
    if (PLAIN_UTC.test(text)) return `${text.slice(0, 19)}.000Z`;
    const ms = Date.parse(text);
    return Number.isNaN(ms) ? null : new Date(ms).toISOString();
  },
  /** Only an address that is safe to link to. */
  url: (value: unknown): string | null =>
    typeof value === "string" && /^https?:\/\/[^\s\p{C}]+$/iu.test(value) ? value : null,
};

/** Ordinary accounts that programs use are known only by their names. */
export function hasBotName(login: string): boolean {
  return /(\[bot\]|[-_.](ro)?bot)$|^(dependabot|renovate(bot)?)$/i.test(login);
}

/** Oldest first. Entries of the same moment keep their order, and undated ones come last. */
export function inOrder(entries: Entry[]): Entry[] {
  const key = (entry: Entry): string => entry.at ?? "~";
  return entries.toSorted((a, b) => Number(key(a) > key(b)) - Number(key(a) < key(b)));
}

/** Whether an entry is somebody's own words or verdict. */
export function isSpeech(entry: Entry): boolean {
  return entry.type === "comment" || entry.type === "review";
}
