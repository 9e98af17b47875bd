import { changedFiles, commitSha, newCommits } from "../content/git.js";
import { seededRng } from "../random.js";
import { ConversationChanges, type By } from "./conversation.js";
import { entriesOf, headSha } from "./item.js";
import type { CheckResult, Content, EntryOf, Item, ItemRef, Verdict } from "./item.js";
import { people } from "./people.js";
import type { Change } from "./store.js";

export interface ReviewCommentOptions extends By {
  path?: string;
  line?: number;
  /** The line is one that the review removes. */
  isOld?: boolean;
  /** The id of any comment in the thread to join. */
  replyTo?: number;
}

export interface PushOptions extends By {
  commits?: number;
  /** How many files the whole diff has afterwards. */
  files?: number;
  /** Replace the commits instead of adding to them. */
  force?: boolean;
}

/** The changes that only a pull or merge request can undergo. */
export abstract class ReviewChanges extends ConversationChanges {
  requestReview(ref: ItemRef, login: string, { by = people.contributor }: By = {}): void {
    this.setMember(asReview(ref), "reviewers", login, true, by, { type: "review-requested", login });
  }

  /** Gives the review's id. */
  review(ref: ItemRef, verdict: Verdict, options: By & { body?: string } = {}): number {
    const { by = people.reviewer, body = verdict === "approved" ? "" : "Some remarks." } = options;
    return this.#changeReview(ref, "note", (content) => {
      if (this.rules.reviewAnswersRequest)
        content.reviewers = content.reviewers.filter((login) => login !== by);
      return this.record(content, by, { type: "review", verdict, body, sha: headSha(content) });
    });
  }

  approve(ref: ItemRef, options: By & { body?: string } = {}): number {
    return this.review(ref, "approved", options);
  }

  editReview(ref: ItemRef, id: number, body: string): void {
    this.#changeReview(ref, "note", (content) => {
      const review = entriesOf(content, "review").find((entry) => entry.id === id);
      if (!review) throw new Error(`"${content.title}" has no review ${id}.`);
      review.body = body;
    });
  }

  /** A comment on a line of the diff. Gives its id. */
  reviewComment(ref: ItemRef, body = "A remark on this line.", options: ReviewCommentOptions = {}): number {
    return this.#changeReview(ref, "note", (content) => {
      const { by = people.reviewer, replyTo } = options;
      const sha = headSha(content);
      const [first] = replyTo === undefined ? [] : this.#thread(content, replyTo);
      const wrapper = { type: "review", verdict: "commented", body: "", sha, implied: true } as const;
      const reviewId = this.record(content, by, wrapper);
      const id = this.forge.nextId();
      const at = this.now();
      const threadId = first?.threadId ?? id;
      const path = first?.path ?? options.path ?? changedFiles(content, 1)[0]?.path ?? "README.md";
      const line = first?.line ?? options.line ?? 12;
      const isOld = first ? first.isOld : options.isOld;
      const file = `${isOld ? content.baseSha : sha}:${path}`;
      const text = content.files && this.repositories.code?.git(["show", file]).split("\n")[line - 1];
      const place = {
        threadId,
        reviewId,
        path,
        line,
        isOld,
        sha,
        hunk:
          text && (isOld ? `@@ -${line},1 +${line},0 @@\n-${text}` : `@@ -${line},0 +${line},1 @@\n+${text}`),
      };
      content.entries.push({ type: "review-comment", id, by, at, body, editedAt: at, thumbsUp: 0, ...place });
      return id;
    });
  }

  /** Takes the id of any comment in the thread. GitHub's REST API shows no trace of it. */
  resolveThread(ref: ItemRef, commentId: number, { by = people.reviewer }: By = {}): void {
    const wasLast = this.#changeReview(ref, "unnoticed", (content) => {
      const unresolved = this.#thread(content, commentId).filter((comment) => !comment.resolved);
      for (const comment of unresolved) comment.resolved = { at: this.now(), by };
      return unresolved.length > 0 && entriesOf(content, "review-comment").every(({ resolved }) => resolved);
    });
    if (!wasLast) return;
    this.change(ref, "threads-resolved", (content) => this.record(content, by, { type: "threads-resolved" }));
  }

  /** Gives the new head commit, which has no checks yet. */
  push(ref: ItemRef, options: PushOptions = {}): string {
    return this.#changeReview(ref, "push", (content) => {
      const { by = content.author, force = false } = options;
      const commits = newCommits(
        seededRng(this.forge.nextId()),
        ref.number,
        options.commits ?? 1,
        by,
        this.now(),
      );
      const before = headSha(content);
      content.commits = force ? commits : [...content.commits, ...commits];
      content.fileCount = options.files ?? content.fileCount;
      this.record(content, by, { type: "pushed", commits, force, before });
      return headSha(content);
    });
  }

  /** The base commit and the diff change; the head stays. */
  moveBase(ref: ItemRef): void {
    this.#changeReview(ref, "unnoticed", (content) => {
      content.baseSha = commitSha(seededRng(this.forge.nextId()), ref.number);
    });
  }

  setDraft(ref: ItemRef, draft: boolean): void {
    this.#changeReview(ref, "record", (content) => {
      content.draft = draft;
      this.record(content, content.author, { type: draft ? "drafted" : "readied" });
    });
  }

  /** False is a conflict; null is not worked out yet. */
  setMergeable(ref: ItemRef, mergeable: boolean | null): void {
    this.#changeReview(ref, "unnoticed", (content) => (content.mergeable = mergeable));
  }

  /** Starts check runs, or a pipeline, on the head commit. Gives the suite's or pipeline's id. */
  startChecks(ref: ItemRef, names: string[] = ["build"]): number {
    return this.#changeReview(ref, "unnoticed", (content, item) => {
      const id = this.forge.nextId();
      const jobs = names.map((name) => ({ id: this.forge.nextId(), name }));
      content.pipelines.push({
        id,
        sha: headSha(content),
        createdAt: this.now(),
        updatedAt: this.now(),
        jobs,
      });
      this.pipelineOwners.set(id, item);
      return id;
    });
  }

  /** Ends all the running checks with one result, or the named ones each with its own. */
  finishChecks(ref: ItemRef, results: CheckResult | Record<string, CheckResult> = "success"): void {
    this.#changeReview(ref, "unnoticed", (content) => {
      for (const pipeline of content.pipelines) {
        for (const job of pipeline.jobs) {
          const result = typeof results === "string" ? results : results[job.name];
          if (job.finished || !result) continue;
          job.finished = { at: this.now(), result };
          pipeline.updatedAt = this.now();
        }
      }
    });
  }

  merge(ref: ItemRef, { by = people.maintainer }: By = {}): void {
    this.moveState(asReview(ref), "open", "merged", by);
  }

  deleteFork(ref: ItemRef): void {
    this.#changeReview(ref, "unnoticed", (content) => (content.fork = "deleted"));
  }

  #changeReview<T>(ref: ItemRef, change: Change, apply: (content: Content, item: Item) => T): T {
    return this.change(asReview(ref), change, apply);
  }

  #thread(content: Content, commentId: number): EntryOf<"review-comment">[] {
    const comment = this.findComment(content, commentId);
    if (comment.type !== "review-comment")
      throw new Error(`The comment ${commentId} is in no review thread.`);
    return entriesOf(content, "review-comment").filter(({ threadId }) => threadId === comment.threadId);
  }
}

function asReview(ref: ItemRef): ItemRef {
  if (ref.kind !== "review") throw new Error(`The issue ${ref.number} is not a review.`);
  return ref;
}
