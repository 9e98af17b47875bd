// What a forge package supplies to a restore: one project on a server, which can be read and written to.
import type { Fields } from "./json.js";
import type { Kind } from "./layout.js";
import { loose } from "./loose.js";
import type { Entry, Item, Label, Milestone, Normaliser, ReleaseNotes } from "./model.js";

/** An issue, or a real pull or merge request. */
export interface Place {
  isReview: boolean;
  number: number;
}

export interface TargetProject {
  id: number | null;
  createdAt: string | null;
  /** The address of its web page, without a final slash. */
  webUrl: string;
  /** Only its members can see it. One that every account of the server can see is not private. */
  isPrivate: boolean;
  /** Undefined if the forge does not say. */
  mayWrite: boolean | undefined;
  mayAdminister: boolean;
  turnedOff: ("issues" | "reviews" | "releases" | "wiki")[];
}

/** What a write makes, as far as a forge's limits tell writes apart. A "file" is one of LFS, which has no such limits. */
export type WriteKind = "item" | "text" | "other" | "file";

/** The most writes of these kinds that a forge takes in any such span of time. */
export interface WriteLimit {
  kinds: readonly WriteKind[];
  count: number;
  perMs: number;
}

export interface TargetRules {
  /** The forge's name, for people. */
  forge: string;
  /** "!" if reviews have a sequence of numbers of their own. */
  reviewSigil: "#" | "!";
  maxTextBytes: number;
  maxReleaseNotesBytes: number;
  maxReleaseFiles: number;
  /** Whether a comment can be written as a reply within a thread on code. */
  hasReplies: boolean;
  hasLocks: boolean;
  hasDraftReleases: boolean;
  /** Whether a comment on code may stand on a line that the review's diff does not show. */
  commentsOnAnyLine: boolean;
  labelsIgnoreCase: boolean;
  /** Whether an administrator can import into it what `exportForGitea` writes. */
  hasImporter: boolean;
  /** If the base branch has one of these files, a new review that is no draft asks people for their verdicts. */
  codeOwnerFiles: readonly string[];
  limits: readonly WriteLimit[];
}

/** It has no entries. */
export type FoundItem = Place & Item;

export interface FoundFile {
  name: string;
  url: string;
  /** Null where the forge does not say. */
  bytes: number | null;
}

export interface FoundRelease extends ReleaseNotes {
  id: string;
  files: FoundFile[];
}

export interface NewItem extends Place {
  title: string;
  body: string;
  isClosed: boolean;
  createdAt: string | null;
  labels: { name: string; id: number }[];
  milestoneId: number | undefined;
  /** Given if it is a review. Both branches have been pushed. */
  proposal?: { head: string; base: string; draft: boolean } | undefined;
}

/** A line of a review's last diff. A line that did not change has both numbers, if the diff shows it. */
export interface DiffLine {
  head: string;
  path: string;
  oldPath: string;
  side: "old" | "new";
  newLine: number | undefined;
  oldLine: number | undefined;
}

export interface NewText {
  body: string;
  at: string | null;
  line?: DiffLine | undefined;
  /** The id of the thread that it answers. */
  thread?: string | undefined;
}

export interface LocalFile {
  path: string;
  name: string;
  bytes: number;
  contentType: string;
}

/** What follows it in an address is a hash, a range, a ref with a file's path, a page's name, a tag, or a tag with a file's name. */
export type PageView = "commit" | "compare" | "file" | "raw" | "wiki" | "release" | "download";

/** The path of a page within a project, as GitHub and Gitea have it. `fileWord` is the one word in which they differ. */
export function pagePath(view: PageView, rest: string, fileWord: string): string {
  const words: Partial<Record<PageView, string>> = {
    file: fileWord,
    release: "releases/tag",
    download: "releases/download",
  };
  return `/${words[view] ?? view}/${rest}`;
}

/** The nearest topics that GitHub and Gitea both take. */
export function plainTopics(topics: readonly string[]): string[] {
  const plain = topics.map((topic) =>
    topic
      .toLowerCase()
      .replace(/[^a-z\d]+/g, "-")
      .replace(/^-/, "")
      .slice(0, 35),
  );
  return [...new Set(plain)].filter(Boolean);
}

/** How git reaches one of the project's repositories. `ca` holds the authorities to trust, as PEM. */
export interface TargetRemote {
  url: string;
  headers: Record<string, string>;
  secrets: string[];
  ca?: string | undefined;
}

