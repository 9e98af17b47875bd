import { derivedSha } from "../content/git.js";
import type { ServerOptions } from "../http/server.js";
import type { By, OpenedItem, ReviewOptions } from "../model/conversation.js";
import type { Forge } from "../model/forge.js";
import {
  entriesOf,
  headSha,
  type Content,
  type EntryOf,
  type Item,
  type ItemRef,
  type Verdict,
} from "../model/item.js";
import { people } from "../model/people.js";
import type { Milestone } from "../model/planning.js";
import { Project } from "../model/project.js";
import type { Feature, Rules } from "../model/store.js";

export interface ForgejoOptions extends ServerOptions {
  /** The README lists how the two differ. */
  flavour?: "forgejo" | "gitea";
  /** The most rows on a page. Default: 50. */
  maxItems?: number;
  /** The server's time zone, in minutes east of UTC. Default: 120. */
  zoneMinutes?: number;
  /** Such as "/git", for an instance below a path. */
  subPath?: string;
  /** Codeberg's proxy allows 2,000 requests in ten minutes. Default: no limit. */
  requestsPerWindow?: number;
  requiresSignIn?: boolean;
}

/** What repositories and routes need of the forge. */
export interface ForgejoHost extends Forge<ForgejoRepository> {
  readonly options: ForgejoOptions;
  /** The root that the server writes into addresses, which is not the one that it is reached by. */
  readonly webRoot: string;
}

export interface Upload {
  id: number;
  uuid: string;
  name: string;
  content: string;
  at: number;
  /** The id of the item or comment that it is attached to. */
  owner: number;
  item: Item;
}

/** A review that its author has not submitted, with its code comments. */
export interface PendingReview {
  id: number;
  by: string;
  at: number;
  commentIds: number[];
  /** Only a review that was started through the API has one. */
  body?: string;
}

/** The timeline shows such a review's body to everybody, and the pull request counts it as if it were submitted. */
export function isOnTimeline({ body }: PendingReview): boolean {
  return body !== undefined;
}

/** A repository's state, and the changes that only Forgejo and Gitea know. */
export abstract class ForgejoRepository extends Project {
  declare readonly forge: ForgejoHost;
  readonly bot = "sample-updater-bot";
  readonly rules: Rules = {
    moves: {
      record: "always",
      note: "always",
      push: "always",
      "cross-reference": "always",
      "note-deleted": "never",
      "review-comment-edited": "never",
      "threads-resolved": "never",
      unnoticed: "never",
    },
    resolutionMs: 1000,
    sharedNumbers: true,
    reviewDir: "pulls",
    reviewAnswersRequest: true,
  };
  readonly createdAt = this.now() - 6 * 365 * 86_400_000;
  readonly uploads: Upload[] = [];
  /** Stars and followers, which change without any item changing. */
  popularity = 12;
  hasExternalTracker = false;
  ownerVisibility: "public" | "limited" | "private" = "public";
  readonly #pendingReviews = new Map<Item, PendingReview[]>();
  readonly #lastDeletions = new Map<Item, number>();

  get identity(): string {
    return `localhost/${this.path}`;
  }

  get isGitea(): boolean {
    return this.forge.options.flavour === "gitea";
  }

  get webUrl(): string {
    return `${this.forge.webRoot}/${this.path}`;
  }

  get apiUrl(): string {
    return `${this.forge.webRoot}/api/v1/repos/${this.path}`;
  }

  itemUrl({ kind, number }: ItemRef): string {
    return `${this.webUrl}/${kind === "issue" ? "issues" : "pulls"}/${number}`;
  }

  timestamp(ms: number): string {
    const { zoneMinutes = 120 } = this.forge.options;
    const offset = new Date(Math.abs(zoneMinutes) * 60_000).toISOString().slice(11, 16);
    const zone = zoneMinutes === 0 ? "Z" : `${zoneMinutes < 0 ? "-" : "+"}${offset}`;
    return new Date(ms + zoneMinutes * 60_000).toISOString().slice(0, 19) + zone;
  }

  showsOwnerTo(login: string | undefined): boolean {
    const isShown = { public: true, limited: login !== undefined, private: this.members.has(login ?? "") };
    return isShown[this.ownerVisibility];
  }

  override readableBy(login: string | undefined): boolean {
    return this.showsOwnerTo(login) && super.readableBy(login);
  }

  /** Gitea's timeline begins with the commits that the pull request was opened with. */
  override openReview(options: ReviewOptions = {}): OpenedItem {
    const ref = super.openReview(options);
    if (!this.isGitea) return ref;
    this.change(ref, "push", (content) =>
      this.record(content, content.author, {
        type: "pushed",
        commits: content.commits,
        force: false,
        before: "",
      }),
    );
    return ref;
  }

