import {
  digest,
  field,
  isRecord,
  listedFrom,
  loose,
  names,
  textField,
  type Fields,
  type Listed,
  type Summary,
} from "@x/mirror";
import { DISCUSSION, ISSUE, PULL } from "./layout.js";

const COUNTERS = new Set([
  "forks",
  "forks_count",
  "network_count",
  "open_issues",
  "open_issues_count",
  "pushed_at",
  "size",
  "stargazers_count",
  "subscribers_count",
  "updated_at",
  "watchers",
  "watchers_count",
]);

/** Pull requests and cross-references embed whole repositories, whose counters move with every star. */
export function dropCounters(_key: string, value: unknown): unknown {
  if (!isRecord(value) || !("stargazers_count" in value)) return value;
  return Object.fromEntries(Object.entries(value).filter(([key]) => !COUNTERS.has(key)));
}

const REACTIONS = ["+1", "-1", "laugh", "hooray", "confused", "heart", "rocket", "eyes"];

/** Only fields that every server has long had, so that one which GitHub adds to its rows refetches nothing. */
function revisionOf(row: Fields): string {
  const { html_url: url, title, body, state, locked, comments, author_association: association } = row;
  return `2:${digest([
    [url, title, body, state, locked, comments, association],
    [field(row, "user", "login"), field(row, "milestone", "title")],
    [names(row.labels, "name"), names(row.assignees, "login")],
    REACTIONS.map((name) => field(row, "reactions", name) ?? 0),
  ])}`;
}

/** Reads a row of the issues list, which holds pull requests too. */
export function describeRow(row: unknown): Listed {
  const kind = field(row, "pull_request") ? PULL : ISSUE;
  return listedFrom(kind, row, "number", field(row, "state") !== "closed", revisionOf);
}

/** Reads a discussion in GraphQL's shape, with or without its comments. */
export function describeDiscussion(node: unknown): Listed {
  const row = loose.record(node);
  // Its node id is no number and has changed format before, and its numeric id may not fit GraphQL's 32 bits.
  const id = Date.parse(loose.text(row.createdAt)) + Number(row.number);
  const checked = { id, number: row.number, updated_at: row.updatedAt };
  // Mirrors from before `answerChosenBy` was asked for lack it, and gain nothing from a null.
  const revise = (): string => digest({ ...row, answerChosenBy: row.answerChosenBy ?? undefined });
  return { ...listedFrom(DISCUSSION, checked, "number", row.closed !== true, revise), row };
}

/** The number of the issue or pull request that a row of a comment feed belongs to. */
export function itemNumberOf(comment: unknown): number | undefined {
  const url = textField(comment, "pull_request_url") ?? textField(comment, "issue_url") ?? "";
  return Number(/\/(?:pulls|issues)\/([1-9]\d{0,14})$/.exec(url)?.[1]) || undefined;
}

export function summarise({ kind, row, updatedAt }: Listed, main: () => unknown): Summary {
  // A list row knows neither the head nor the reviewers.
  const pull = kind === PULL ? main() : undefined;
  const draft = row.draft ?? field(pull, "draft");
  return {
    state: textField(row, "state") ?? "",
    title: textField(row, "title") ?? "",
    author: textField(row, "user", "login"),
    draft: kind === PULL && typeof draft === "boolean" ? draft : null,
    created_at: textField(row, "created_at"),
    updated_at: updatedAt,
    url: textField(row, "html_url"),
    labels: names(row.labels, "name"),
    assignees: names(row.assignees, "login"),
    reviewers: names(field(pull, "requested_reviewers"), "login"),
    head_sha: textField(pull, "head", "sha"),
  };
}
