import type { Json } from "../http/exchange.js";
import type { Entry, Item } from "../model/item.js";
import type { Milestone } from "../model/planning.js";
import { userJson } from "./json-accounts.js";
import { commentFields, issueJson, labelJson, milestoneJson } from "./json-issues.js";
import { isOnTimeline, type ForgejoRepository } from "./repository.js";

const PLAIN_TYPES = { closed: "close", reopened: "reopen", merged: "merge_pull", locked: "lock" };
const UNSET = {
  ...{ old_project_id: 0, project_id: 0, tracked_time: null },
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

/** The entry holds the milestones themselves, and the server writes them as they are today. */
function milestoneChange(repository: ForgejoRepository, change: Json): Json {
  const json = (milestone: unknown): Json | null =>
    milestone ? milestoneJson(repository, milestone as Milestone) : null;
  return { ...change, old_milestone: json(change.old_milestone), milestone: json(change.milestone) };
}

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
        review_id: entry.type === "review-requested" ? entry.id : 0,
      };
    case "renamed":
      return { type: "change_title", old_title: entry.from, new_title: entry.to };
    case "drafted":
    case "readied":
      return { type: "change_title", [entry.type === "drafted" ? "new_title" : "old_title"]: "WIP: …" };
    case "pushed": {
      // A force push names only the old head and the new one.
      const ids = entry.force
        ? [entry.before, entry.commits.at(-1)?.sha]
        : entry.commits.map(({ sha }) => sha);
      return { type: "pull_push", body: JSON.stringify({ is_force_push: entry.force, commit_ids: ids }) };
    }
    case "cross-referenced":
      return entry.source.gone
        ? undefined
        : { type: "issue_ref", ref_issue: issueJson(repository, entry.source) };
    case "referenced":
      return {
        type: "commit_ref",
        body: `<a href="/${repository.path}/commit/${entry.sha}">A commit&#39;s subject</a>`,
        ref_commit_sha: entry.sha,
      };
    case "closed":
    case "reopened":
    case "merged":
    case "locked":
      return { type: PLAIN_TYPES[entry.type] };
    case "raw":
      return entry.json.type === "milestone" ? milestoneChange(repository, entry.json) : entry.json;
    case "review-comment":
    case "hidden":
      return null;
    case "threads-resolved":
      return undefined;
  }
}

/** At a force push, Gitea deletes the plain pushes before it, and adds one that lists the new commits. */
function asGiteaPushes(entry: Entry, at: number, all: readonly Entry[]): Entry[] {
  if (entry.type !== "pushed") return [entry];
  const isDeleted = all.slice(at + 1).some((later) => later.type === "pushed" && later.force);
  const plain = isDeleted ? [] : [{ ...entry, force: false }];
  return entry.force ? [...plain, { ...entry, id: entry.id + 1 }] : plain;
}

/** Oldest first, with null in the places of code comments and of references that the reader may not see. */
export function timelineOf(repository: ForgejoRepository, item: Item): (Json | null)[] {
  const { entries } = repository.read(item);
  const places = (
    repository.forge.options.flavour === "gitea" ? entries.flatMap(asGiteaPushes) : entries
  ).flatMap((entry) => {
    const own = particulars(repository, item, entry);
    const row = own && { ...commentFields(repository, item, entry), ...UNSET, ...own };
    return row === undefined ? [] : { id: entry.id, row };
  });
  const pending = repository.pendingReviews(item);
  const drafts = pending.filter(isOnTimeline).map((review) => ({
    id: review.id,
    row: { ...commentFields(repository, item, review), ...UNSET, type: "review", review_id: review.id },
  }));
  const draftComments = pending.flatMap(({ commentIds }) => commentIds).map((id) => ({ id, row: null }));
  return [...places, ...drafts, ...draftComments].sort((a, b) => a.id - b.id).map(({ row }) => row);
}
