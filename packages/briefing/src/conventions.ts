import { APPROVAL_WORDS } from "@x/format";

/** How a project's people say in words and labels what the forge has no button for. */
export interface Conventions {
  /** Words with which a maintainer approves in a comment. An empty list switches that off. */
  approvalWords?: readonly string[];
  /** Words with which a maintainer objects in a comment, or in a label's name. */
  objectionWords?: readonly string[];
  /** Labels that say that an item waits for its author. "*" stands for any text. */
  waitingLabels?: readonly string[];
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
  ],
};

/** Projects write one label as "needs-info", "Needs info" or "needs_info". */
function plainLabel(label: string): string {
  return label
    .toLowerCase()
    .replace(/[\s_-]+/g, " ")
    .trim();
}

/** Whether a label fits one of `waitingLabels`. */
export function matchesLabel(pattern: string, label: string): boolean {
  const name = plainLabel(label);
  const [first = "", ...rest] = plainLabel(pattern).split("*");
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

/** The first of an item's labels that says that its author is awaited. */
export function waitingLabelOf(labels: readonly string[], conventions: Conventions): string | undefined {
  const { waitingLabels = DEFAULT_CONVENTIONS.waitingLabels } = conventions;
  return labels.find((label) => waitingLabels.some((pattern) => matchesLabel(pattern, label)));
}

/** The first of an item's labels that holds an objection, such as "do-not-merge/hold". */
export function objectingLabelOf(labels: readonly string[], conventions: Conventions): string | undefined {
  const { objectionWords = DEFAULT_CONVENTIONS.objectionWords } = conventions;
  const spaced = (text: string): string => ` ${plainLabel(text.replace(/[/:]/g, " "))} `;
  // One letter, as is left of "r-", begins too many labels.
  const words = objectionWords.map(spaced).filter((word) => word.length > 3);
  return labels.find((label) => words.some((word) => spaced(label).includes(word)));
}
