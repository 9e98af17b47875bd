import {
  codeOf,
  endsRun,
  field,
  loose,
  settleAll,
  settleParts,
  unlessContradicted,
  type Fetched,
  type Stored,
} from "@x/mirror";
import type { PullPulse } from "../graphql/pulse-queries.js";
import { fetchChecks, hasRows, watchOfChecks, type CheckPlan } from "./checks.js";
import { askAgain, awaitsMergeability, diffOf, isSameVersion, watchFromNow } from "./mergeability.js";
import type { BundleReader } from "./reader.js";
import { fetchTimeline } from "./timeline.js";

type Files = Record<string, unknown>;

/** The files of a diff, with the field of `pull.json` that counts their rows, and GitHub's limit on them. */
const DIFF_PARTS = [
  { file: "commits.json", path: "commits", count: "commits", limit: 250 },
  { file: "files.json", path: "files", count: "changed_files", limit: 3000 },
];

/** Whether the stored commits and files are of this base and head. A fetch that was cut off may have mixed them. */
function holdsDiff({ meta, read }: Stored, diff: string): boolean {
  const pull = read("pull.json");
  if (!meta || diffOf(pull) !== diff) return false;
  return meta.diff === undefined ? meta.updated_at === field(pull, "updated_at") : meta.diff === diff;
}

/** Commits and files stay as they are until the base or the head moves. */
function fetchDiff(reader: BundleReader, pull: unknown, retry: boolean): Promise<Files> {
  const { stored } = reader;
  const isSame = holdsDiff(stored, diffOf(pull));
  const parts = DIFF_PARTS.flatMap(({ file, path, count }) => {
    const earlier = stored.read(file);
    const gap = stored.meta?.incomplete?.[file];
    const isRetried = retry && (gap === "unavailable" || (gap !== undefined && !hasRows(earlier)));
    if (isSame && !isRetried && Array.isArray(earlier)) return [];
    const rows = reader.list(file, `/pulls/${stored.number}/${path}`);
    return [
      [file, hasRows(earlier) ? rows.then((all) => unlessContradicted(all, field(pull, count))) : rows],
    ];
  });
  return settleParts(Object.fromEntries(parts) as Files);
}

/** GitHub cuts a long diff off at its limit, and of some very old ones it has nothing left. */
function truncatedFiles(pull: unknown, files: Files): string[] {
  return DIFF_PARTS.filter(({ file, count, limit }) => {
    const rows = files[file];
    if (!Array.isArray(rows) || !(Number(field(pull, count)) > rows.length)) return false;
    return rows.length === 0 || rows.length >= limit;
  }).map(({ file }) => file);
}

/** A count can be too high but never too low, so zero means that there are none. */
async function fetchCounted(
  reader: BundleReader,
  file: string,
  path: string,
  count: unknown,
): Promise<unknown> {
  return count === 0 ? [] : unlessContradicted(await reader.list(file, path), count);
}

/** If the timeline cannot be had, the comments still have a list of their own. */
async function fetchEvents(reader: BundleReader, count: unknown): Promise<Files> {
  const { number } = reader.stored;
  const { events, comments } = await fetchTimeline(reader, number, count).catch((error: unknown) => {
    if (endsRun(error) || !(error instanceof Error)) throw error;
    return { events: error, comments: error };
  });
  const ownList = (): Promise<unknown> =>
    fetchCounted(reader, "issue-comments.json", `/issues/${number}/comments`, count);
  return {
    "events.json": events,
    "issue-comments.json": comments instanceof Error ? await ownList() : comments,
  };
}

async function fetchReviews(reader: BundleReader, pull: unknown, count: number | undefined): Promise<Files> {
  const path = `/pulls/${reader.stored.number}`;
  const [comments, reviews] = await settleAll([
    fetchCounted(reader, "review-comments.json", `${path}/comments`, field(pull, "review_comments")),
    count === 0 ? [] : reader.list("reviews.json", `${path}/reviews`),
  ]);
  // REST does not count reviews. But code comments name theirs, and a verdict can be dismissed but not deleted.
  const named = new Set(loose.records(comments).flatMap((row) => row.pull_request_review_id ?? []));
  const verdicts = (): number =>
    loose
      .records(reader.stored.read("reviews.json"))
      .filter(({ state }) => state !== "COMMENTED" && state !== "PENDING").length;
  return {
    "review-comments.json": comments,
    "reviews.json":
      reviews.length > 0 ? reviews : unlessContradicted(reviews, count ?? (named.size || verdicts())),
  };
}

function planChecks({ repository }: BundleReader, pulse: PullPulse | undefined): CheckPlan {
  if (!repository.authenticated) return { runs: "ask", statuses: "if-likely" };
  return {
    runs: pulse?.checkSuites === 0 ? "none" : "ask",
    statuses: pulse?.statuses === 0 ? "none" : "ask",
  };
}

/** Every file but `threads.json`. The counts of a pulse spare the requests for lists that are empty. */
export async function fetchPull(
  reader: BundleReader,
  retry: boolean,
  pulse: PullPulse | undefined,
): Promise<Fetched> {
  const pull = await reader.object("pull.json", `/pulls/${reader.stored.number}`);
  const isCurrent =
    pulse?.updatedAt === field(pull, "updated_at") && pulse?.head === field(pull, "head", "sha");
  const counts = isCurrent ? pulse : undefined;
  const [events, reviews, diff, checks] = await settleAll([
    fetchEvents(reader, field(pull, "comments")),
    fetchReviews(reader, pull, counts?.reviews),
    fetchDiff(reader, pull, retry),
    fetchChecks(reader, pull, planChecks(reader, counts)),
  ]);
  const files: Files = { "pull.json": pull, ...events, ...reviews, ...diff, ...checks };
  const isWaiting = (): boolean => awaitsMergeability(files["pull.json"], (file) => files[file]);
  if (isWaiting()) {
    const latest = await askAgain(reader).catch((error: unknown) => {
      if (endsRun(error) || codeOf(error) === "ERR_ITEM_MISSING") throw error;
    });
    if (isSameVersion(latest, pull)) files["pull.json"] = latest;
  }
  return {
    files,
    since: reader.since,
    diff: diffOf(pull),
    truncated: truncatedFiles(pull, files),
    watch: watchOfChecks(checks, pull, reader.since) ?? (isWaiting() ? watchFromNow(reader) : undefined),
  };
}
