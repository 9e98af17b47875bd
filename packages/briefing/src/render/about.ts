// What every view says about an item beside its conversation. The strings still hold strangers' text.
import { duration, UNNAMED_ITEM, type Check, type Reactions, type Relation, type Verdict } from "@x/format";
import { nameOf } from "../entries.js";
import type { Conversation, ReviewState } from "../show/show.js";
import type { Step } from "../show/steps.js";
import { plural } from "../words.js";

export interface AboutRow {
  name: string;
  /** What this reviewer or check says, such as "approved". */
  state?: string;
  sense?: "good" | "bad" | "pending" | undefined;
  note?: string | undefined;
  url?: string | null | undefined;
  /** The id of the step that it is about. */
  anchor?: string | null;
}

export interface AboutSection {
  heading: string;
  rows: AboutRow[];
  /** Stands in place of rows, such as "none" or "unknown". A section with neither is left out. */
  remark?: string | undefined;
  /** Rows that are many and need no attention, with a few words that count them. */
  folded?: { summary: string; rows: AboutRow[] };
}

export type About = Record<
  "labels" | "assignees" | "milestone" | "locked" | "deletedAccounts",
  AboutSection
> &
  Partial<Record<"checks" | "reviews" | "awaited" | "mergeable", AboutSection>> & {
    /** What only some items have, such as a due date or a dependency, in the order to show it. */
    particulars: AboutSection[];
  };

const VERDICTS: Record<Verdict, { words: string; sense?: "good" | "bad" }> = {
  approved: { words: "approved", sense: "good" },
  changes_requested: { words: "requested changes", sense: "bad" },
  commented: { words: "reviewed" },
  dismissed: { words: "reviewed (no longer counts)" },
};

const CHECK_SENSES = { passed: "good", failed: "bad", pending: "pending" } as const;

const MERGE_WORDS: Record<ReviewState["merge"], string> = {
  mergeable: "yes",
  conflicts: "no, it has conflicts",
  changes_requested: "no, changes are requested",
  held: "not yet",
  unknown: "unknown",
};

/** Beyond this many checks, those that passed are folded. */
const NAMED_CHECKS = 6;

/** What somebody did, as it reads after their name: "approved", "commented", "closed this". */
export function describeStep(step: Pick<Step, "verdict"> & Partial<Step>): string {
  const { type, verdict, body, former_verdict: former } = step;
  if (type === "event") return body ?? "";
  if (step.withdraws_approval) return "withdrew their approval";
  if (former) return `${VERDICTS[former].words} (no longer counts)`;
  if (step.answer) return "gave the chosen answer";
  return type === "commit" ? "committed" : verdict ? VERDICTS[verdict].words : "commented";
}

/** Such as "👍 3, 🎉 1". */
export function describeReactions(reactions: Reactions = {}): string {
  return Object.entries(reactions)
    .map(([emoji, count]) => `${emoji} ${count}`)
    .join(", ");
}

/** A review's branch as the forges write it: "owner:branch" if it is in somebody's fork. */
export function headBranchOf({ head_branch: branch, fork }: ReviewState): string | null {
  return branch && fork?.owner ? `${fork.owner}:${branch}` : branch;
}

function remarked(heading: string, remark: string | false | undefined): AboutSection {
  return { heading, rows: [], remark: remark || undefined };
}

const RELATION_HEADINGS: Record<Relation["type"], string> = {
  blocked_by: "Blocked by",
  blocks: "Blocks",
  dependency: "Depends on or blocks",
  parent: "Part of",
  child: "Sub-issues",
  related: "Related to",
  duplicate_of: "Duplicate of",
};

function relationSections(relations: readonly Relation[] = []): AboutSection[] {
  return Object.entries(RELATION_HEADINGS).map(([wanted, heading]) => ({
    heading,
    rows: relations.flatMap(({ type, reference, url }) =>
      type === wanted ? { name: reference ?? UNNAMED_ITEM, url } : [],
    ),
  }));
}

