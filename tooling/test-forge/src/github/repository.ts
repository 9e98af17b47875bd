import type { Json } from "../http/exchange.js";
import type { OpenedItem } from "../model/conversation.js";
import { sameName, type Forge } from "../model/forge.js";
import { headSha, type EntryOf, type Item, type ItemRef, type Status } from "../model/item.js";
import { people } from "../model/people.js";
import { Project } from "../model/project.js";
import type { Rules } from "../model/store.js";
import { Discussions } from "./discussions.js";
import { timestamp, WEB } from "./formats.js";
import type { GitHubOptions } from "./options.js";

interface Quirks {
  phantomComments?: number;
  diffStatus?: number;
  mergeabilityForgotten?: boolean;
  draftComment?: EntryOf<"review-comment">;
  transferredTo?: { project: GitHubRepository; number: number };
}

/** What repositories and routes need of the forge. */
export interface GitHubHost extends Forge<GitHubRepository> {
  readonly options: GitHubOptions;
  readonly paging: "cursor" | "offset";
  readonly points: number;
  ownedBy(owner: string): GitHubRepository[];
  isPerson(login: string): boolean;
  isOrganization(login: string): boolean;
}

/** A repository's state, and the changes that only GitHub knows. */
export abstract class GitHubRepository extends Project {
  declare readonly forge: GitHubHost;
  readonly bot = "sample-updater[bot]";
  readonly rules: Rules = {
    moves: {
      record: "always",
      note: "always",
      "note-deleted": "always",
      push: "always",
      "review-comment-edited": "never",
      "cross-reference": "never",
      "threads-resolved": "never",
      unnoticed: "never",
    },
    resolutionMs: 1000,
    sharedNumbers: true,
    reviewDir: "pulls",
    reviewAnswersRequest: true,
  };
  readonly discussions: Discussions = new Discussions(this);
  stars = 120;
  /** While true, everything in the repository answers 451. */
  legallyBlocked = false;
  readonly #associations = new Map<string, string>([[people.contributor, "CONTRIBUTOR"]]);
  readonly #quirks = new Map<Item, Quirks>();

  get identity(): string {
    return this.path;
  }

  /** The repository in the API. */
  get url(): string {
    return `${this.forge.apiUrl}/repos/${this.path}`;
  }

  get webUrl(): string {
    return `${WEB}/${this.path}`;
  }

  timestamp(ms: number): string {
    return timestamp(ms);
  }

  associationOf(login: string): string {
    if (this.forge.isDeleted(login)) return "NONE";
    if (sameName(login, this.namespace)) return "OWNER";
    return this.#associations.get(login) ?? (this.members.has(login) ? "MEMBER" : "NONE");
  }

  setAssociation(login: string, association: string): void {
    this.#associations.set(login, association);
  }

  /** Moves the counters of the repository that pull requests and cross-references embed. */
  driftCounters(): void {
    this.stars++;
    this.activeAt = this.now();
  }

  /** Moves an issue into another repository, and gives it as it is known there. */
  transfer(ref: ItemRef, project: GitHubRepository): OpenedItem {
    if (ref.kind !== "issue") throw new Error("Only an issue can be transferred.");
    const item = this.get(ref);
    const { kind, state, createdAt } = item;
    const content = this.read(item);
    this.delete(ref);
    const moved = project.add({
      kind,
      state,
      createdAt,
      content,
      id: this.forge.nextId(),
      updatedAt: this.now(),
    });
    this.#setQuirks(item, { transferredTo: { project, number: moved.number } });
    return project.opened(moved);
  }

  /** Makes `files` answer with this status, or with null work again. */
  breakDiff(ref: ItemRef, status: number | null = 422): void {
    this.#setQuirks(this.get(ref), { diffStatus: status ?? undefined });
  }

  /** Sets a legacy commit status on the head. */
  setStatus(ref: ItemRef, context: string, state: Status["state"]): void {
    this.change(ref, "unnoticed", (content) => {
      (content.statuses ??= []).push({
        id: this.forge.nextId(),
        sha: headSha(content),
        context,
        state,
        at: this.now(),
      });
    });
  }

  /** GitHub deletes old check runs and statuses. */
  expireChecks(ref: ItemRef): void {
    this.change(ref, "unnoticed", (content) => Object.assign(content, { pipelines: [], statuses: [] }));
  }

  /** As for a pull request that is idle, or whose base moved: the next to ask gets no answer, but starts the work. */
  forgetMergeability(ref: ItemRef): void {
    this.#setQuirks(this.get(ref), { mergeabilityForgotten: true });
  }

  computeMergeability(item: Item): void {
    if (this.quirksOf(item).mergeabilityForgotten) this.#setQuirks(item, { mergeabilityForgotten: false });
  }

  /** Starts a thread in a review that the token's owner has not submitted. Only GraphQL shows it. */
  draftReviewComment(ref: ItemRef): void {
    const [id, at, item] = [this.forge.nextId(), this.now(), this.get(ref)];
    const place = {
      threadId: id,
      reviewId: id + 1,
      path: "README.md",
      line: 1,
      sha: headSha(this.read(item)),
    };
    const text = { body: "Not sent yet.", editedAt: at, thumbsUp: 0 };
    this.#setQuirks(item, {
      draftComment: { type: "review-comment", id, by: this.forge.login, at, ...text, ...place },
    });
  }

  /** Hides a comment for a reason such as "spam" or "off-topic", or without one shows it again. No time moves. */
  hideComment(ref: ItemRef, id: number, reason?: string): void {
    this.change(ref, "unnoticed", (content) => (this.findComment(content, id).hiddenAs = reason));
  }

  /** Makes the comment counts exceed what is listed. */
  overcountComments(ref: ItemRef, by = 1): void {
    this.#setQuirks(this.get(ref), { phantomComments: by });
  }

  /** Adds an event to the timeline as given, such as one of an unknown type or without an id. */
  addTimelineEvent(ref: ItemRef, json: Json): void {
    this.change(ref, "record", (content) => this.record(content, people.maintainer, { type: "raw", json }));
  }

  quirksOf(item: Item): Quirks {
    return this.#quirks.get(item) ?? {};
  }

  #setQuirks(item: Item, quirks: Quirks): void {
    this.#quirks.set(item, { ...this.quirksOf(item), ...quirks });
  }
}
