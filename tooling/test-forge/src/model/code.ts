import { join } from "node:path";
import type { ChangedFile } from "../content/git.js";
import { GitRepository } from "../git/repository.js";
import type { By, OpenedItem, ReviewOptions } from "./conversation.js";
import { headSha, type Commit, type Content, type ItemRef } from "./item.js";
import { ReviewChanges } from "./reviewing.js";

/** A project's real git repositories, and reviews of their commits. Every other review has made-up hashes. */
export abstract class CodeChanges extends ReviewChanges {
  /** Each is made when a test first asks for it. */
  readonly repositories: Partial<Record<"code" | "wiki", GitRepository>> = {};
  /** The review that each real head belongs to. */
  readonly reviewNumbers = new Map<string, number>();

  get code(): GitRepository {
    return this.#repository("code");
  }

  get wiki(): GitRepository {
    return this.#repository("wiki");
  }

  reviewRef({ number }: ItemRef): string {
    return `refs/${this.forge.provider === "gitlab" ? "merge-requests" : "pull"}/${number}/head`;
  }

  /** Proposes a commit of `code` for its `main`. */
  openReviewOf(head: string, options: ReviewOptions = {}): OpenedItem {
    const ref = this.openReview(options);
    this.change(ref, "record", (content) => this.#setHead(ref, content, head));
    return ref;
  }

  /** Moves a review's head to a commit of `code`, with force if need be. */
  pushCommit(ref: ItemRef, head: string, { by }: By = {}): string {
    this.change(ref, "push", (content) => {
      const [before, known] = [headSha(content), new Set(content.commits.map(({ sha }) => sha))];
      this.#setHead(ref, content, head);
      const force = this.code.git(["merge-base", before, head]) !== before;
      const commits = content.commits.filter(({ sha }) => force || !known.has(sha));
      this.record(content, by ?? content.author, { type: "pushed", commits, force, before });
    });
    return head;
  }

  #repository(name: "code" | "wiki"): GitRepository {
    return (this.repositories[name] ??= new GitRepository(
      join(this.forge.scratchDir, `${this.id}-${name}.git`),
      this.forge.clock,
    ));
  }

  #setHead(ref: ItemRef, content: Content, head: string): void {
    const { code } = this;
    code.setRef(this.reviewRef(ref), head);
    this.reviewNumbers.set(head, ref.number);
    const base = `refs/heads/${content.branches?.base ?? "main"}`;
    content.baseSha = code.git(["merge-base", base, head]);
    const log = code.git(["log", "--reverse", "--format=%H\t%ct\t%s", `${base}..${head}`]);
    content.commits = log.split("\n").map((line): Commit => {
      const [sha = "", seconds, message = ""] = line.split("\t");
      return { sha, author: content.author, message, at: Number(seconds) * 1000 };
    });
    const counts = code.git(["diff", "--numstat", "--no-renames", "-z", content.baseSha, head]);
    content.files = counts
      .split("\0")
      .filter(Boolean)
      .map((line): ChangedFile => {
        const [added, removed, path = ""] = line.split("\t");
        const text = code.git(["diff", "--no-renames", content.baseSha, head, "--", path]);
        const patch = text.includes("\n@@ ") ? () => text.slice(text.indexOf("\n@@ ") + 1) : undefined;
        return { path, sha: head, additions: Number(added) || 0, deletions: Number(removed) || 0, patch };
      });
    content.fileCount = content.files.length;
  }
}
