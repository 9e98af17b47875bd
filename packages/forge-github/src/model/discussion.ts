import {
  field,
  inOrder,
  loose,
  particulars,
  textField,
  withReactions,
  type Particulars,
  type Entry,
  type Fields,
  type Item,
  type ReadFile,
} from "@x/format";
import { hiddenFor } from "./hidden.js";
import { actor } from "./people.js";

const FILE = "comments.json";

/** Node ids of the older format are base64, which has characters that an anchor must not. */
function anchorOf({ id }: Fields): string {
  return loose
    .text(id)
    .replaceAll("+", "-")
    .replaceAll("/", "_")
    .replace(/[^\w-]/g, "");
}

/** A comment and its replies make a thread. */
function entriesOf(comment: Fields): Entry[] {
  const replies = loose.records(comment.replies);
  const thread = { id: anchorOf(comment), path: null, line: null, resolved: null };
  // A deleted comment that has replies stays behind as an empty shell.
  const shown = [comment, ...replies].filter(({ deletedAt }) => !deletedAt);
  return shown.map((row) => ({
    type: "comment",
    id: anchorOf(row),
    url: loose.url(row.url),
    author: actor(row.author, row.authorAssociation),
    at: loose.time(row.createdAt),
    updated_at: loose.time(row.updatedAt),
    body: loose.text(row.body),
    file: FILE,
    thread: replies.length > 0 ? thread : undefined,
    ...withReactions({ "⬆️": row.upvoteCount }),
    ...(row.isAnswer === true && { answer: true }),
    ...(row.isMinimized === true && hiddenFor(row.minimizedReason)),
  }));
}

function answerEvents(
  { answerChosenAt, answerChosenBy, answer }: Fields,
  comments: readonly Entry[],
): Entry[] {
  const at = loose.time(answerChosenAt);
  if (at === null) return [];
  const anchor = anchorOf(loose.record(answer));
  const body = `chose the answer ${comments.find(({ id }) => id === anchor)?.url ?? ""}`.trim();
  return [{ type: "event", author: actor(answerChosenBy), at, body, file: "discussion.json" }];
}

const CLOSE_REASONS = new Map<unknown, string>([
  ["RESOLVED", "resolved"],
  ["OUTDATED", "outdated"],
  ["DUPLICATE", "duplicate"],
]);

function particularsOf(raw: Fields): Particulars {
  const options = loose
    .records(field(raw, "poll", "options", "nodes"))
    .map(({ option, totalVoteCount: votes }) => ({
      text: loose.text(option),
      votes: loose.integer(votes) ?? 0,
    }));
  return particulars({
    close_reason: raw.closed === true && CLOSE_REASONS.get(raw.stateReason),
    category: textField(raw, "category", "name"),
    poll: options.length > 0 && { question: textField(raw, "poll", "question") ?? "", options },
    ...withReactions({ "⬆️": raw.upvoteCount }),
  });
}

/** A discussion's files are in GraphQL's shape. */
export function discussion(raw: Fields, read: ReadFile): Item {
  const rows = read(FILE);
  const comments = loose.records(rows).flatMap(entriesOf);
  return {
    state: raw.closed === true ? "closed" : "open",
    title: loose.text(raw.title),
    body: loose.text(raw.body),
    author: actor(raw.author, raw.authorAssociation),
    draft: false,
    locked: raw.locked === true,
    created_at: loose.time(raw.createdAt),
    updated_at: loose.time(raw.updatedAt),
    closed_at: loose.time(raw.closedAt),
    url: loose.url(raw.url),
    labels: loose.names(loose.record(raw.labels).nodes, "name"),
    assignees: [],
    milestone: null,
    ...particularsOf(raw),
    comment_count: Array.isArray(rows) ? comments.length : null,
    entries: inOrder([...comments, ...answerEvents(raw, comments)]),
    conversation_known: Array.isArray(rows),
    proposal: null,
  };
}
