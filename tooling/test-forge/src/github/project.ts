import type { Json } from "../http/exchange.js";
import { headSha, type Item } from "../model/item.js";
import { collections } from "./collections.js";
import { issueJson } from "./json-issues.js";
import { checkRunJson, checkRunsOf, pullJson } from "./json-pulls.js";
import { GitHubRepository } from "./repository.js";

/** A repository that can also say what a mirror of it must hold. */
export class GitHubProject extends GitHubRepository {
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
