import { digest, field, isRecord, listedFrom, names, textField, type Listed, type Summary } from "@x/mirror";
import { ISSUE, PULL } from "./layout.js";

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

/** Reads a row of the issues list, which holds pull requests too. */
export function describeRow(row: unknown): Listed {
  const kind = field(row, "pull_request") ? PULL : ISSUE;
  return listedFrom(kind, row, "number", field(row, "state") === "open", (record) =>
    digest(record, dropCounters),
  );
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
