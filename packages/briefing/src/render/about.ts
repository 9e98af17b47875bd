// What every view says about an item beside its conversation. The strings still hold strangers' text.
import type { Check, Verdict } from "@x/format";
import { nameOf } from "../entries.js";
import type { Conversation, ReviewState } from "../show/show.js";
import type { Step } from "../show/steps.js";

export interface AboutRow {
  name: string;
  /** What this reviewer or check says, such as "approved". */
  state?: string;
  sense?: "good" | "bad" | "pending" | undefined;
  note?: string | undefined;
  url?: string | null | undefined;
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
  Partial<Record<"checks" | "reviews" | "awaited" | "mergeable", AboutSection>>;

const VERDICTS: Record<Verdict, { words: string; sense?: "good" | "bad" }> = {
  approved: { words: "approved", sense: "good" },
  changes_requested: { words: "requested changes", sense: "bad" },
  commented: { words: "reviewed" },
  dismissed: { words: "reviewed (withdrawn)" },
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
export function describeStep({ type, verdict, body }: Pick<Step, "verdict"> & Partial<Step>): string {
  if (type === "event") return body ?? "";
  return type === "commit" ? "committed" : verdict ? VERDICTS[verdict].words : "commented";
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

function reviewsSection({ verdicts, commenters }: ReviewState): AboutSection {
  if (!verdicts) return { heading: "Reviews", rows: [], remark: "unknown" };
  const rows = [
    ...verdicts.map(({ author, verdict, current }) => ({
      name: author ?? nameOf(null),
      state: describeStep({ verdict }),
      sense: verdict && VERDICTS[verdict].sense,
      note: current ? undefined : "before the last push",
    })),
    ...commenters.map((name) => ({ name, state: "commented" })),
  ];
  return { heading: "Reviews", rows, remark: rows.length === 0 ? "none" : undefined };
}

export function aboutItem(item: Conversation): About {
  const { review, milestone, deleted_accounts: accounts } = item;
  return {
    labels: named("Labels", item.labels),
    assignees: named("Assignees", item.assignees),
    milestone: named("Milestone", milestone ? [milestone] : []),
    locked: { heading: "Locked", rows: [], remark: item.locked && "only members can comment" },
    deletedAccounts: named("Deleted accounts", accounts ?? []),
    ...(review && { checks: checksSection(review.checks), reviews: reviewsSection(review) }),
    ...(review &&
      item.state === "open" && {
        awaited: named("Awaited", review.awaited),
        mergeable: { heading: "Mergeable", rows: [], remark: MERGE_WORDS[review.merge] },
      }),
  };
}
