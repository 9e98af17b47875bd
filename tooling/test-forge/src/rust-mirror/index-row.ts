import type { Json } from "../http/exchange.js";

export function numberOf(row: Json): number {
  return Number(row.number ?? row.iid);
}

/** The last row of each number, in order of number. */
export function byNumber(rows: Json[]): Json[] {
  return [...new Map(rows.map((row) => [numberOf(row), row])).values()].sort(
    (a, b) => numberOf(a) - numberOf(b),
  );
}

function loginOf(person: unknown): unknown {
  const { login, username } = (person ?? {}) as Json;
  return login ?? username ?? null;
}

export function indexRow(provider: string, kind: string, source: Json, paths: string[]): Json {
  const logins = (people: unknown) => ((people ?? []) as unknown[]).map(loginOf).filter(Boolean);
  return {
    provider,
    kind,
    number: numberOf(source),
    state: source.state,
    title: source.title,
    // A merge request's detail has a `user` without a name, so the Rust tool gives it no author.
    author: loginOf(source.user ?? source.author),
    draft: source.draft ?? null,
    created_at: source.created_at,
    updated_at: source.updated_at,
    url: source.html_url ?? source.web_url,
    labels: (source.labels as (string | Json)[]).map((label) =>
      typeof label === "string" ? label : label.name,
    ),
    assignees: logins(source.assignees),
    reviewers: logins(source.reviewers ?? source.requested_reviewers),
    head_sha: (source.head as Json | undefined)?.sha ?? source.sha ?? null,
    raw_paths: paths,
  };
}
