import type { Json } from "../http/exchange.js";
import type { OpenedItem } from "../model/conversation.js";
import { sameName } from "../model/forge.js";
import { headSha, type Item, type ItemRef } from "../model/item.js";
import { people } from "../model/people.js";
import { Project } from "../model/project.js";
import type { Rules } from "../model/store.js";
import { collections } from "./collections.js";
import type { GitHubForge } from "./forge.js";
import { timestamp, WEB } from "./json-accounts.js";
import { issueJson } from "./json-issues.js";
import { checkRunJson, checkRunsOf, pullJson } from "./json-pulls.js";

interface Quirks {
  phantomComments?: number;
  diffStatus?: number;
  transferredTo?: { project: GitHubProject; number: number };
}

export class GitHubProject extends Project {
  declare readonly forge: GitHubForge;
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
  transfer(ref: ItemRef, project: GitHubProject): OpenedItem {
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

  protected row(item: Item): Json {
    return issueJson(this, item);
  }

  protected bundle(item: Item): Json {
    const all = (name: keyof typeof collections) => collections[name](this, item).map((render) => render());
    if (item.kind === "issue") {
      return {
        "issue.json": issueJson(this, item),
        "comments.json": all("issues/comments"),
        "events.json": all("issues/timeline"),
      };
    }
    const content = this.read(item);
    return {
      "pull.json": pullJson(this, item),
      "issue-comments.json": all("issues/comments"),
      "review-comments.json": all("pulls/comments"),
      "reviews.json": all("pulls/reviews"),
      "commits.json": all("pulls/commits"),
      "files.json": this.quirksOf(item).diffStatus ? undefined : all("pulls/files"),
      "check-runs.json": checkRunsOf(content, headSha(content)).map((run) => checkRunJson(this, run)),
    };
  }

  #setQuirks(item: Item, quirks: Quirks): void {
    this.#quirks.set(item, { ...this.quirksOf(item), ...quirks });
  }
}
