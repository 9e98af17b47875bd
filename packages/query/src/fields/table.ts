// Every filter is one row here. The qualifiers, the flags, the forms, the help and the caches are made from it.
import type { Searchable, SearchableReview, Values } from "./item.js";
import {
  COUNT,
  DAY,
  LOGIN,
  named,
  oneOf,
  OWNER,
  PATH,
  PROJECT,
  YES_OR_NO,
  type ValueType,
} from "./values.js";

export interface Field {
  /** Which items it keeps. */
  help: string;
  takes: ValueType;
  /** An item passes if any of these fits. */
  of: (item: Searchable) => Values;
  /** Makes it a flag, a field of forms and an argument of tools too. A letter is the flag's short form. */
  flag?: true | string;
  /** The words that `is:` takes for it, each with the value that it means. True offers all of its own. */
  is?: true | Record<string, string>;
  /** Whether `sort:` can order by it. */
  sorts?: true;
}

function present(...values: (string | null | false)[]): string[] {
  return values.filter((value) => typeof value === "string");
}

function yesOrNo(value: boolean | null): Values {
  return [value === null ? null : value ? "yes" : "no"];
}

function ofReview(read: (review: SearchableReview) => Values): Field["of"] {
  return ({ review }) => (review ? read(review) : []);
}

const STATUSES = { passed: "success", failed: "failure", pending: "pending", none: "none" };

const FIELDS = {
  state: {
    help: "in this state; closed is all that is not open",
    takes: oneOf(["open", "closed", "merged", "unmerged", "deleted", "lost", "all"]),
    of: ({ state, review }) =>
      present(state, state !== "open" && "closed", state !== "merged" && !!review && "unmerged", "all"),
    flag: "s",
    is: true,
  },
  kind: {
    help: "of this kind; review is any pull or merge request",
    takes: oneOf(["issue", "review", "pull", "merge-request", "discussion", "all"], {
      pr: "review",
      mr: "review",
      "pull-request": "review",
    }),
    of: ({ kind, review }) => present(kind, !!review && "review", "all"),
    flag: "k",
    is: true,
  },
  label: { help: "with this label", takes: named("label"), of: ({ labels }) => labels, flag: "l" },
  author: { help: "opened by this person", takes: LOGIN, of: ({ author }) => present(author), flag: "A" },
  assignee: { help: "assigned to this person", takes: LOGIN, of: ({ assignees }) => assignees, flag: "a" },
  reviewer: {
    help: "that this person has reviewed, or is asked to",
    takes: LOGIN,
    of: ofReview(({ reviewers, awaited }) => [...reviewers, ...awaited]),
    flag: true,
  },
  involves: {
    help: "that this person took part in, or is named in",
    takes: LOGIN,
    of: ({ author, assignees, commenters, mentioned, review }) =>
      [present(author), assignees, commenters, mentioned, review?.awaited ?? []].flat(),
    flag: true,
  },
  commenter: { help: "that this person commented on", takes: LOGIN, of: ({ commenters }) => commenters },
  mentions: { help: "that mention this person", takes: LOGIN, of: ({ mentioned }) => mentioned },
  "reviewed-by": {
    help: "that this person has reviewed",
    takes: LOGIN,
    of: ofReview(({ reviewers }) => reviewers),
  },
  "review-requested": {
    help: "that this person is asked to review",
    takes: LOGIN,
    of: ofReview(({ awaited }) => awaited),
  },
  review: {
    help: "with this verdict standing",
    takes: oneOf(["approved", "changes-requested", "commented", "none"]),
    of: ofReview(({ verdict }) => [verdict?.replace("_", "-") ?? null]),
    flag: true,
  },
  status: {
    help: "whose checks are in this state",
    takes: oneOf(Object.values(STATUSES), { passed: "success", failed: "failure" }),
    of: ofReview(({ checks }) => [checks && STATUSES[checks]]),
    flag: true,
  },
  draft: {
    help: "that are drafts",
    takes: YES_OR_NO,
    of: ({ draft }) => yesOrNo(draft),
    flag: true,
    is: { draft: "yes" },
  },
  conflicting: {
    help: "that are open and have merge conflicts",
    takes: YES_OR_NO,
    of: ({ review }) => yesOrNo(review ? review.conflicts : false),
    flag: true,
    is: { conflicting: "yes" },
  },
  locked: {
    help: "whose conversation is locked",
    takes: YES_OR_NO,
    of: ({ locked }) => yesOrNo(locked),
    flag: true,
    is: { locked: "yes", unlocked: "no" },
  },
  path: {
    help: "that change or discuss this file, directory or glob",
    takes: PATH,
    of: ofReview(({ paths }) => paths),
    flag: true,
  },
  base: {
    help: "that are for this branch",
    takes: named("branch"),
    of: ofReview(({ base_branch }) => [base_branch]),
    flag: true,
  },
  head: {
    help: "that come from this branch",
    takes: named("branch"),
    of: ofReview(({ head_branch }) => [head_branch]),
  },
  milestone: {
    help: "in this milestone",
    takes: named("milestone"),
    of: ({ milestone }) => present(milestone),
    flag: true,
  },
  created: { help: "opened on these days", takes: DAY, of: ({ created_at }) => [created_at], sorts: true },
  updated: {
    help: "last changed on these days",
    takes: DAY,
    of: ({ updated_at }) => [updated_at],
    sorts: true,
  },
  closed: {
    help: "closed on these days",
    takes: DAY,
    of: ({ state, closed_at }) => (state === "open" ? [] : [closed_at]),
  },
  merged: {
    help: "merged on these days",
    takes: DAY,
    of: ({ state, closed_at }) => (state === "merged" ? [closed_at] : []),
  },
  comments: {
    help: "with this many comments",
    takes: COUNT,
    of: ({ comments }) => [comments?.toString() ?? null],
    sorts: true,
  },
  repo: { help: "of this project", takes: PROJECT, of: ({ source }) => [source] },
  org: { help: "of this owner's projects", takes: OWNER, of: ({ source }) => [source] },
} satisfies Record<string, Field>;

export type FieldName = keyof typeof FIELDS;

/** The same table, for code that goes through it or looks up a name that was typed. */
export const fields: ReadonlyMap<string, Field> = new Map(Object.entries(FIELDS));

export function fieldNames(isWanted: (field: Field) => unknown): string[] {
  return [...fields].flatMap(([name, field]) => (isWanted(field) ? name : []));
}

export const SORTS: readonly string[] = fieldNames(({ sorts }) => sorts);
