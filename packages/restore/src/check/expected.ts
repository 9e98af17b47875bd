// What a restored project must hold. Each route says so in these terms, and one check serves both.
import type { Entry, Item, LocalFile, Milestone, Place, Verdict } from "@x/format";
import { describeTime, loginOf } from "../remarks.js";

export interface ExpectedText {
  /** What people call it, such as "the comment by ada of 2020-01-02 10:00 UTC". */
  name: string;
  body: string;
  /** What it is instead, if the target refused to put it on its line. */
  bodyOffLine?: string | undefined;
  /** The text is found by this, or without one by its words and its time. */
  marker?: string | undefined;
  /** Given if the target keeps it. */
  at?: string | undefined;
  verdict?: Verdict | undefined;
  line?: { path: string; number: number } | undefined;
}

export interface ExpectedItem {
  /** Its path in the mirror. */
  name: string;
  place: Place;
  title: string;
  body: string;
  state: Item["state"];
  isLocked: boolean;
  /** Given if the target keeps it. */
  createdAt?: string | undefined;
  labels: string[];
  milestone: string | undefined;
  texts: ExpectedText[];
}

interface ExpectedRelease {
  tag: string;
  name: string;
  body: string;
  draft: boolean;
  files: readonly LocalFile[];
}

export interface Expected {
  items: Iterable<ExpectedItem>;
  /** How many those are. */
  total: number;
  labels: readonly { name: string }[];
  milestones: readonly Pick<Milestone, "title" | "state">[];
  releases: readonly ExpectedRelease[];
  /** By name, the files whose addresses the target chooses. */
  attachments: ReadonlyMap<string, LocalFile>;
  /** The paths of repositories with just the refs that the target must have. */
  repositories: { code: string | undefined; wiki: string | undefined; lfs: readonly LocalFile[] };
  /** What the target is known not to keep, in whole sentences. */
  notKept: string[];
}

export function nameOfText({ type, author, at }: Pick<Entry, "type" | "author" | "at">): string {
  return `the ${type} by ${loginOf(author)} of ${describeTime(at)}`;
}
