import type { Json } from "../http/exchange.js";
import type { Entry, Item } from "../model/item.js";
import { commentFields, issueJson, labelJson, userJson } from "./json-issues.js";
import type { ForgejoRepository } from "./repository.js";

const PLAIN_TYPES = { closed: "close", reopened: "reopen", merged: "merge_pull", locked: "lock" };
const UNSET = {
  ...{ old_milestone: null, milestone: null, old_title: "", new_title: "", old_ref: "", new_ref: "" },
  ...{
    ref_issue: null,
    ref_comment: null,
    ref_action: "none",
    ref_commit_sha: "",
    review_id: 0,
    label: null,
  },
  ...{
    assignee: null,
    assignee_team: null,
    removed_assignee: false,
    resolve_doer: null,
    dependent_issue: null,
  },
};

/** What an entry adds to the common fields. Null takes a place on a page and is then left out; undefined takes none. */
function particulars(repository: ForgejoRepository, item: Item, entry: Entry): Json | null | undefined {
  const content = repository.read(item);
  switch (entry.type) {
    case "comment":
      return { type: "comment" };
    case "review":
      return repository.submittedReviews(content).includes(entry)
        ? { type: "review", review_id: entry.id }
        : undefined;
    case "labeled":
    case "unlabeled":
      return {
        type: "label",
        body: entry.type === "labeled" ? "1" : "",
        label: labelJson(repository, entry.label),
      };
    case "assigned":
    case "unassigned":
    case "review-requested":
      return {
        type: entry.type === "review-requested" ? "review_request" : "assignees",
        assignee: userJson(repository, entry.login),
        removed_assignee: entry.type === "unassigned",
      };
    case "renamed":
      return { type: "change_title", old_title: entry.from, new_title: entry.to };
    case "drafted":
    case "readied":
      return { type: "change_title", [entry.type === "drafted" ? "new_title" : "old_title"]: "WIP: …" };
    case "pushed": {
      const ids = entry.commits.map(({ sha }) => sha);
      return { type: "pull_push", body: JSON.stringify({ is_force_push: entry.force, commit_ids: ids }) };
    }
    case "cross-referenced":
      return entry.source.gone
        ? undefined
        : { type: "issue_ref", ref_issue: issueJson(repository, entry.source) };
    case "referenced":
      return { type: "commit_ref", ref_commit_sha: entry.sha };
    case "closed":
    case "reopened":
    case "merged":
    case "locked":
      return { type: PLAIN_TYPES[entry.type] };
    case "raw":
      return entry.json;
    case "review-comment":
    case "hidden":
      return null;
    case "threads-resolved":
      return undefined;
  }
}

/** Oldest first, with null in the places of code comments and of references that the reader may not see. */
export function timelineOf(repository: ForgejoRepository, item: Item): (Json | null)[] {
  const places = repository.read(item).entries.flatMap((entry) => {
    const own = particulars(repository, item, entry);
    const row = own && { ...commentFields(repository, item, entry), ...UNSET, ...own };
    return row === undefined ? [] : { id: entry.id, row };
  });
  const unsubmitted = repository.pendingReviews(item).flatMap(({ commentIds }) => commentIds);
  return [...places, ...unsubmitted.map((id) => ({ id, row: null }))]
    .sort((a, b) => a.id - b.id)
    .map(({ row }) => row);
}
