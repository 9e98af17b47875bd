// Looks for the changes that move no `updated_at`.
import {
  field,
  loose,
  settleParts,
  watchForChecks,
  type Fields,
  type Hint,
  type Patch,
  type Stored,
} from "@x/mirror";
import type { Api } from "./api.js";
import { fetchStatuses } from "./bundles.js";
import { countedReviews, fetchComments, fetchReviews } from "./conversation.js";
import { commentsFile } from "./layout.js";
import { THOROUGH_LOOK, WEEKLY_LOOK } from "./listings.js";
import { checksOf } from "./model/proposal.js";
import type { Repository } from "./repository.js";
import { commentVersion, dropCounters } from "./rows.js";

/** A closed pull request's row does not show its code comments at all, nor every deleted comment. */
async function hasClosedPullChanged(
  api: Api,
  { path }: Repository,
  { number, read }: Stored,
  isThorough: boolean,
): Promise<boolean> {
  const hasWords = ({ body, comments_count: count }: Fields): boolean => Boolean(body) || Number(count) > 0;
  if (isThorough && loose.records(read("reviews.json")).some(hasWords)) {
    const { reviews, codeComments } = await fetchReviews(api, `${path}/pulls/${number}`);
    const isSame = (rows: unknown, file: string): boolean =>
      JSON.stringify(rows, dropCounters) === JSON.stringify(read(file), dropCounters);
    if (!isSame(reviews, "reviews.json") || !isSame(codeComments, "review-comments.json")) return true;
  }
  // A deletion makes the server count anew. Reviews that it had not yet counted can then make up the difference.
  const comments = loose.records(read("issue-comments.json"));
  const uncounted =
    comments.length + countedReviews(read("reviews.json")) - Number(field(read("pull.json"), "comments"));
  if (uncounted <= 0 || uncounted > comments.length) return false;
  return (await fetchComments(api, `${path}/issues/${number}`)).length !== comments.length;
}

async function pollPull(api: Api, repository: Repository, stored: Stored): Promise<Patch | "stale"> {
  const pull = stored.read("pull.json");
  if (pull === undefined) return "stale";
  if (stored.meta?.watch?.reason === "approved") {
    const latest = await api.get(`${repository.path}/pulls/${stored.number}`);
    if (field(latest, "mergeable") !== field(pull, "mergeable")) return "stale";
  }
  const files = await settleParts({ "statuses.json": fetchStatuses(api, repository, pull, stored) });
  return { files, watch: watchForChecks(checksOf(files["statuses.json"]), pull, api.client.now()) };
}

export async function recheck(
  api: Api,
  repository: Repository,
  stored: Stored,
  hints: readonly Hint[],
  poll: boolean,
): Promise<Patch | "stale" | undefined> {
  const look = hints.find(({ version }) => version === WEEKLY_LOOK || version === THOROUGH_LOOK)?.version;
  if (look)
    return (await hasClosedPullChanged(api, repository, stored, look === THOROUGH_LOOK))
      ? "stale"
      : undefined;
  const comments = hints.length > 0 ? loose.records(stored.read(commentsFile(stored.kind))) : [];
  const versions = new Map(comments.map((comment) => [comment.id, commentVersion(comment)]));
  if (hints.some(({ id, version }) => versions.get(id) !== version)) return "stale";
  return poll ? pollPull(api, repository, stored) : undefined;
}
