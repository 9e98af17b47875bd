// What a restored project must hold. Each route says so in these terms, and one check serves both.
import {
  printable,
  type Entry,
  type Item,
  type Label,
  type LocalFile,
  type Milestone,
  type Place,
  type Verdict,
} from "@x/format";
import type { aboutOf } from "../about.js";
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
  isDraft?: boolean | undefined;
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
  prerelease: boolean;
  files: readonly LocalFile[];
}

export interface Expected {
  items: Iterable<ExpectedItem>;
  /** How many those are. */
  total: number;
  about: ReturnType<typeof aboutOf>;
  labels: readonly Label[];
  /** The target may have had a label already, which then looks as it did. */
  keepsOwnLabels?: boolean;
  milestones: readonly Milestone[];
  releases: readonly ExpectedRelease[];
  /** By name, the files whose addresses the target chooses. */
  attachments: ReadonlyMap<string, LocalFile>;
  /** The paths of repositories with just the refs that the target must have. */
  repositories: { code: string | undefined; wiki: string | undefined; lfs: readonly LocalFile[] };
  /** What the target is known not to keep, in whole sentences. */
  notKept: string[];
}

export function nameOfText({ type, author, at, body }: Entry): string {
  // One person may write several texts in a minute.
  const start = printable(body.trimStart().slice(0, 100), 30);
  return `the ${type} by ${loginOf(author)} of ${describeTime(at)}${start && ` ("${start}")`}`;
}
