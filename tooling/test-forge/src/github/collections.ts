import { changedFiles } from "../content/git.js";
import type { Json } from "../http/exchange.js";
import { entriesOf, type Item } from "../model/item.js";
import { commentJson } from "./json-issues.js";
import { commitJson, fileJson, reviewCommentJson, reviewJson } from "./json-pulls.js";
import type { GitHubRepository } from "./repository.js";
import { timelineOf } from "./timeline.js";

const MAX_COMMITS = 250;
const MAX_FILES = 3000;

type Collection = (project: GitHubRepository, item: Item, since?: number) => (() => Json)[];

/** An item's paged lists, by the path on either side of its number. Rows are rendered when called. */
export const collections = {
  "issues/comments": (project, item, since = 0) =>
    entriesOf(project.read(item), "comment")
      .filter(({ editedAt }) => editedAt >= since)
      .map((comment) => () => commentJson(project, item, comment)),
  "issues/timeline": timelineOf,
  "pulls/comments": (project, item, since = 0) =>
    entriesOf(project.read(item), "review-comment")
      .filter(({ editedAt }) => editedAt >= since)
      .map((comment) => () => reviewCommentJson(project, item, comment)),
  "pulls/reviews": (project, item) =>
    entriesOf(project.read(item), "review").map((review) => () => reviewJson(project, item, review)),
  "pulls/commits": (project, item) =>
    project
      .read(item)
      .commits.slice(0, MAX_COMMITS)
      .map((commit) => () => commitJson(project, item, commit)),
  "pulls/files": (project, item) =>
    changedFiles(project.read(item), MAX_FILES).map((file) => () => fileJson(project, item, file)),
} satisfies Record<string, Collection>;
