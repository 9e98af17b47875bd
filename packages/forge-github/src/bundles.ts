import {
  digest,
  field,
  isRecord,
  settleParts,
  unlessContradicted,
  type Fetched,
  type Listed,
  type Stored,
} from "@x/mirror";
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
  const checked = unlessContradicted(comments, item.row.comments);
  return {
    // The timeline holds the comments too, so it is no better than they are.
    files: {
      "issue.json": item.row,
      "comments.json": checked,
      "events.json": checked instanceof Error ? checked : events,
    },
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

function exceeds(count: unknown, rows: unknown, cap: number): boolean {
  return Array.isArray(rows) && typeof count === "number" && count > rows.length && rows.length >= cap;
}

export async function fetchPull(
  reader: BundleReader,
  item: Listed,
  stored: Stored,
  retry: boolean,
): Promise<Fetched> {
  const path = `/pulls/${item.number}`;
  const pull = await reader.object("pull.json", path);
  const diff = diffOf(pull);
  const sameDiff = holdsDiff(stored, diff);
  /** Commits and files stay as they are until the base or the head moves. */
  const ofDiff = (file: string, resource: string): Promise<unknown[]> | undefined => {
    const retried = retry && stored.meta?.incomplete?.[file] === "unavailable";
    const kept = sameDiff && !retried && Array.isArray(stored.read(file));
    return kept ? undefined : reader.list(file, `${path}/${resource}`);
  };
  /** A count can be too high but never too low, so zero means that there are none. */
  const counted = async (key: string, file: string, target: string): Promise<unknown> =>
    field(pull, key) === 0 ? [] : unlessContradicted(await reader.list(file, target), field(pull, key));

  const files = await settleParts({
    "pull.json": pull,
    "issue-comments.json": counted("comments", "issue-comments.json", `/issues/${item.number}/comments`),
    "review-comments.json": counted("review_comments", "review-comments.json", `${path}/comments`),
    "reviews.json": reader.list("reviews.json", `${path}/reviews`),
    "commits.json": ofDiff("commits.json", "commits"),
    "files.json": ofDiff("files.json", "files"),
    "check-runs.json": fetchChecks(reader, pull).then(
      (runs) => runs ?? new Error("GitHub does not show the checks of this commit."),
    ),
  });
  const { "check-runs.json": checks, "reviews.json": reviews } = files;
  return {
    files,
    since: reader.since,
    diff,
    truncated: [
      ...(exceeds(field(pull, "commits"), files["commits.json"], MAX_COMMITS) ? ["commits.json"] : []),
      ...(exceeds(field(pull, "changed_files"), files["files.json"], MAX_FILES) ? ["files.json"] : []),
    ],
    watch:
      Array.isArray(checks) && Array.isArray(reviews)
        ? (watchOf(checks, pull, reader.since) ?? watchForVerdict(pull, reviews, reader.since))
        : undefined,
  };
}
