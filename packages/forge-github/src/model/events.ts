import { field, loose, type Action, type Entry, type Fields } from "@x/format";
import { person, teamName } from "./people.js";

const IN_OTHER_FILES = ["commented", "committed", "reviewed", "line-commented"];
const NOTIFICATIONS = ["mentioned", "subscribed", "unsubscribed"];
const LEFT_OUT = new Set(["", ...IN_OTHER_FILES, ...NOTIFICATIONS]);

const ACTIONS = new Map<string, Action>([
  ["closed", "closed"],
  ["reopened", "reopened"],
  ["merged", "merged"],
  ["head_ref_force_pushed", "force_pushed"],
  ["assigned", "assigned"],
  ["unassigned", "unassigned"],
  ["review_requested", "review_requested"],
  ["review_request_removed", "review_request_removed"],
  ["labeled", "labelled"],
  ["unlabeled", "unlabelled"],
  ["milestoned", "milestoned"],
  ["ready_for_review", "ready_for_review"],
]);

/** For the events whose names do not read well after the name of who acted. */
const WORDS = new Map([
  ["renamed", "changed the title"],
  ["head_ref_force_pushed", "force-pushed"],
  ["base_ref_force_pushed", "force-pushed the base branch"],
  ["head_ref_deleted", "deleted the branch"],
  ["head_ref_restored", "restored the branch"],
  ["base_ref_changed", "changed the base branch"],
  ["review_requested", "requested a review from"],
  ["review_request_removed", "withdrew the review request for"],
  ["review_dismissed", "dismissed a review"],
  ["ready_for_review", "marked it ready for review"],
  ["convert_to_draft", "marked it as a draft"],
  ["comment_deleted", "deleted a comment"],
  ["commit-commented", "commented on the commit"],
]);

/** An issue that is simply "closed" was completed. */
const CLOSED_AS = new Map<unknown, string>([
  ["not_planned", "as not planned"],
  ["duplicate", "as a duplicate"],
]);

/** The person, team, label or milestone that an event is about. */
function targetOf(row: Fields, owner: string): string {
  const team = loose.text(loose.record(row.requested_team).slug);
  if (team) return teamName(owner, team);
  return loose.text(
    loose.record(row.requested_reviewer ?? row.assignee).login ??
      loose.record(row.label).name ??
      loose.record(row.milestone).title,
  );
}

/** A change of title names neither title, since an earlier text must not get into an export. */
function detailOf(row: Fields): string {
  // A published copy names no team and no private repository.
  if (row.requested_team) return "a team";
  if (row.source && !field(row, "source", "issue", "html_url")) return "an item in another repository";
  return loose.text(
    loose.record(loose.record(row.source).issue).html_url ??
      loose.record(row.dismissed_review).dismissal_message ??
      CLOSED_AS.get(row.state_reason) ??
      row.commit_id,
  );
}

/** The events of a timeline. `owner` is the organisation to which the repository's teams belong. */
export function events(timeline: unknown, file: string, owner: string): Entry[] {
  const rows = loose.records(timeline);
  // GitHub records a merge as "merged" and as "closed", which would read as two acts.
  const merged = rows.some(({ event }) => event === "merged");
  const closedByMerge = merged ? rows.findLast(({ event }) => event === "closed") : undefined;
  return rows.flatMap((row): Entry | [] => {
    const name = loose.text(row.event);
    if (LEFT_OUT.has(name) || row === closedByMerge) return [];
    const target = targetOf(row, owner);
    // The event for comments on a commit has no actor or time of its own.
    const [comment] = loose.records(row.comments);
    return {
      type: "event",
      author: person(row.assigner ?? row.review_requester ?? row.actor ?? comment?.user),
      at: loose.time(row.created_at ?? comment?.created_at),
      body: `${WORDS.get(name) ?? name.replaceAll("_", " ")} ${target || detailOf(row)}`.trim(),
      file,
      action: ACTIONS.get(name),
      targets: target ? [target] : undefined,
      sha: loose.text(row.commit_id) || undefined,
    };
  });
}
