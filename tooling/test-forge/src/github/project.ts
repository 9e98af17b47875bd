import type { Json } from "../http/exchange.js";
import { headSha, type Item } from "../model/item.js";
import { collections } from "./collections.js";
import type { Discussion } from "./discussions.js";
import { commentFields, discussionFields } from "./graphql/discussions.js";
import { threadNode, threadsOf } from "./graphql/items.js";
import { checkRunJson, checkRunsOf, statusesOf, statusJson } from "./json-checks.js";
import { issueJson } from "./json-issues.js";
import { pullJson } from "./json-pulls.js";
import { GitHubRepository } from "./repository.js";

/** A repository that can also say what a mirror of it must hold. */
export class GitHubProject extends GitHubRepository {
  /** The files that a pull request's bundle has beyond `expectedBundle`. */
  expectedExtras(number: number): Json {
    const item = this.get({ kind: "review", number });
    const content = this.read(item);
    const threads = threadsOf(content).map((thread) => {
      const { id, isResolved, isOutdated, resolvedBy } = threadNode(this, item, thread);
      const comments = { totalCount: thread.length, nodes: [{ fullDatabaseId: String(thread[0].id) }] };
      return {
        id,
        isResolved,
        isOutdated,
        resolvedBy: resolvedBy && { login: (resolvedBy as Json).login },
        comments,
      };
    });
    return {
      "events.json": collections["issues/timeline"](this, item).map((render) => render()),
      "statuses.json": statusesOf(content, headSha(content)).map((status) => statusJson(this, status)),
      "threads.json": threads,
    };
  }

  expectedDiscussion(discussion: Discussion): Json {
    return {
      "discussion.json": discussionFields(this, discussion),
      "comments.json": discussion.comments.map((comment) => ({
        ...commentFields(this, discussion, comment),
        replies: comment.replies.map((reply) => commentFields(this, discussion, reply)),
      })),
    };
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
}
