import { isSpeech, type Entry, type Proposal } from "@x/mirror/read";
import { names } from "../render/words.js";
import { fileOf, type MirroredItem } from "../source/item.js";
import { isByBot, msOf, nameOf } from "../entries.js";
import type { Reason } from "./reason.js";

function lastByAuthor(entries: Entry[]): Entry[] {
  return [...new Map(entries.map((entry) => [nameOf(entry.author), entry])).values()];
}

/** Each person's approval or request for changes that still stands. A mere comment replaces neither. */
export function standingVerdicts({ entries }: MirroredItem): Entry[] {
  const verdicts = entries.filter(({ verdict }) => verdict !== undefined && verdict !== "commented");
  return lastByAuthor(verdicts).filter(({ verdict }) => verdict !== "dismissed");
}

/** Each person's last review. Where reviews name no commit, a comment in a thread is one too. */
export function lastReviews({ entries, author }: MirroredItem): Entry[] {
  const reviews = entries.filter(
    (entry) => entry.type === "review" && nameOf(entry.author) !== nameOf(author),
  );
  if (reviews.some(({ sha }) => sha !== undefined)) return lastByAuthor(reviews);
  return lastByAuthor(
    entries.filter(
      (entry) =>
        isSpeech(entry) &&
        nameOf(entry.author) !== nameOf(author) &&
        (entry.type === "review" || (entry.thread?.resolved ?? null) !== null),
    ),
  );
}

/** What has moved the head since a review: nothing if it was given for the current one. */
export function pushesSince(item: MirroredItem, review: Entry): Entry[] {
  const commits = item.entries.filter(({ type }) => type === "commit");
  if (review.sha !== undefined) {
    if (review.sha === item.proposal?.head_sha) return [];
    // If the reviewed commit is no longer there, the branch was rewritten and every commit is new.
    const later = commits.slice(commits.findIndex(({ sha }) => sha === review.sha) + 1);
    const unlisted: Entry = {
      type: "commit",
      author: null,
      at: null,
      body: "",
      file: item.key.kind.files[0],
    };
    return later.length > 0 ? later : [unlisted];
  }
  const pushes = item.entries.filter(({ action }) => action === "pushed");
  // An undated approval may be older than any push.
  if (review.at === null) return pushes;
  const reviewedAt = review.at;
  const position = item.entries.indexOf(review);
  const later = item.entries.filter((entry, at) => at > position && entry.action === "pushed");
  // The note of a push comes a little after it, but no commit is pushed before it is made.
  return later.length > 0 ? later : commits.filter(({ at }) => at !== null && at > reviewedAt);
}

/** When the head last moved, as near as the mirror can tell. */
export function lastPushMs(item: MirroredItem): number {
  const last = item.entries.findLast(({ type, action }) => type === "commit" || action === "pushed");
  return Math.max(msOf(last?.at), msOf(item.created_at));
}

export function blockersOf(item: MirroredItem, proposal: Proposal): Reason[] {
  const reasons: Reason[] = [];
  const failed = (proposal.checks ?? []).filter(({ state }) => state === "failed");
  if (failed.length > 0) {
    reasons.push({
      code: "checks_failing",
      text: `failing: ${names(
        failed.map(({ name }) => name),
        10,
      )}`,
      at: msOf(failed[0]?.at, item.updated_at),
      file: fileOf(item, proposal.checks_file),
    });
  }
  const own = { at: msOf(item.updated_at), file: item.file };
  if (proposal.merge === "conflicts") reasons.push({ code: "conflicts", text: "merge conflicts", ...own });
  const objections = standingVerdicts(item).filter(({ verdict }) => verdict === "changes_requested");
  const [first] = objections;
  if (first) {
    const text = `changes requested by ${names(objections.map(({ author }) => nameOf(author)))}`;
    reasons.push({ code: "changes_requested", text, at: msOf(first.at), file: fileOf(item, first.file) });
  } else if (proposal.merge === "changes_requested") {
    reasons.push({ code: "changes_requested", text: "changes requested", ...own });
  }
  return reasons;
}

/** Only what the mirror knows to be so now counts as green. */
export function readinessOf(item: MirroredItem, { checks, merge }: Proposal): Reason | undefined {
  if (item.draft || item.details !== "current" || merge !== "mergeable") return undefined;
  if (!checks?.every(({ state }) => state === "passed")) return undefined;
  const verdicts = standingVerdicts(item);
  if (verdicts.some(({ verdict }) => verdict === "changes_requested")) return undefined;
  const approvals = verdicts.filter((review) => !isByBot(review) && pushesSince(item, review).length === 0);
  const last = approvals.at(-1);
  if (!last) return undefined;
  const approvers = names(approvals.map(({ author }) => nameOf(author)));
  return {
    code: "ready",
    text: `approved by ${approvers}, ${checks.length > 0 ? "checks passed" : "no checks"}`,
    at: msOf(last.at, item.updated_at),
    file: fileOf(item, last.file),
  };
}