export interface TargetGit {
  remote(repository: "code" | "wiki"): Promise<TargetRemote>;
  /** Gives the hashes of those LFS files that the server lacks. */
  lackingLfs(files: readonly { oid: string; size: number }[]): Promise<string[]>;
  /** Does nothing if the server has the file. Its name is its hash. */
  uploadLfs(file: LocalFile): Promise<void>;
}

/**
 * A write is sent once. It throws an error with the answer's `status`, or with the code ERR_RATE_LIMITED and perhaps
 * `retryInMs`; after any other error it may have landed. `isRepeat` says that an earlier attempt may have left a remnant.
 */
export interface Target {
  project: TargetProject;
  rules: TargetRules;
  git: TargetGit;
  /** The nearest name that the forge allows. */
  labelName(name: string): string;
  itemUrl(place: Place): string;
  pageUrl(view: PageView, rest: string): string;
  /** A host that leads to this one, and to which a link makes no back-link. */
  quietHost?: string | undefined;

  /** As they are now. The topics are undefined if the forge does not tell them. */
  about(): Promise<{ description: string; topics: string[] | undefined }>;
  items(): Promise<FoundItem[]>;
  item(place: Place): Promise<FoundItem | undefined>;
  /** The comments and reviews that everybody sees. */
  texts(place: Place): Promise<Entry[]>;
  labels(): Promise<(Label & { id: number })[]>;
  milestones(): Promise<(Milestone & { id: number })[]>;
  releases(): Promise<FoundRelease[]>;

  turnOffCi(): Promise<void>;
  /** Ends once the forge has taken note of a first push. */
  awaitCode?(): Promise<void>;
  describe(about: {
    description?: string;
    website?: string;
    topics: string[];
    branch?: string;
  }): Promise<void>;
  /** Makes a first page, where git can push to no wiki that lacks one. */
  beginWiki?(): Promise<void>;
  /** Each gives the id by which an item names it. */
  addLabel(label: Label): Promise<number>;
  addMilestone(milestone: Milestone): Promise<number>;
  closeMilestone(id: number): Promise<void>;
  /** Gives the number that the forge chose. */
  addItem(item: NewItem): Promise<number>;
  /** Whether `addItem` may leave something for `updateItem` to set. */
  needsUpdate(item: Pick<NewItem, "isReview" | "isClosed">): boolean;
  updateItem(item: NewItem): Promise<void>;
  lockItem(place: Place): Promise<void>;
  /** Gives the id of the thread that it stands in, if a reply needs one. */
  addText(place: Place, text: NewText, isRepeat: boolean): Promise<string | null>;
  /** Gives its id. */
  addRelease(release: ReleaseNotes): Promise<string>;
  /** Gives the file's address. */
  addReleaseFile(release: { id: string; tag: string }, file: LocalFile, isRepeat: boolean): Promise<string>;
  /** Where a forge keeps the files that texts link to. Without this, they become files of a release. */
  uploads?: {
    /** Gives the file's address. */
    add(file: LocalFile): Promise<string>;
    /** Undefined if the address leads to no upload of this project. */
    bytesAt(url: string): Promise<number | undefined>;
  };
}

/** One kind of forge that can be restored into. */
export interface TargetForge<Options> {
  /** The public servers that are known to be of this kind. */
  hosts: readonly string[];
  /** Undefined if the server is of another kind, or has no such project. `address` is the project's web page. */
  open(address: URL, options: Options): Promise<Target | undefined>;
}

/** `row` is the item's own JSON, or its row of a list. */
export function foundItem(normaliser: Normaliser, kind: Kind, row: Fields): FoundItem {
  const item = normaliser.item(kind, row, () => undefined);
  return { ...item, isReview: kind.isReview, number: Number(row[normaliser.numberField]) };
}

/** Every forge has these under the same names. */
export function foundAbout({ description, topics }: Fields = {}): Awaited<ReturnType<Target["about"]>> {
  return {
    description: loose.text(description),
    topics: Array.isArray(topics) ? loose.names(topics, "") : undefined,
  };
}

/** `key` is the field by which the forge's API names a release. */
export function foundReleases(
  { releases }: Normaliser,
  rows: readonly Fields[],
  key: string,
): FoundRelease[] {
  return rows.flatMap((row) =>
    (releases?.notes?.([row]) ?? []).map((notes) => ({
      ...notes,
      id: String(row[key]),
      files: releases?.files?.([row]) ?? [],
    })),
  );
}

/** Gives labels or milestones their field `key` as `id`. */
export function withIds<T>(
  parse: (rows: unknown) => T[],
  rows: readonly Fields[],
  key = "id",
): (T & { id: number })[] {
  return parse(rows).map((each, at) => ({ ...each, id: loose.integer(rows[at]?.[key]) ?? 0 }));
}
