// The words that set an item or a comment apart. Every view takes them from here.
import type { Entry } from "@x/format";
import type { Origin } from "../search/passages.js";
import type { Facts } from "../facts/facts.js";

export interface MarkOptions {
  /** For a language model, which may not know what the forge's word implies. */
  untrusted?: boolean;
}

function notPublic(word: string, { untrusted }: MarkOptions): string {
  return untrusted ? `${word}, not public` : word;
}

export function itemMarks({ restricted }: Pick<Facts, "restricted">, options: MarkOptions = {}): string[] {
  return restricted ? [notPublic("confidential", options)] : [];
}

/** For a view that does not show an item's state. */
export function itemMarksWithState(
  item: Pick<Facts, "restricted" | "state">,
  options: MarkOptions = {},
): string[] {
  return [...(item.state === "deleted" ? ["deleted"] : []), ...itemMarks(item, options)];
}

/** Of a step, or of a quote from one. */
export function commentMarks(
  { restricted, hidden }: Pick<Entry, "restricted" | "hidden">,
  options: MarkOptions = {},
): string[] {
  return [
    ...(restricted ? [notPublic("internal", options)] : []),
    ...(hidden ? [hidden === "other" ? "hidden by a moderator" : `hidden as ${hidden}`] : []),
  ];
}

export function snippetMarks(hit: Origin, options: MarkOptions = {}): string[] {
  const marks = commentMarks({ restricted: hit.snippet_restricted, hidden: hit.snippet_hidden }, options);
  return hit.earlier ? [...marks, "earlier text"] : marks;
}

/** The marks go first, where no cut of a long text can take them off. */
export function marked(marks: readonly string[], text: string): string {
  return [...marks.map((mark) => `[${mark}]`), text].join(" ");
}

const CHECK_WORDS = { passed: "checks pass", failed: "checks fail", pending: "checks pending" };

export interface ReviewMark {
  text: string;
  sense: "good" | "bad" | "pending";
}

/** Where a pull or merge request stands. What is unknown or has not happened gets no mark. */
export function reviewMarks({
  checks,
  conflicts,
  verdict,
}: Pick<Facts, "checks" | "conflicts" | "verdict">): ReviewMark[] {
  const marks: ReviewMark[] = [];
  if (checks && checks !== "none")
    marks.push({
      text: CHECK_WORDS[checks],
      sense: checks === "pending" ? checks : checks === "passed" ? "good" : "bad",
    });
  if (conflicts) marks.push({ text: "conflicts", sense: "bad" });
  if (verdict === "approved") marks.push({ text: "approved", sense: "good" });
  if (verdict === "changes_requested") marks.push({ text: "changes requested", sense: "bad" });
  return marks;
}
