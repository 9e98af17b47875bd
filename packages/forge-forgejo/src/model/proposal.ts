import { loose, textField, type Check, type Fields, type Proposal, type ReadFile } from "@x/format";
import { person, teamName } from "./people.js";

const STATUSES_FILE = "statuses.json";
/** A warning does not meet a branch's required checks, and it will not change, so it counts as a failure. */
const CHECK_STATES = new Map<unknown, Check["state"]>([
  ["success", "passed"],
  ["skipped", "passed"],
  ["failure", "failed"],
  ["error", "failed"],
  ["warning", "failed"],
]);

const REQUESTS_AND_ANSWERS = new Set<unknown>(["REQUEST_REVIEW", "APPROVED", "REQUEST_CHANGES"]);

export function isDraft(raw: Fields): boolean {
  return (raw.draft ?? loose.record(raw.pull_request).draft) === true;
}

export function ownerOf(raw: Fields): string {
  const repository = loose.record(loose.record(raw.base).repo ?? raw.repository);
  return loose.text(repository.full_name).split("/")[0] ?? "";
}

/** `page` is the pull request's address. The server's own Actions give theirs relative to it. */
export function checksOf(statuses: unknown, page?: unknown): Check[] {
  return loose.records(statuses).map(({ context, status, updated_at: at, target_url: target }) => ({
    name: loose.text(context),
    state: CHECK_STATES.get(status) ?? "pending",
    at: loose.time(at),
    url: target ? loose.url(URL.parse(loose.text(target), loose.url(page) ?? undefined)?.href) : null,
  }));
}

/** A status names its commit only in its address. */
export function areOfCommit(statuses: unknown, sha: string | null): boolean {
  return loose
    .records(statuses)
    .every(({ url }) => (/\/statuses\/([\da-f]{40,64})$/.exec(loose.text(url))?.[1] ?? sha) === sha);
}

/** `requested_reviewers` also holds those who have answered, and a request can outlast its answer. So the latest counts. */
function awaitedOf(raw: Fields, reviews: unknown): string[] {
  if (!Array.isArray(reviews)) return loose.names(raw.requested_reviewers, "login");
  const latest = new Map(
    loose
      .records(reviews)
      .filter(({ state }) => REQUESTS_AND_ANSWERS.has(state))
      .toSorted((a, b) => Number(a.id) - Number(b.id))
      .map(({ team, user, state }) => [teamName(team, ownerOf(raw)) ?? person(user)?.login, state]),
  );
  return [...latest].flatMap(([name, state]) => (name && state === "REQUEST_REVIEW" ? name : []));
}

/** A draft is never called mergeable, so its false says nothing of conflicts. */
function mergeOf(raw: Fields): Proposal["merge"] {
  if (raw.mergeable === true) return "mergeable";
  return raw.mergeable === false && raw.state === "open" && !isDraft(raw) ? "conflicts" : "unknown";
}

export function proposal(raw: Fields, read: ReadFile): Proposal {
  const [head, base] = [loose.record(raw.head), loose.record(raw.base)];
  const sha = loose.text(head.sha) || null;
  const statuses = read(STATUSES_FILE);
  const lastSchedule = loose
    .records(read("events.json"))
    .findLast(({ type }) => type === "pull_scheduled_merge" || type === "pull_cancel_scheduled_merge");
  return {
    head_sha: sha,
    awaited: awaitedOf(raw, read("reviews.json")),
    // In the middle of a sync, the file can still be that of the previous head.
    checks: Array.isArray(statuses) && areOfCommit(statuses, sha) ? checksOf(statuses, raw.html_url) : null,
    checks_file: STATUSES_FILE,
    merge: mergeOf(raw),
    merged_by: person(raw.merged_by),
    merged_at: loose.time(raw.merged_at ?? loose.record(raw.pull_request).merged_at),
    merge_sha: loose.text(raw.merge_commit_sha) || null,
    base_branch: loose.text(base.ref) || null,
    // Once the branch is deleted, only `label` keeps its name.
    head_branch: loose.text(head.label) || loose.text(head.ref) || null,
    // A published copy does not name a private fork, and nothing names one that was deleted.
    ...(head.repo_id !== base.repo_id && {
      fork: { owner: textField(head, "repo", "full_name")?.split("/", 1)[0] ?? null },
    }),
    ...(lastSchedule?.type === "pull_scheduled_merge" && { auto_merge: true }),
    // Anybody may push a proposal without a branch, which then has only its reference below refs/pull.
    ...(typeof head.repo_id === "number" &&
      head.repo_id === base.repo_id &&
      !loose.text(head.ref).startsWith("refs/") && { pushed_by_member: true }),
  };
}