function answerSection({ conversation }: Conversation): AboutSection {
  const answers = conversation.filter(({ answer, withheld }) => answer && !withheld);
  return {
    heading: "Answered by",
    rows: answers.map(({ author, url, id }) => ({ name: author ?? nameOf(null), url, anchor: id })),
  };
}

function particularSections(item: Conversation): AboutSection[] {
  const { poll, review, time_spent_seconds: spent = 0, time_estimate_seconds: estimate = 0 } = item;
  const votes =
    poll?.options.map(({ text, votes: count }) => ({ name: text, note: plural(count, "vote") })) ?? [];
  const sections: AboutSection[] = [
    remarked("Closed as", item.close_reason),
    answerSection(item),
    remarked(item.kind === "discussion" ? "Category" : "Type", item.category),
    remarked("Severity", item.severity),
    remarked("Due", item.due_on),
    remarked("Pinned", item.pinned && "yes"),
    ...relationSections(item.relations),
    remarked("Weight", item.weight?.toString()),
    remarked("Time spent", spent > 0 && duration(spent)),
    remarked("Time estimate", estimate > 0 && duration(estimate)),
    remarked("Fork", review?.fork?.owner === null && "the mirror does not know whose"),
    remarked("Merges automatically", review?.auto_merge && "once its checks and reviews allow"),
    { heading: "Poll", rows: poll ? [{ name: poll.question }, ...votes] : [] },
    remarked("Reactions", describeReactions(item.reactions)),
  ];
  return sections.filter(({ rows, remark }) => rows.length > 0 || remark);
}

function named(heading: string, names: readonly string[]): AboutSection {
  return { heading, rows: names.map((name) => ({ name })) };
}

function checksSection(checks: Check[] | null): AboutSection {
  if (!checks?.length) return { heading: "Checks", rows: [], remark: checks ? "none" : "unknown" };
  const having = (wanted: Check["state"]): AboutRow[] =>
    checks.flatMap(({ name, state, url }) =>
      state === wanted ? { name: name || "check", state, sense: CHECK_SENSES[state], url } : [],
    );
  const [rows, passed] = [[...having("failed"), ...having("pending")], having("passed")];
  if (checks.length <= NAMED_CHECKS || passed.length === 0)
    return { heading: "Checks", rows: [...rows, ...passed] };
  return { heading: "Checks", rows, folded: { summary: `${passed.length} passed`, rows: passed } };
}

function reviewsSection({ verdicts, commenters, dismissed = [] }: ReviewState): AboutSection {
  if (!verdicts) return { heading: "Reviews", rows: [], remark: "unknown" };
  const rows: AboutRow[] = [
    ...verdicts.map(({ author, verdict, current }) => ({
      name: author ?? nameOf(null),
      state: describeStep({ verdict }),
      sense: verdict ? VERDICTS[verdict].sense : undefined,
      note: current ? undefined : "before the last push",
    })),
    ...commenters.map((name) => {
      const former = dismissed.find(({ author }) => author === name)?.verdict;
      return former
        ? { name, state: VERDICTS[former].words, note: "no longer counts" }
        : { name, state: "commented" };
    }),
  ];
  return { heading: "Reviews", rows, remark: rows.length === 0 ? "none" : undefined };
}

export function aboutItem(item: Conversation): About {
  const { review, milestone, milestone_due_on: due, lock_reason: reason, deleted_accounts: accounts } = item;
  return {
    labels: named("Labels", item.labels),
    assignees: named("Assignees", item.assignees),
    milestone: {
      heading: "Milestone",
      rows: milestone ? [{ name: milestone, note: due && `due ${due}` }] : [],
    },
    locked: remarked("Locked", item.locked && `only members can comment${reason ? ` (${reason})` : ""}`),
    particulars: particularSections(item),
    deletedAccounts: named("Deleted accounts", accounts ?? []),
    ...(review && { checks: checksSection(review.checks), reviews: reviewsSection(review) }),
    ...(review &&
      item.state === "open" && {
        awaited: named("Awaited", review.awaited),
        mergeable: { heading: "Mergeable", rows: [], remark: MERGE_WORDS[review.merge] },
      }),
  };
}
