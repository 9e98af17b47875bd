import {
  field,
  loose,
  settleAll,
  settlePart,
  settleParts,
  textField,
  unlessContradicted,
  unlessHistoryIsLost,
  type Fetched,
  type Fields,
  type Listed,
  type Stored,
} from "@x/mirror";
import type { PullPulse } from "../graphql/pulse-queries.js";
import { fetchChecks, hasRows, watchOfChecks, type CheckPlan } from "./checks.js";
import { askAgain, awaitsMergeability, diffOf, isSameVersion, watchFromNow } from "./mergeability.js";
import type { BundleReader } from "./reader.js";
import { fetchConversation, fetchCounted } from "./timeline.js";

type Files = Record<string, unknown>;

/** The files of a diff, with the field of `pull.json` that counts their rows, and GitHub's limit on them. */
const DIFF_PARTS = [
  { file: "commits.json", path: "commits", count: "commits", limit: 250 },
  { file: "files.json", path: "files", count: "changed_files", limit: 3000 },
];

const KEEPS_DIFFS_MS = 90 * 24 * 3_600_000;

/** Whether the stored commits and files are of this base and head. A fetch that was cut off may have mixed them. */
function holdsDiff({ meta, read }: Stored, diff: string): boolean {
  const pull = read("pull.json");
  if (!meta || diffOf(pull) !== diff) return false;
  return meta.diff === undefined ? meta.updated_at === field(pull, "updated_at") : meta.diff === diff;
}

/** Commits and files stay as they are until the base or the head moves. */
function fetchDiff(reader: BundleReader, pull: unknown, retry: boolean): Promise<Files> {
  const { stored } = reader;
  const isSame = !(pull instanceof Error) && holdsDiff(stored, diffOf(pull));
  // Of some old pull requests GitHub has no diff left. For any other, an empty list is a fault.
  const isOld =
    field(pull, "state") === "closed" &&
    reader.since - Date.parse(textField(pull, "closed_at") ?? "") > KEEPS_DIFFS_MS;
  const parts = DIFF_PARTS.flatMap(({ file, path, count }) => {
    const earlier = stored.read(file);
    const gap = stored.meta?.incomplete?.[file];
    const isRetried = retry && (gap === "unavailable" || (gap !== undefined && !hasRows(earlier)));
    if (isSame && !isRetried && Array.isArray(earlier)) return [];
    const rows = reader.list(file, `/pulls/${stored.number}/${path}`);
    const mayBeEmpty = isOld && !hasRows(earlier);
    return [[file, mayBeEmpty ? rows : rows.then((all) => unlessContradicted(all, field(pull, count)))]];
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

function fetchReviews(
  reader: BundleReader,
  pull: unknown,
  count: number | undefined,
): Promise<[comments: unknown[] | Error, reviews: unknown[] | Error]> {
  const path = `/pulls/${reader.stored.number}`;
  return settleAll([
    fetchCounted(reader, "review-comments.json", `${path}/comments`, field(pull, "review_comments")),
    fetchCounted(reader, "reviews.json", `${path}/reviews`, count),
  ]);
}

/**
 * REST does not count reviews, but code comments name theirs and the timeline shows them. A submitted one cannot be
 * deleted, though GitHub hides those of an account that it has flagged. So the stored ones count only without a timeline.
 */
function unlessReviewsAreLost(
  reviews: unknown[] | Error,
  comments: unknown,
  events: unknown,
  stored: Stored,
): unknown {
  const isLasting = ({ state, body }: Fields): boolean =>
    !/^pending$/i.test(loose.text(state)) && (!/^commented$/i.test(loose.text(state)) || Boolean(body));
  const known = new Set([
    ...loose.records(comments).flatMap((row) => row.pull_request_review_id ?? []),
    ...loose.records(events).flatMap((row) => (row.event === "reviewed" && isLasting(row) ? [row.id] : [])),
  ]);
  const counted = unlessContradicted(reviews, known.size);
  return events instanceof Error
    ? unlessHistoryIsLost(counted, () => stored.read("reviews.json"), isLasting)
    : counted;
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
  { row }: Listed,
  retry: boolean,
  pulse: PullPulse | undefined,
): Promise<Fetched> {
  const { stored } = reader;
  const pull = await settlePart(reader.object("pull.json", `/pulls/${stored.number}`));
  const isCurrent =
    pulse?.updatedAt === field(pull, "updated_at") && pulse?.head === field(pull, "head", "sha");
  const counts = isCurrent ? pulse : undefined;
  const [conversation, [comments, reviews], diff, checks] = await settleAll([
    fetchConversation(reader, "issue-comments.json", field(pull, "comments") ?? row.comments),
    fetchReviews(reader, pull, counts?.reviews),
    fetchDiff(reader, pull, retry),
    fetchChecks(reader, pull, planChecks(reader, counts)),
  ]);
  const files: Files = {
    "pull.json": pull,
    ...conversation,
    "review-comments.json": comments,
    "reviews.json":
      counts?.reviews === 0
        ? reviews
        : unlessReviewsAreLost(reviews, comments, conversation["events.json"], stored),
    ...diff,
    ...checks,
  };
  const isWaiting = (): boolean => awaitsMergeability(files["pull.json"], (file) => files[file]);
  if (isWaiting()) {
    const latest = await settlePart(askAgain(reader));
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
