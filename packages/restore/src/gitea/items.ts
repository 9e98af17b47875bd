// Issues and pull requests, as the importer takes them.
import { SET_ASIDE_STEP } from "@x/format";
import { escaped } from "../links.js";
import { describePeople, remarksOn, withRemarks } from "../remarks.js";
import type { SourceItem } from "../source.js";
import type { ConversationContext } from "./conversation.js";
import type { Ends } from "./repository.js";

/** The importer reads a file for each pull request's patch, and fails without one. */
export const EMPTY_PATCH = "empty.patch";
const DISCUSSION_LABEL = "discussion";
/** The importer cuts a title to 255 bytes, after it has put "WIP: " before that of a draft. */
const TITLE_BYTES = 250;
const DRAFT_PREFIX = /^((WIP|Draft):|[[(](WIP|Draft)[\])])\s*/i;
/** The importer takes a pull request for one from a fork, and then fetches it, unless both sides are of one repository. */
const SAME_REPOSITORY = { owner_name: "restored", repo_name: "restored" };

export function labelsOf({ labels, key }: SourceItem): string[] {
  // A label that an item has twice fails the whole run.
  return [...new Set(key.kind.name === "discussion" ? [...labels, DISCUSSION_LABEL] : labels)];
}

function shortened(title: string): string {
  const bytes = Buffer.from(title);
  return bytes.length <= TITLE_BYTES
    ? title
    : `${bytes.toString("utf8", 0, TITLE_BYTES - 3).replace(/\ufffd$/, "")}…`;
}

export function issueOf(
  item: SourceItem,
  { number, people, link, fallbackAt }: ConversationContext,
): Record<string, unknown> {
  const { key, state } = item;
  const title = shortened(item.title) || "(no title)";
  const remarks = [
    title !== item.title && item.title !== "" && `Its whole title: ${escaped(item.title)}`,
    number !== key.number && `It was ${key.kind.noun} ${key.number % SET_ASIDE_STEP}.`,
    !item.isWhole && "The backup lacked a part of this conversation.",
    ...describePeople(item),
    ...remarksOn(item),
  ];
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

export function pullOf(item: SourceItem, context: ConversationContext, { head, base }: Ends): object {
  const { proposal, state, draft } = item;
  const title = draft ? item.title.replace(DRAFT_PREFIX, "") : item.title;
  const issue = issueOf({ ...item, title }, context);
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
