// Issues, pull requests and milestones, as the importer takes them.
import type { Milestone } from "@x/format";
import { remarksOnItem, withRemarks } from "../remarks.js";
import type { SourceItem } from "../source.js";
import { labelsOf, titleOf } from "../titles.js";
import type { ConversationContext } from "./conversation.js";
import type { Ends } from "./repository.js";

/** The importer reads a file for each pull request's patch, and fails without one. */
export const EMPTY_PATCH = "empty.patch";
/** The importer takes a pull request for one from a fork, and then fetches it, unless both sides are of one repository. */
const SAME_REPOSITORY = { owner_name: "restored", repo_name: "restored" };

export interface IssueRow extends Record<string, unknown> {
  number: number;
  title: string;
  content: string;
  state: "open" | "closed";
  is_locked: boolean;
  created: string;
  milestone?: string;
  labels: { name: string }[];
  merged?: boolean;
}

export function issueOf(
  item: SourceItem,
  { number, people, link, retitle, fallbackAt }: ConversationContext,
): IssueRow {
  const { state } = item;
  const { title, remark } = titleOf(item, retitle);
  const remarks = [remark, ...remarksOnItem(item, number)];
  const updated = item.updated_at ?? fallbackAt;
  return {
    number,
    title,
    content: link(withRemarks(remarks, item.body)),
    ...people.as("poster", item.author),
    state: state === "open" ? "open" : "closed",
    is_locked: item.locked === true,
    created: fallbackAt,
    updated,
    ...(state !== "open" && { closed: item.closed_at ?? updated }),
    ...(item.milestone && { milestone: item.milestone }),
    labels: labelsOf(item).map((name) => ({ name })),
  };
}

export function pullOf(item: SourceItem, context: ConversationContext, { head, base }: Ends): IssueRow {
  const { proposal, state, draft } = item;
  const issue = issueOf(item, context);
  return {
    ...issue,
    // Without this, all comments and reviews are dropped.
    foreignindex: context.number,
    is_draft: draft,
    merged: state === "merged",
    ...(state === "merged" && {
      merged_time: proposal?.merged_at ?? issue.closed,
      merge_commit_sha: (context.code && proposal?.merge_sha) ?? "",
    }),
    patch_url: EMPTY_PATCH,
    head: { ...SAME_REPOSITORY, ...head },
    base: { ...SAME_REPOSITORY, ...base },
  };
}

export function milestoneOf(
  milestone: Milestone,
  link: (text: string) => string,
  fallbackAt: string,
): object {
  const { title, description, state, created_at, updated_at, closed_at, due_at } = milestone;
  const created = created_at ?? fallbackAt;
  const closed = state === "closed" ? (closed_at ?? updated_at ?? created) : null;
  const times = { deadline: due_at, created, updated: updated_at ?? created, closed };
  return { title, description: link(description), state, ...times };
}
