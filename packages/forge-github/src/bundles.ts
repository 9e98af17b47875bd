import { statusOf } from "@x/forge-http";
import { digest, field, isRecord, settleAll, type Fetched, type Listed, type Stored } from "@x/mirror";
import type { BundleReader } from "./bundle-reader.js";
import { fetchChecks, watchForVerdict, watchOf } from "./checks.js";

const MAX_COMMITS = 250;
const MAX_FILES = 3000;

/** One request: the list row is the issue, and the timeline holds its comments. */
export async function fetchIssue(reader: BundleReader, item: Listed): Promise<Fetched> {
  const events = await reader.list("events.json", `/issues/${item.number}/timeline`);
  const comments = events
    .filter(isRecord)
    .filter(({ event }) => event === "commented")
    .map((event) =>
      Object.fromEntries(Object.entries(event).filter(([key]) => key !== "event" && key !== "actor")),
    );
  return {
    files: { "issue.json": item.row, "comments.json": comments, "events.json": events },
    since: reader.since,
  };
}

/** Commits and files hold addresses too, which change when the repository is renamed. */
export function diffOf(pull: unknown): string {
  return digest([field(pull, "base", "sha"), field(pull, "head", "sha"), field(pull, "html_url")]);
}

/** Whether the stored commits and files are of this base and head. A fetch that was cut off may have mixed them. */
function holdsDiff({ meta, read }: Stored, diff: string): boolean {
  const pull = read("pull.json");
  if (!meta || diffOf(pull) !== diff) return false;
  return meta.diff === undefined ? meta.updated_at === field(pull, "updated_at") : meta.diff === diff;
}

function exceeds(count: unknown, rows: unknown[], cap: number): boolean {
  return typeof count === "number" && count > rows.length && rows.length >= cap;
}

/** Gives undefined for a diff that GitHub will not render. */
async function fetchFiles(reader: BundleReader, path: string): Promise<unknown[] | undefined> {
  try {
    return await reader.list("files.json", `${path}/files`);
  } catch (error) {
    const status = statusOf(error) ?? 0;
    if (status === 422 || status >= 500) return undefined;
    throw error;
  }
}

export async function fetchPull(
  reader: BundleReader,
  item: Listed,
  stored: Stored,
  thorough: boolean,
): Promise<Fetched> {
  const path = `/pulls/${item.number}`;
  const pull = await reader.object("pull.json", path);
  const diff = diffOf(pull);
  const sameDiff = holdsDiff(stored, diff);
  const wasUnavailable = stored.meta?.incomplete?.["files.json"] === "unavailable";
  const kept = (file: string): unknown[] | undefined => {
    const rows = sameDiff ? stored.read(file) : undefined;
    return Array.isArray(rows) ? rows : undefined;
  };
  const keptFiles = wasUnavailable && thorough ? undefined : kept("files.json");

  // A count can be too high but never too low, so zero means that there are none.
  const [comments, reviewComments, reviews, commits, files, checks] = await settleAll([
    field(pull, "comments") === 0
      ? []
      : reader.list("issue-comments.json", `/issues/${item.number}/comments`),
    field(pull, "review_comments") === 0 ? [] : reader.list("review-comments.json", `${path}/comments`),
    reader.list("reviews.json", `${path}/reviews`),
    kept("commits.json") ?? reader.list("commits.json", `${path}/commits`),
    keptFiles ?? fetchFiles(reader, path),
    fetchChecks(reader, pull),
  ]);

  const incomplete: NonNullable<Fetched["incomplete"]> = {};
  if (exceeds(field(pull, "commits"), commits, MAX_COMMITS)) incomplete["commits.json"] = "truncated";
  if (!files || (keptFiles && wasUnavailable)) incomplete["files.json"] = "unavailable";
  else if (exceeds(field(pull, "changed_files"), files, MAX_FILES)) incomplete["files.json"] = "truncated";
  if (!checks) incomplete["check-runs.json"] = "unavailable";
  return {
    files: {
      "pull.json": pull,
      "issue-comments.json": comments,
      "review-comments.json": reviewComments,
      "reviews.json": reviews,
      "commits.json": commits,
      // The last diff that was rendered is worth more than none, and the marker says that it is not current.
      "files.json": files ?? stored.read("files.json") ?? [],
      "check-runs.json": checks ?? kept("check-runs.json") ?? [],
    },
    since: reader.since,
    diff,
    incomplete: Object.keys(incomplete).length > 0 ? incomplete : undefined,
    watch: checks && (watchOf(checks, pull, reader.since) ?? watchForVerdict(pull, reviews, reader.since)),
  };
}
