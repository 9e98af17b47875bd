// What in Forgejo's and Gitea's JSON is private, or is a copy of another item's text.
import {
  DRAFT_RELEASES,
  field,
  isRecord,
  loose,
  omit,
  pick,
  UNSUBMITTED_REVIEW,
  rowWithId,
  type Fields,
  type PrivatePlace,
  type ReadFile,
  type Surroundings,
} from "@x/format";

const TIMELINE = ["events.json"];

function isSubmitted(id: unknown, { read }: Surroundings): boolean {
  const review = rowWithId(read("reviews.json"), id);
  return review !== undefined && review.state !== "PENDING";
}

export function isOfPendingReview({ pull_request_review_id: id }: Fields, read: ReadFile): boolean {
  return rowWithId(read("reviews.json"), id)?.state === "PENDING";
}

function referenceTo(item: Fields): Fields {
  return {
    ...pick(item, "id", "number", "state", "url", "html_url", "created_at"),
    ...(isRecord(item.repository) && { repository: pick(item.repository, "id", "full_name") }),
  };
}

/** The timeline does not say whether another repository is private, and a token also sees those that are. */
function isElsewhere(record: Fields, { isOwn }: Surroundings): boolean {
  return !isOwn(field(record, "repository", "full_name") ?? record.html_url);
}

function withoutCommentText(entry: Fields): Fields {
  return { ...entry, ref_comment: pick(loose.record(entry.ref_comment), "id", "html_url", "created_at") };
}

/** The body of a commit's reference is a link to the commit, with its subject as the text. */
function isOfCommitElsewhere({ type, body }: Fields, { isOwn }: Surroundings): boolean {
  return type === "commit_ref" && Boolean(body) && !isOwn(/href="([^"]*)"/.exec(loose.text(body))?.[1]);
}

export const PRIVATE_PLACES: readonly PrivatePlace[] = [
  // A sync stores none of these three, but a mirror can be older than that rule.
  {
    privacy: "unsubmitted",
    files: ["reviews.json"],
    field: "state",
    when: ({ state }) => state === "PENDING",
  },
  {
    privacy: "unsubmitted",
    noun: UNSUBMITTED_REVIEW,
    files: TIMELINE,
    field: "review_id",
    when: ({ type, review_id: id }, around) =>
      (type === "review" || type === "code") && !isSubmitted(id, around),
  },
  {
    privacy: "unsubmitted",
    files: ["review-comments.json"],
    field: "pull_request_review_id",
    when: (comment, { read }) => isOfPendingReview(comment, read),
  },
  // A pending review that mentions an item is copied to its timeline at once, and looks like any other comment there.
  {
    privacy: "unsubmitted",
    files: TIMELINE,
    field: "ref_comment",
    when: (entry) => Boolean(field(entry, "ref_comment", "pull_request_url")),
    keep: withoutCommentText,
  },
  DRAFT_RELEASES,

  // References, dependencies and tracked times each embed a whole item.
  {
    privacy: "copy",
    noun: "cross-referenced text",
    files: TIMELINE,
    field: "number",
    when: (record) => "title" in record || "body" in record,
    keep: referenceTo,
  },
  {
    privacy: "copy",
    files: TIMELINE,
    field: "ref_comment",
    when: (entry) => field(entry, "ref_comment", "body") !== undefined,
    keep: withoutCommentText,
  },
  {
    privacy: "copy",
    noun: "cross-referenced text",
    files: TIMELINE,
    field: "ref_commit_sha",
    when: isOfCommitElsewhere,
    keep: (entry) => ({ ...entry, body: "" }),
  },

  // An entry of the timeline has the address of its own item, so only embedded items and comments are elsewhere.
  {
    privacy: "restricted",
    noun: "outside address",
    files: TIMELINE,
    field: "html_url",
    when: (record, around) => "number" in record && isElsewhere(record, around),
    keep: (item) => pick(item, "number"),
  },
  {
    privacy: "restricted",
    files: TIMELINE,
    field: "ref_comment",
    when: (entry, around) => isElsewhere(loose.record(entry.ref_comment), around),
    keep: (entry) => ({ ...entry, ref_comment: null }),
  },
  // A public repository's fork can belong to a private organisation.
  {
    privacy: "restricted",
    noun: "outside address",
    files: ["pull.json"],
    field: "full_name",
    when: (repository, { isOwn }) =>
      (repository.private === true || repository.internal === true) && !isOwn(repository.full_name),
    keep: (repository) => pick(repository, "id", "private", "internal"),
  },
  // A visitor gets a made-up address for every account, and none of what the token's owner or an administrator sees.
  {
    privacy: "restricted",
    noun: "e-mail address",
    field: "email",
    when: (user) => "login" in user && !loose.text(user.email).toLowerCase().includes("@noreply."),
    keep: (user) => omit(user, "email"),
  },
  {
    privacy: "restricted",
    field: "last_login",
    when: (user) => !loose.text(user.last_login).startsWith("0001-") || Boolean(user.login_name),
    keep: (user) => omit(user, "last_login", "login_name", "source_id", "language", "is_admin"),
  },
];
