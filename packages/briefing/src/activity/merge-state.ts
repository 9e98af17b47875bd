// What stands between an open pull or merge request and its merge.
import type { Entry, Proposal } from "@x/format";
import { labelOf, objectingLabelOf, type Conventions } from "../conventions.js";
import { isByBot, loginOf, msOf, nameOf } from "../entries.js";
import { names } from "../words.js";
import { fileOf, type MirroredItem } from "../source/item.js";
import { holdOf, isMergedByBot, isUnfitForReview } from "./hold.js";
import type { Quote, Quoter } from "./quotes.js";
import type { Reason } from "./reason.js";
import { lastByAuthor, lastPushMs, pushesSince, reviewsOf, standingVerdicts } from "./reviews.js";
import type { WrittenVerdicts } from "./written-verdicts.js";

/** An approval of the current head, or an objection. */
export interface Vote {
  by: string;
  at: number;
  file: string;
  quote?: Reason["quote"];
  /** Set if it counts even when `by` is not known as a maintainer from other items. */
  counts?: true;
  /** Set for an objection that is a new open thread. */
  thread?: true;
}

export interface Votes {
  approvals: Vote[];
  /** Each person's last, unless they withdrew it or approved afterwards. */
  objections: Vote[];
  /** Absent if something other than an objection keeps it from being merged. */
  green?: { hasChecks: boolean; isMergeKnown: boolean };
}

/** Passing checks prove nothing while another file of checks is unavailable or cut short. */
export function knownChecks({ proposal, incomplete }: MirroredItem): Proposal["checks"] {
  const checks = proposal?.checks ?? null;
  const hasGap = Object.keys(incomplete).some((file) => /check|status/.test(file));
  return hasGap && !checks?.some(({ state }) => state === "failed") ? null : checks;
}

export function blockersOf(item: MirroredItem, conventions: Conventions, quoter: Quoter): Reason[] {
  const { proposal } = item;
  if (!proposal) return [];
  const reasons: Reason[] = [];
  const failed = (proposal.checks ?? []).filter(({ state }) => state === "failed");
  if (failed.length > 0) {
    const failing = failed.map(({ name }) => name);
    reasons.push({
      code: "checks_failing",
      text: `failing: ${names(failing, 10)}`,
      at: msOf(failed[0]?.at, item.updated_at),
      file: fileOf(item, proposal.checks_file),
    });
  }
  const own = { at: msOf(item.updated_at), file: item.file };
  if (proposal.merge === "conflicts") reasons.push({ code: "conflicts", text: "merge conflicts", ...own });
  const requests = standingVerdicts(item).filter(({ verdict }) => verdict === "changes_requested");
  const [first] = requests;
  if (first) {
    reasons.push({
      code: "changes_requested",
      text: `changes requested by ${names(requests.map(({ author }) => nameOf(author)))}`,
      at: msOf(first.at),
      file: fileOf(item, first.file),
      quote: quoter.gist(first),
    });
  } else if (proposal.merge === "changes_requested") {
    reasons.push({ code: "changes_requested", text: "changes requested", ...own });
  }
  const label = labelOf("waitingLabels", item.labels, conventions);
  if (label !== undefined) reasons.push({ code: "waiting_on_author", text: `labelled ${label}`, ...own });
  return reasons;
}

/** Only what the mirror knows to be so now counts as green. */
function greenOf(item: MirroredItem, conventions: Conventions): Votes["green"] {
  const [checks, merge] = [knownChecks(item), item.proposal?.merge];
  const isGreen =
    !item.draft &&
    item.details === "current" &&
    item.conversation_known &&
    (merge === "mergeable" || merge === "unknown") &&
    checks !== null &&
    checks.every(({ state }) => state === "passed") &&
    standingVerdicts(item).every(({ verdict }) => verdict !== "changes_requested") &&
    !isMergedByBot(item) &&
    (holdOf(item, conventions) ?? objectingLabelOf(item.labels, conventions)) === undefined;
  return isGreen ? { hasChecks: checks.length > 0, isMergeKnown: merge === "mergeable" } : undefined;
}

/** A thread on the code whose state the forge does not tell may well be open. */
function isOpenThread({ thread }: Entry): boolean {
  return thread !== undefined && (thread.resolved === false || (thread.resolved === null && !!thread.path));
}

export function votesOf(
  item: MirroredItem,
  conventions: Conventions,
  written: WrittenVerdicts,
  quoter: Quoter,
): Votes | undefined {
  const standing = new Set(standingVerdicts(item));
  const hasCommits = item.entries.some(({ type }) => type === "commit");
  const [approvals, objections] = [new Map<string, Vote>(), new Map<string, Vote>()];
  const threads = new Set<string | undefined>();
  for (const entry of item.entries.filter((each) => !isByBot(each))) {
    const login = loginOf(entry);
    const isAuthor = login === loginOf(item);
    const vote = (quote?: Quote, counts = entry.author?.role === "maintainer"): Vote => ({
      by: nameOf(entry.author),
      at: msOf(entry.at, item.updated_at),
      file: fileOf(item, entry.file),
      quote,
      counts: counts || undefined,
    });
    const approve = (review: Entry, approval: Vote): void => {
      objections.delete(login);
      if (pushesSince(item, review).length > 0) return;
      // Words that count only from a maintainer must not replace an approval that counts from anybody.
      approvals.set(login, { ...approval, counts: approval.counts ?? approvals.get(login)?.counts });
    };
    const said = written.get(entry) ?? [];
    if (entry.verdict === "dismissed") approvals.delete(login);
    if (entry.verdict === "approved" && standing.has(entry)) approve(entry, vote(quoter.gist(entry), true));
    for (const { type, sentence, sha = entry.sha } of said) {
      if (type === "approval_withdrawn") approvals.delete(login);
      if (type === "objection_withdrawn" && objections.get(login)?.thread !== true) objections.delete(login);
      // Without a hash, only the commits tell whether the head has moved since.
      if (type !== "approval" || isAuthor || (sha === undefined && !hasCommits)) continue;
      approve({ ...entry, sha }, vote(quoter.exact(entry, sentence)));
    }
    const objection = said.findLast(({ type }) => type.startsWith("objection"));
    const isNewThread = isOpenThread(entry) && !threads.has(entry.thread?.id) && !isAuthor;
    threads.add(entry.thread?.id);
    if (objection?.type === "objection" && entry.thread?.resolved !== true) {
      objections.set(login, vote(quoter.exact(entry, objection.sentence), isAuthor || undefined));
    } else if (isNewThread && approvals.size > 0 && approvals.get(login)?.at !== msOf(entry.at)) {
      // The threads that come with an approval are its author's last remarks, and no objection.
      objections.set(login, { ...vote(quoter.gist(entry)), thread: true });
    }
  }
  if (approvals.size + objections.size === 0) return undefined;
  const green = greenOf(item, conventions);
  return { approvals: [...approvals.values()], objections: [...objections.values()], green };
}

/** Since when the head has waited for a review, if it does. Written verdicts are left to the caller. */
export function unreviewedSince(item: MirroredItem, conventions: Conventions): number | undefined {
  if (!item.proposal || item.details !== "current" || !item.conversation_known) return undefined;
  if (isUnfitForReview(item, conventions)) return undefined;
  const reviews = reviewsOf(item).filter(({ verdict }) => verdict !== "dismissed");
  if (lastByAuthor(reviews).some((review) => pushesSince(item, review).length === 0)) return undefined;
  const readyAt = item.entries.findLast(({ action }) => action === "ready_for_review")?.at;
  return Math.max(lastPushMs(item), msOf(readyAt));
}
