import {
  dayOf,
  duration,
  loose,
  rowWithId,
  textField,
  UNKNOWN_EVENT,
  UNNAMED_ITEM,
  type Action,
  type Entry,
  type Fields,
} from "@x/format";
import { person, teamName } from "./people.js";

type Meaning = [words: string, action?: Action, target?: string];

const IN_OTHER_FILES = ["comment", "review", "code"];
const DRAFT_PREFIX = /^(WIP:|\[WIP\])/i;

/** For the entries that say no more than their type. */
const WORDS = new Map<unknown, string>([
  ["delete_branch", "deleted the branch"],
  ["change_flow_type", "changed how its commits are pushed"],
  ["unlock", "unlocked the conversation"],
  ["pin", "pinned it"],
  ["unpin", "unpinned it"],
  ["start_tracking", "started tracking time"],
  ["cancel_tracking", "cancelled tracking time"],
  ["removed_deadline", "removed the due date"],
  ["project_board", "moved it on a project board"],
  ["project_column", "moved it on a project board"],
  ["pull_scheduled_merge", "set it to be merged automatically"],
  ["pull_cancel_scheduled_merge", "cancelled the automatic merge"],
]);

/** What a timeline's entries refer to. */
interface Context {
  /** The organisation to which the repository's teams belong. */
  owner: string;
  /** The content of `reviews.json`. */
  reviews: unknown;
}

/** A published copy does not name another repository, which may be private. */
function addressOf(item: unknown): string {
  return textField(item, "html_url") ?? UNNAMED_ITEM;
}

/** The server writes an amount of time in words, or as seconds, which may follow a bar. */
function amountOf(body: string): string {
  const seconds = /^\|?(\d{1,12})$/.exec(body)?.[1];
  return seconds === undefined ? body.replace(/^- /, "") : duration(Number(seconds));
}

function describeDismissal({ review_id: id, body }: Fields, reviews: unknown): string {
  const { state, user } = rowWithId(reviews, id) ?? {};
  const noun =
    state === "APPROVED" ? "approval" : state === "REQUEST_CHANGES" ? "request for changes" : "review";
  const reviewer = person(user)?.login;
  return `dismissed the ${noun}${reviewer ? ` of ${reviewer}` : ""}${loose.text(body) && `: ${loose.text(body)}`}`;
}

/** The words of an entry that no rule depends on. */
function wordsOf(row: Fields, reviews: unknown): string {
  const [body, branch] = [loose.text(row.body), loose.text(row.new_ref)];
  switch (row.type) {
    case "dismiss_review":
      return describeDismissal(row, reviews);
    case "issue_ref":
    case "pull_ref":
    case "comment_ref":
      return `mentioned it in ${row.ref_issue ? addressOf(row.ref_issue) : "another item"}`;
    case "commit_ref":
      return `mentioned it in the commit ${loose.text(row.ref_commit_sha)}`;
    case "add_dependency":
      return `added a dependency between it and ${addressOf(row.dependent_issue)}`;
    case "remove_dependency":
      return `removed the dependency between it and ${addressOf(row.dependent_issue)}`;
    case "lock":
      return `locked the conversation ${body && `as ${body.toLowerCase()}`}`;
    // After a change, the body has the new day, a bar, and the former day.
    case "added_deadline":
    case "modified_deadline":
      return `set the due date${dayOf(body) ? ` to ${body.slice(0, 10)}` : ""}`;
    case "stop_tracking":
    case "add_time_manual":
      return `added time spent${body && `: ${amountOf(body)}`}`;
    case "delete_time_manual":
      return `deleted time spent${body && `: ${amountOf(body)}`}`;
    case "change_time_estimate":
      return body === "" || body === "0"
        ? "removed the time estimate"
        : `set the time estimate to ${amountOf(body)}`;
    case "change_target_branch":
      return `changed the base branch ${branch && `to ${branch}`}`;
    case "change_issue_ref":
      return branch ? `set its branch or tag to ${branch}` : "removed its branch or tag";
    case "project":
      return row.project_id ? "added it to a project board" : "removed it from a project board";
    default:
      return WORDS.get(row.type) ?? UNKNOWN_EVENT;
  }
}

/** What an entry of the timeline says. */
function meaningOf(row: Fields, { owner, reviews }: Context): Meaning {
  const body = loose.text(row.body);
  const assignee =
    teamName(row.assignee_team, owner) ??
    (row.assignee ? (person(row.assignee)?.login ?? "ghost") : undefined);
  const isRemoval = row.removed_assignee === true;
  switch (row.type) {
    case "close":
      return ["closed", "closed"];
    case "reopen":
      return ["reopened", "reopened"];
    case "merge_pull":
      return ["merged", "merged"];
    case "label": {
      const name = loose.text(loose.record(row.label).name);
      return body === "1" ? ["added the label", "labelled", name] : ["removed the label", "unlabelled", name];
    }
    case "milestone": {
      const title = loose.text(loose.record(row.milestone).title);
      const former = textField(row, "old_milestone", "title") ?? "";
      return title ? ["set the milestone", "milestoned", title] : [`removed the milestone ${former}`];
    }
    case "assignees":
      return isRemoval ? ["unassigned", "unassigned", assignee] : ["assigned", "assigned", assignee];
    case "review_request":
      return isRemoval
        ? ["withdrew the review request for", "review_request_removed", assignee]
        : ["requested a review from", "review_requested", assignee];
    case "pull_push":
      return /"is_force_push":\s*true/.test(body) ? ["force-pushed", "force_pushed"] : ["pushed", "pushed"];
    case "change_title": {
      const isReady =
        DRAFT_PREFIX.test(loose.text(row.old_title)) && !DRAFT_PREFIX.test(loose.text(row.new_title));
      // Neither title is named, since an earlier text must not get into an export.
      return isReady ? ["marked it ready for review", "ready_for_review"] : ["changed the title"];
    }
    default:
      return [wordsOf(row, reviews)];
  }
}

export function events(timeline: unknown, file: string, context: Context): Entry[] {
  return loose.records(timeline).flatMap((row): Entry | [] => {
    if (IN_OTHER_FILES.includes(loose.text(row.type))) return [];
    const [words, action, target] = meaningOf(row, context);
    return {
      type: "event",
      url: loose.url(row.html_url),
      author: person(row.user),
      at: loose.time(row.created_at),
      body: `${words} ${target ?? ""}`.trim(),
      file,
      action,
      targets: target ? [target] : undefined,
    };
  });
}
