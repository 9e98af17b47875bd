// An item's comments and timeline. Each is checked against what the other and the item's row say of it.
import {
  codeOf,
  digest,
  field,
  IncompletePart,
  loose,
  rowWithId,
  settlePart,
  unlessContradicted,
  unlessHistoryIsLost,
  type Fields,
  type Stored,
} from "@x/mirror";
import type { Api } from "./api.js";
import { commentsFile } from "./layout.js";
import { countedReviews, rowsOf, type Reviews } from "./reviews.js";
import { fetchTimeline, idsOf } from "./timeline.js";

/** The fields that a comment has both in its own list and on the timeline. */
const COMMENT_FIELDS = [
  "id",
  "html_url",
  "pull_request_url",
  "issue_url",
  "user",
  "body",
  "created_at",
  "updated_at",
];

function fingerprint(comments: readonly Fields[]): string {
  return digest(
    comments.map((row) => [row.id, row.html_url, field(row, "user", "login"), row.body, row.updated_at]),
  );
}

/** An entry goes when its comment, review or label is deleted, or the item or commit that it refers to. The others stay. */
function isLasting({ type, label }: Fields, row: unknown): boolean {
  if (type === "label") return idsOf(field(row, "labels")).includes(Number(field(label, "id")));
  return !/^(comment|code|review)$|_ref$/.test(loose.text(type));
}

/** The comments as far as the timeline shows them. It lacks their attachments, so the stored ones keep theirs. */
function commentsFrom(shown: readonly Fields[], known: readonly Fields[]): Fields[] {
  const byId = new Map(known.map((comment) => [comment.id, comment]));
  return shown.map((entry) => ({
    ...byId.get(entry.id),
    ...Object.fromEntries(COMMENT_FIELDS.map((key) => [key, entry[key]])),
  }));
}

/** The timeline shows everybody the text of a pending review, if that was started through the API. */
function withoutPendingReviews(
  timeline: unknown[] | Error,
  reviews: unknown[] | Error,
  stored: Stored,
): unknown[] | Error {
  const submitted = idsOf([...rowsOf(reviews), ...rowsOf(stored.read("reviews.json"))]);
  const all = rowsOf(timeline);
  const rows = all.filter(({ type, review_id: id }) => type !== "review" || submitted.includes(Number(id)));
  if (rows.length === all.length) return timeline;
  // Without the list of reviews, an entry that is left out may have been submitted after all.
  const failure = [timeline, reviews].find((answer) => answer instanceof Error);
  return failure ? new IncompletePart(failure, rows) : rows;
}

export interface Conversation {
  /** The item's row, asked for again if its count was out of date. */
  row: unknown;
  files: Record<string, unknown>;
}

/** `itemPath` is below `/issues`, for a pull request too. */
export async function fetchConversation(
  api: Api,
  itemPath: string,
  listedRow: unknown,
  stored: Stored,
  { reviews, codeComments }: Reviews,
): Promise<Conversation> {
  const file = commentsFile(stored.kind);
  const codeCommentIds = idsOf(
    codeComments instanceof Error ? stored.read("review-comments.json") : codeComments,
  );
  const readTimeline = (commentIds: number[]): Promise<unknown[] | Error> =>
    settlePart(fetchTimeline(api, itemPath, { codeCommentIds, commentIds }));
  const reviewCount = reviews instanceof Error ? Infinity : countedReviews(reviews);
  let row = listedRow;
  function fitsCount(comments: readonly unknown[]): boolean {
    const surplus = Number(field(row, "comments")) - comments.length;
    return surplus >= 0 && surplus <= reviewCount;
  }

  let timeline = await readTimeline([]);
  if (timeline instanceof Error && !(timeline instanceof IncompletePart)) {
    // Gitea answers 500 for a deleted item's timeline, and only the item's own route says that it is missing.
    const latest = await settlePart(api.getObject(itemPath));
    if (!(latest instanceof Error)) row = latest;
    else if (codeOf(latest) === "ERR_ITEM_MISSING") throw latest;
  }

  // The timeline repeats each comment, if without its attachments, so it shows whether the stored ones are current.
  const shown = rowsOf(timeline).filter(({ type }) => type === "comment");
  const kept = shown.length > 0 ? loose.records(stored.read(file)) : [];
  const isDoubtful =
    timeline instanceof Error || (timeline.length === 0 && Number(field(row, "comments")) > 0);
  const isCurrent =
    !isDoubtful && !stored.meta?.gaps?.[file] && fingerprint(kept) === fingerprint(shown) && fitsCount(kept);
  const listed = isCurrent ? kept : await settlePart(api.getList(`${itemPath}/comments`));
  // Deleting a comment moves no time, so a row that we have held for a while can still count it.
  if (row === listedRow && !(listed instanceof Error) && !fitsCount(listed)) {
    const latest = await settlePart(api.getObject(itemPath));
    if (!(latest instanceof Error)) row = latest;
  }
  const lastShown = idsOf(timeline).reduce((a, b) => Math.max(a, b), 0);
  // A comment that was written or edited between the two requests would stay behind on the timeline for good.
  const isAhead = (comment: Fields): boolean => {
    const entry = rowWithId(shown, comment.id);
    return entry
      ? entry.body !== comment.body || entry.updated_at !== comment.updated_at
      : Number(comment.id) > lastShown;
  };
  if (!(timeline instanceof Error) && loose.records(listed).some(isAhead))
    timeline = await readTimeline(idsOf(listed));

  const count = Number(field(row, "comments"));
  const events = unlessHistoryIsLost(
    unlessContradicted(timeline, Math.max(count, rowsOf(listed).length, countedReviews(reviews))),
    () => stored.read("events.json"),
    (entry) => isLasting(entry, row),
  );
  // Reviews can explain a count without comments, but only a timeline can confirm that the stored ones are gone.
  const isUnconfirmed = events instanceof Error && loose.records(stored.read(file)).length > 0;
  const comments = unlessContradicted(
    listed,
    isUnconfirmed ? count : Math.max(count - reviewCount, shown.length),
  );
  const canStandIn = comments instanceof Error && shown.length > 0;
  return {
    row,
    files: {
      [file]: canStandIn
        ? new IncompletePart(comments, commentsFrom(shown, [...kept, ...rowsOf(listed)]))
        : comments,
      "events.json": withoutPendingReviews(events, reviews, stored),
    },
  };
}
