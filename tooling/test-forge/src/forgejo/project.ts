import type { Json } from "../http/exchange.js";
import { entriesOf, headSha, type Item } from "../model/item.js";
import { commentJson, issueJson } from "./json-issues.js";
import {
  codeCommentsJson,
  commitsJson,
  filesJson,
  pullJson,
  reviewsJson,
  statusesJson,
} from "./json-pulls.js";
import { ForgejoRepository } from "./repository.js";
import { timelineOf } from "./timeline.js";

/** A repository that can also say what a mirror of it must hold. */
export class ForgejoProject extends ForgejoRepository {
  protected row(item: Item): Json {
    return issueJson(this, item);
  }

  protected bundle(item: Item): Json {
    const content = this.read(item);
    const comments = entriesOf(content, "comment").map((comment) => commentJson(this, item, comment));
    const events = timelineOf(this, item).filter(
      (row) => row !== null && !this.pendingReviews(item).some(({ id }) => id === row.review_id),
    );
    if (item.kind === "issue")
      return { "issue.json": this.row(item), "comments.json": comments, "events.json": events };
    const reviews = reviewsJson(this, item).filter(({ state }) => state !== "PENDING");
    return {
      "pull.json": pullJson(this, item, this.forge.login),
      "issue-comments.json": comments,
      "events.json": events,
      "reviews.json": reviews,
      "review-comments.json": codeCommentsJson(this, item).filter((comment) =>
        reviews.some(({ id }) => id === comment.pull_request_review_id),
      ),
      "commits.json": commitsJson(this, content),
      "files.json": filesJson(this, content),
      "statuses.json": statusesJson(this, content, headSha(content)),
    };
  }
}
