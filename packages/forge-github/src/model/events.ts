import {
  loose,
  rowWithId,
  textField,
  UNKNOWN_EVENT,
  UNNAMED_ITEM,
  type Action,
  type Entry,
  type Fields,
} from "@x/format";
import { EVENT_WORDS } from "./event-words.js";
import { person, teamName } from "./people.js";
import { relationIn } from "./relations.js";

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

/** An issue that is simply "closed" was completed. */
const CLOSED_AS = new Map<unknown, string>([
  ["not_planned", "as not planned"],
  ["duplicate", "as a duplicate"],
]);

const DISMISSED = new Map<unknown, string>([
  ["approved", "approval"],
  ["changes_requested", "request for changes"],
]);

/** What a timeline's events refer to. */
interface Context {
  /** The item's own file. */
  own: Fields;
  /** The organisation to which the repository's teams belong. */
  owner: string;
  /** The content of `reviews.json`. */
  reviews?: unknown;
}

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

function describeDismissal(
  { state, review_id: id, dismissal_message: message }: Fields,
  reviews: unknown,
): string {
  const reviewer = person(rowWithId(reviews, Number(id))?.user)?.login;
  const what = `the ${DISMISSED.get(state) ?? "review"}${reviewer ? ` of ${reviewer}` : ""}`;
  return loose.text(message) ? `${what}: ${loose.text(message)}` : what;
}

/** A change of title names neither title, since an earlier text must not get into an export. */
function detailOf(row: Fields, { own, reviews }: Context): string {
  // A published copy names no team and no private repository.
  if (row.requested_team) return "a team";
  if (row.event === "cross-referenced") return textField(row, "source", "issue", "html_url") ?? UNNAMED_ITEM;
  const relation = relationIn(row, own);
  if (relation) return relation.url ?? relation.reference ?? UNNAMED_ITEM;
  if (row.event === "review_dismissed") return describeDismissal(loose.record(row.dismissed_review), reviews);
  if (loose.text(row.lock_reason)) return `as ${loose.text(row.lock_reason)}`;
  const type = textField(row, "issue_type", "name");
  if (type) return `to ${type}`;
  const commit = loose.text(row.commit_id);
  return (
    CLOSED_AS.get(row.state_reason) ??
    (commit && row.event === "closed" ? `with the commit ${commit}` : commit)
  );
}

export function events(timeline: unknown, file: string, context: Context): Entry[] {
  const rows = loose.records(timeline);
  // GitHub records a merge as "merged" and as "closed", which would read as two acts.
  const merged = rows.some(({ event }) => event === "merged");
  const closedByMerge = merged ? rows.findLast(({ event }) => event === "closed") : undefined;
  return rows.flatMap((row): Entry | [] => {
    const name = loose.text(row.event);
    if (LEFT_OUT.has(name) || row === closedByMerge) return [];
    const target = targetOf(row, context.owner);
    const words = EVENT_WORDS.get(name) ?? UNKNOWN_EVENT;
    // The event for comments on a commit has no actor or time of its own.
    const [comment] = loose.records(row.comments);
    return {
      type: "event",
      author: person(row.assigner ?? row.review_requester ?? row.actor ?? comment?.user),
      at: loose.time(row.created_at ?? comment?.created_at),
      body: words.replace("{}", () => target || detailOf(row, context)).trim(),
      file,
      action: ACTIONS.get(name),
      targets: target ? [target] : undefined,
      sha: loose.text(row.commit_id) || undefined,
    };
  });
}
