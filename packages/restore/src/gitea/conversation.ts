// An item's comments and reviews, as the importer takes them.
import type { Action, Entry, Thread, Verdict } from "@x/format";
import {
  describeDismissal,
  describePlace,
  describeReply,
  describeResolution,
  isTelling,
  loginOf,
  remarksOn,
  withRemarks,
  type Remarks,
} from "../remarks.js";
import { nameOfText, type ExpectedText } from "../check/expected.js";
import type { ReviewCode } from "../review-code.js";
import type { SourceItem } from "../source.js";
import type { People } from "./people.js";

/** The other types of event would point at nothing, or at a local user. */
const EVENTS: Partial<Record<Action, string>> = { closed: "close", reopened: "reopen", merged: "merge_pull" };
/** Any other word makes a review pending, which hides it. */
const STATES: Record<Verdict, string> = {
  approved: "APPROVED",
  changes_requested: "CHANGES_REQUESTED",
  commented: "COMMENTED",
  dismissed: "COMMENTED",
};

export interface ConversationContext {
  number: number;
  people: People;
  code: ReviewCode | undefined;
  /** Gives a text its new links. */
  link: (text: string) => string;
  /** Gives a title its new references. */
  retitle: (title: string) => string;
  /** Stands in for a time that is not known. */
  fallbackAt: string;
}

export interface Conversation {
  comments: object[];
  reviews: object[];
  /** What a check must find of the two. */
  expected: ExpectedText[];
  /** How many comments on code could not stay on their lines. */
  displaced: number;
}

function codeComment({ path, line, side }: Thread, lineText: string, head: string): object {
  const number = line ?? 0;
  // Forgejo drops a comment without a hunk. Neither server keeps it.
  return {
    tree_path: path,
    line: side === "old" ? -number : number,
    diff_hunk: `@@ -${number} +${number} @@\n ${lineText}`,
    commit_id: head,
  };
}

export function conversationOf(
  { entries }: SourceItem,
  { number, people, code, link, fallbackAt }: ConversationContext,
): Conversation {
  const conversation: Conversation = { comments: [], reviews: [], expected: [], displaced: 0 };
  const firstOf = new Map<string, Entry>();
  /** By login, the comments of the review with that person's standing verdict. */
  const withVerdict = new Map<string, object[] | undefined>();
  for (const entry of entries) {
    const { type, author, verdict = "commented", thread, action, body } = entry;
    const [created, updated] = [entry.at ?? fallbackAt, entry.updated_at ?? entry.at ?? fallbackAt];
    let text = "";
    const textWith = (...remarks: Remarks): string =>
      (text = link(withRemarks([...remarks, ...remarksOn(entry)], body)));
    const expect = (more?: Partial<ExpectedText>): void =>
      void conversation.expected.push({ name: nameOfText(entry), body: text, at: created, ...more });
    const addComment = (fields: object): void =>
      void conversation.comments.push({
        issue_index: number,
        ...people.as("poster", author),
        created,
        updated,
        ...fields,
      });
    const addReview = (fields: object): void =>
      void conversation.reviews.push({
        issue_index: number,
        ...people.as("reviewer", author),
        created_at: created,
        ...fields,
      });

    if (type === "event" && action && EVENTS[action]) addComment({ comment_type: EVENTS[action] });
    if (type === "review" && isTelling(entry)) {
      const comments: object[] = [];
      addReview({ state: STATES[verdict], content: textWith(describeDismissal(entry)), comments });
      withVerdict.set(loginOf(author), STATES[verdict] === STATES.commented ? undefined : comments);
      expect({ verdict: verdict === "dismissed" ? "commented" : verdict });
    }
    if (type !== "comment") continue;
    if (!thread) {
      addComment({ content: textWith() });
      expect();
      continue;
    }

    const first = firstOf.get(thread.id);
    firstOf.set(thread.id, first ?? entry);
    const resolution = !first && describeResolution(thread);
    const lineText = code?.lineOf(thread);
    if (code && lineText !== undefined) {
      const comment = {
        ...codeComment(thread, lineText, code.head),
        content: textWith(first ? describeReply(first) : resolution),
        created_at: created,
        updated_at: updated,
      };
      // A comment takes its review's author, so it needs a review of its own. That would hide the same person's verdict.
      const standing = withVerdict.get(loginOf(author));
      if (standing) standing.push(comment);
      else addReview({ state: STATES.commented, content: "", comments: [comment] });
      expect({ line: { path: thread.path ?? "", number: thread.line ?? 0 } });
    } else {
      addComment({ content: textWith(...describePlace(thread, first), resolution) });
      expect();
      if (thread.path !== null) conversation.displaced++;
    }
  }
  return conversation;
}
