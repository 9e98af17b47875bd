// Looks for the changes that move no `updated_at`.
import {
  field,
  loose,
  settleParts,
  watchForChecks,
  type Fields,
  type Hint,
  type Look,
  type Patch,
  type Stored,
} from "@x/mirror";
import type { Api } from "./api.js";
import { fetchStatuses } from "./bundles.js";
import { commentsFile } from "./layout.js";
import { checksOf } from "./model/proposal.js";
import type { Repository } from "./repository.js";
import { countedReviews, fetchReviews } from "./reviews.js";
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
  return (await api.getList(`${path}/issues/${number}/comments`)).length !== comments.length;
}

async function pollPull(api: Api, repository: Repository, stored: Stored): Promise<Patch | "stale"> {
  const pull = stored.read("pull.json");
  if (pull === undefined) return "stale";
  if (stored.meta?.watch?.reason === "approved") {
    const latest = await api.getObject(`${repository.path}/pulls/${stored.number}`);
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
  look?: Look,
): Promise<Patch | "stale" | undefined> {
  if (look)
    return (await hasClosedPullChanged(api, repository, stored, look === "thorough")) ? "stale" : undefined;
  const comments = hints.length > 0 ? loose.records(stored.read(commentsFile(stored.kind))) : [];
  const versions = new Map(comments.map((comment) => [comment.id, commentVersion(comment)]));
  if (hints.some(({ id, version }) => versions.get(id) !== version)) return "stale";
  return poll ? pollPull(api, repository, stored) : undefined;
}