  /** The merge commit's message names the pull request, which makes a reference to it. */
  override merge(ref: ItemRef, { by = people.maintainer }: By = {}): void {
    super.merge(ref, { by });
    this.change(ref, "record", (content, item) =>
      this.record(content, by, { type: "referenced", sha: this.mergeSha(item) }),
    );
  }

  mergeSha(item: Item): string {
    return derivedSha(headSha(this.read(item)), 1);
  }

  override setMilestone(ref: ItemRef, milestone: Milestone | undefined): void {
    const json = { type: "milestone", old_milestone: this.read(this.get(ref)).milestone, milestone };
    super.setMilestone(ref, milestone);
    this.change(ref, "record", (content) => this.record(content, people.maintainer, { type: "raw", json }));
  }

  /** A link to another tracker takes the place of the repository's own issues. */
  useExternalTracker(): void {
    this.disable("issues");
    this.hasExternalTracker = true;
  }

  override enable(feature: Feature): void {
    if (feature === "issues") this.hasExternalTracker = false;
    super.enable(feature);
  }

  override editComment(ref: ItemRef, id: number, body: string): void {
    this.silently(() => super.editComment(ref, id, body));
  }

  override editReview(ref: ItemRef, id: number, body: string): void {
    this.silently(() => super.editReview(ref, id, body));
  }

  override deleteComment(ref: ItemRef, id: number): void {
    if (this.findComment(this.read(this.get(ref)), id).type === "comment")
      this.#lastDeletions.set(this.get(ref), this.forge.nextId());
    super.deleteComment(ref, id);
  }

  /** A review that was pending before it was submitted. The request that it answers stays in the list. */
  submitReview(ref: ItemRef, verdict: Verdict, options: By = {}): number {
    const { reviewers } = this.read(this.get(ref));
    const id = this.review(ref, verdict, options);
    this.change(ref, "unnoticed", (content) => (content.reviewers = reviewers));
    return id;
  }

  startReview(ref: ItemRef, codeComments: number, options: By & { body?: string } = {}): void {
    const { by = people.maintainer, body } = options;
    const commentIds = Array.from({ length: codeComments }, () => this.forge.nextId());
    const id = this.forge.nextId();
    const item = this.get(ref);
    this.#pendingReviews.set(item, [
      ...this.pendingReviews(item),
      { id, by, at: this.now(), commentIds, body },
    ]);
    if (body !== undefined) this.change(ref, "note", () => undefined);
  }

  pendingReviews(item: Item): PendingReview[] {
    return this.#pendingReviews.get(item) ?? [];
  }

  /** References from a repository that the reader may not see. They take up places on the timeline's pages. */
  hiddenReferences(ref: ItemRef, count: number): void {
    this.change(ref, "cross-reference", (content) => {
      for (let made = 0; made < count; made++)
        this.record(content, people.newcomer, { type: "hidden", among: "discussions" });
    });
  }

  /** Attaches a file to an item, or to one of its comments, and gives its address. */
  attach(ref: ItemRef, name: string, content: string, commentId?: number): string {
    const id = this.forge.nextId();
    const uuid = `${id.toString(16).padStart(8, "0")}-0000-4000-8000-${"0".repeat(12)}`;
    const owner = commentId ?? this.get(ref).id;
    this.change(ref, "record", (_, item) =>
      this.uploads.push({ id, uuid, name, content, at: this.now(), owner, item }),
    );
    return `${this.forge.webRoot}/attachments/${uuid}`;
  }

  /** A reply joins the review that began its thread, and makes none of its own. */
  reviewIdOf(content: Content, { threadId }: EntryOf<"review-comment">): number {
    return entriesOf(content, "review").findLast(({ id }) => id < threadId)?.id ?? 0;
  }

  submittedReviews(content: Content): EntryOf<"review">[] {
    const withThreads = new Set(
      entriesOf(content, "review-comment").map((each) => this.reviewIdOf(content, each)),
    );
    return entriesOf(content, "review").filter(({ id, implied }) => !implied || withThreads.has(id));
  }

  /** The server counts reviews among the comments, but counts anew only when a comment is written or deleted. */
  commentCount(item: Item): number {
    const content = this.read(item);
    const comments = entriesOf(content, "comment");
    const countedUpTo = Math.max(comments.at(-1)?.id ?? 0, this.#lastDeletions.get(item) ?? 0);
    return comments.length + this.submittedReviews(content).filter(({ id }) => id < countedUpTo).length;
  }
}
