// Looks for the changes that move no `updated_at`.
import { field, loose, settleParts, watchForChecks, type Hint, type Patch, type Stored } from "@x/mirror";
import type { Api } from "./api.js";
import { fetchStatuses } from "./bundles.js";
import { countedReviews, fetchComments } from "./conversation.js";
import { commentsFile } from "./layout.js";
import { WEEKLY_LOOK } from "./listings.js";
import { checksOf } from "./model/proposal.js";
import type { Repository } from "./repository.js";
import { commentVersion } from "./rows.js";

const WEEK_MS = 7 * 24 * 3_600_000;
const WEEKS_PER_QUARTER = 13;

/** A closed pull request's row does not show its code comments at all, nor every deleted comment. */
async function hasClosedPullChanged(
  api: Api,
  { path }: Repository,
  { number, read }: Stored,
): Promise<boolean> {
  const isItsWeek = number % WEEKS_PER_QUARTER === Math.floor(api.client.now() / WEEK_MS) % WEEKS_PER_QUARTER;
  if (isItsWeek && loose.records(read("review-comments.json")).length > 0) return true;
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
  if (hints.some(({ version }) => version === WEEKLY_LOOK))
    return (await hasClosedPullChanged(api, repository, stored)) ? "stale" : undefined;
  const comments = hints.length > 0 ? loose.records(stored.read(commentsFile(stored.kind))) : [];
  const versions = new Map(comments.map((comment) => [comment.id, commentVersion(comment)]));
  if (hints.some(({ id, version }) => versions.get(id) !== version)) return "stale";
  return poll ? pollPull(api, repository, stored) : undefined;
}
