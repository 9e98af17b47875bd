import { APPROVAL_WORDS } from "@x/format";

/** How a project's people say in words and labels what the forge has no button for. */
export interface Conventions {
  /** Words with which a maintainer approves in a comment. An empty list switches that off. */
  approvalWords?: readonly string[];
  /** Words with which a maintainer objects in a comment, or in a label's name. */
  objectionWords?: readonly string[];
  /** Labels that say that an item waits for its author. "*" stands for any text. */
  waitingLabels?: readonly string[];
  /** Labels that say that an item is put aside: it is unfinished, or waits for something other than a person's review. */
  parkedLabels?: readonly string[];
  /** Labels that say that a change has passed its review, and is left to a bot to merge. */
  mergingLabels?: readonly string[];
  /** The logins of programs that neither the forge nor their names show to be bots. */
  bots?: readonly string[];
}

export const DEFAULT_CONVENTIONS: Required<Conventions> = {
  approvalWords: APPROVAL_WORDS,
  objectionWords: ["NACK", "NAK", "/hold", "r-", "do not merge", "don't merge"],
  waitingLabels: [
    "*waiting*author*",
    "*waiting*reporter*",
    "*waiting*contributor*",
    "*waiting*response*",
    "*waiting*feedback*",
    "*waiting*info*",
    "*awaiting changes",
    "*need*author*",
    "*need*info*",
    "*info*needed",
    "*needs changes",
    "*needs work",
    "*needs rebase",
    "*changes requested",
    "*rebase needed",
    "*rebase required",
    "*merge conflict*",
    "*has conflicts",
    "*ci failed",
  ],
  parkedLabels: [
    "* wip *",
    "* work in progress *",
    "* draft",
    "* parked *",
    "* dnm *",
    "* hold *",
    "* blocked *",
    "* postponed *",
    "* deferred *",
    "* up for grabs *",
    "* waiting on team",
    "* waiting on fcp",
    "*waiting*upstream*",
    "* needs decision *",
  ],
  mergingLabels: ["*waiting on bors", "* merge queue", "* commit queue", "* queued", "* merging"],
  bots: [],
};

/** Projects write one label as "needs-info", "Needs info" or "needs_info". */
function plainLabel(label: string): string {
  return label
    .toLowerCase()
    .replace(/[\s_-]+/g, " ")
    .trim();
}

function fits(pattern: string, name: string): boolean {
  const [first = "", ...rest] = pattern.split("*");
  const last = rest.pop();
  if (last === undefined) return name === first;
  let from = first.length;
  for (const part of rest) {
    const at = name.indexOf(part, from);
    if (at < 0) return false;
    from = at + part.length;
  }
  return name.startsWith(first) && name.slice(from).endsWith(last);
}

/** A space beside a "*" stands for the edge of a word, so "* wip *" fits "WIP" and "status:wip", but not "swipe". */
export function matchesLabel(pattern: string, label: string): boolean {
  const [plain, name] = [plainLabel(pattern), plainLabel(label)];
  if (fits(plain, name)) return true;
  const words = name.replace(/[^\p{L}\p{N}]+/gu, " ").trim();
  return fits(plain, `${plain.startsWith("* ") ? " " : ""}${words}${plain.endsWith(" *") ? " " : ""}`);
}

export const LABEL_SORTS = ["waitingLabels", "parkedLabels", "mergingLabels"] as const;

/** The first of an item's labels that is of a sort. */
export function labelOf(
  sort: (typeof LABEL_SORTS)[number],
  labels: readonly string[],
  conventions: Conventions,
): string | undefined {
  const patterns = conventions[sort] ?? DEFAULT_CONVENTIONS[sort];
  return labels.find((label) => patterns.some((pattern) => matchesLabel(pattern, label)));
}

/** The first of an item's labels that holds an objection, such as "do-not-merge/hold". */
export function objectingLabelOf(labels: readonly string[], conventions: Conventions): string | undefined {
  const { objectionWords = DEFAULT_CONVENTIONS.objectionWords } = conventions;
  const spaced = (text: string): string => ` ${plainLabel(text.replace(/[/:]/g, " "))} `;
  // One letter, as is left of "r-", begins too many labels.
  const words = objectionWords.map(spaced).filter((word) => word.length > 3);
  return labels.find((label) => words.some((word) => spaced(label).includes(word)));
}
