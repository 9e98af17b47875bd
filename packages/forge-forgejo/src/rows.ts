import {
  digest,
  field,
  isRecord,
  listedFrom,
  textField,
  type ItemKey,
  type Listed,
  type Summary,
} from "@x/mirror";
import { ISSUE, PULL } from "./layout.js";
import { forgejoNormaliser } from "./model/item.js";

/** Accounts, repositories, milestones and attachments are embedded everywhere, with counters that move all the time. */
const COUNTERS = new Set([
  ...["followers_count", "following_count", "starred_repos_count", "last_login"],
  ...[
    "stars_count",
    "forks_count",
    "watchers_count",
    "open_issues_count",
    "open_pr_counter",
    "release_counter",
  ],
  ...["open_issues", "closed_issues", "download_count"],
]);

export function dropCounters(this: unknown, key: string, value: unknown): unknown {
  const isOfRepository = isRecord(this) && "stars_count" in this && (key === "size" || key === "updated_at");
  return COUNTERS.has(key) || isOfRepository ? undefined : value;
}

/** Reads a row of the issues list, which holds pull requests too, or a pull request's own file. */
export function describeRow(row: unknown): Listed {
  const kind = (field(row, "pull_request") ?? field(row, "head")) ? PULL : ISSUE;
  // Deleting a comment lowers the count and moves no time. An import or an administrator can also keep the time.
  return listedFrom(
    kind,
    row,
    "number",
    field(row, "state") !== "closed",
    ({ state, comments, title, body }) => `1:${digest([state, comments, title, body])}`,
  );
}

/** The item that a row of the comments feed belongs to. Only its address tells. */
export function itemOfComment(comment: unknown): ItemKey | undefined {
  const [, collection, number] =
    /\/(issues|pulls)\/([1-9]\d{0,14})(#|$)/.exec(textField(comment, "html_url") ?? "") ?? [];
  return number ? { kind: collection === "pulls" ? PULL : ISSUE, number: Number(number) } : undefined;
}

/** Changes when a comment is edited, even within the second that it was written. */
export function commentVersion(comment: unknown): string {
  return digest([field(comment, "updated_at"), field(comment, "body")]);
}

export function summarise({ kind, row, updatedAt }: Listed, main: () => unknown): Summary {
  const { title, author, draft, url, labels, assignees } = forgejoNormaliser.item(kind, row, () => undefined);
  // A list row knows neither the head nor the reviewers.
  const pull = kind === PULL ? main() : undefined;
  const { awaited = [], head_sha: head = null } =
    (isRecord(pull) ? forgejoNormaliser.item(kind, pull, () => undefined).proposal : null) ?? {};
  return {
    state: textField(row, "state") ?? "",
    title,
    author: author?.login ?? null,
    draft: kind === PULL ? draft : null,
    created_at: textField(row, "created_at"),
    updated_at: updatedAt,
    url,
    labels,
    assignees,
    reviewers: awaited,
    head_sha: head,
  };
}
