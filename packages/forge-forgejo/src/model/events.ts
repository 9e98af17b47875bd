import { loose, type Action, type Entry, type Fields } from "@x/format";
import { person, teamName } from "./people.js";

type Meaning = [words: string, action?: Action, target?: string];

const IN_OTHER_FILES = ["comment", "review", "code"];
const DRAFT_PREFIX = /^(WIP:|\[WIP\])/i;

/** For the entries that say no more than their type, whose name does not read well after that of who acted. */
const WORDS = new Map<unknown, string>([
  ["delete_branch", "deleted the branch"],
  ["change_target_branch", "changed the base branch"],
  ["change_issue_ref", "changed the branch or tag"],
  ["lock", "locked"],
  ["unlock", "unlocked"],
  ["pin", "pinned"],
  ["unpin", "unpinned"],
  ["start_tracking", "started tracking time"],
  ["stop_tracking", "stopped tracking time"],
  ["cancel_tracking", "cancelled tracking time"],
  ["add_time_manual", "added time spent"],
  ["delete_time_manual", "deleted time spent"],
  ["change_time_estimate", "changed the time estimate"],
  ["add_dependency", "added a dependency"],
  ["remove_dependency", "removed a dependency"],
  ["project", "changed the project"],
  ["project_board", "changed the project column"],
  ["pull_scheduled_merge", "scheduled the merge"],
  ["pull_cancel_scheduled_merge", "cancelled the scheduled merge"],
]);

/** What an entry of the timeline says. `owner` is the organisation to which the repository's teams belong. */
function meaningOf(row: Fields, owner: string): Meaning {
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
      return body === "1" ? ["labelled", "labelled", name] : ["unlabelled", "unlabelled", name];
    }
    case "milestone": {
      const title = loose.text(loose.record(row.milestone).title);
      return title ? ["set the milestone", "milestoned", title] : ["removed the milestone"];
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
    case "dismiss_review":
      return [`dismissed a review ${body}`];
    case "issue_ref":
    case "pull_ref":
    case "comment_ref": {
      // A published copy does not name another repository, which may be private.
      const { html_url: url = "an item in another repository" } = loose.record(row.ref_issue);
      return [`cross-referenced ${row.ref_issue ? loose.text(url) : ""}`];
    }
    case "commit_ref":
      return [`referenced ${loose.text(row.ref_commit_sha)}`];
    default:
      return [WORDS.get(row.type) ?? loose.text(row.type).replaceAll("_", " ")];
  }
}

export function events(timeline: unknown, file: string, owner: string): Entry[] {
  return loose.records(timeline).flatMap((row): Entry | [] => {
    if (IN_OTHER_FILES.includes(loose.text(row.type))) return [];
    const [words, action, target] = meaningOf(row, owner);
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
