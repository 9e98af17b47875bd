// What in GitHub's JSON is private, or is a copy of another item's text.
import {
  DRAFT_RELEASES,
  field,
  isRecord,
  loose,
  omit,
  pick,
  privateField,
  UNSUBMITTED_REVIEW,
  rowWithId,
  type Fields,
  type PrivatePlace,
  type Surroundings,
} from "@x/format";

/** The timeline writes a review's state in lower case. */
function isPending({ state }: Fields): boolean {
  return loose.text(state).toUpperCase() === "PENDING";
}

/** `reviews` is the content of `reviews.json`. */
export function isOfPendingReview({ pull_request_review_id: id }: Fields, reviews: unknown): boolean {
  return typeof id === "number" && isPending(rowWithId(reviews, id) ?? {});
}

function isMilestone(record: Fields): boolean {
  return "open_issues" in record;
}

/** Cross-references embed the whole item, and events about sub-issues and dependencies its title. */
function isEmbeddedItem(record: Fields): boolean {
  return !isMilestone(record) && ("title" in record || "body" in record);
}

function referenceTo(item: Fields): Fields {
  const { pull_request: pull, repository } = item;
  return {
    ...pick(item, "id", "node_id", "number", "state", "url", "html_url", "repository_url", "created_at"),
    ...(isRecord(pull) && { pull_request: pick(pull, "url", "html_url", "merged_at") }),
    ...(isRecord(repository) && { repository: pick(repository, "id", "full_name", "private") }),
  };
}

/** An embedded item that comes without its repository does not tell whether that is private. */
function mayBeInPrivateRepository(item: Fields, { isOwn }: Surroundings): boolean {
  if (isMilestone(item) || field(item, "repository", "private") === false) return false;
  const place = field(item, "repository", "full_name") ?? item.html_url ?? item.url ?? item.repository_url;
  return place !== undefined && !isOwn(place);
}

/** An address does not tell whether its repository is private, and a token also sees those that are. */
function addressElsewhere(name: string, files: string[]): PrivatePlace {
  const when = (record: Fields, { isOwn }: Surroundings): boolean => !isOwn(record[name]);
  return privateField(name, { privacy: "restricted", noun: "outside address", files, when });
}

const TIMELINE = ["events.json"];
const OWN_FILES = ["issue.json", "pull.json"];

export const PRIVATE_PLACES: readonly PrivatePlace[] = [
  {
    privacy: "unsubmitted",
    noun: UNSUBMITTED_REVIEW,
    files: ["reviews.json"],
    field: "state",
    when: isPending,
  },
  {
    privacy: "unsubmitted",
    files: TIMELINE,
    field: "event",
    when: (row) => row.event === "reviewed" && isPending(row),
  },
  {
    privacy: "unsubmitted",
    files: ["review-comments.json", ...TIMELINE],
    field: "pull_request_review_id",
    when: (comment, { read }) => isOfPendingReview(comment, read("reviews.json")),
  },
  privateField("temp_clone_token", { privacy: "secret", files: ["pull.json", ...TIMELINE] }),
  DRAFT_RELEASES,

  {
    privacy: "copy",
    noun: "cross-referenced text",
    files: TIMELINE,
    field: "number",
    when: isEmbeddedItem,
    keep: referenceTo,
  },
  // The comment is in its own file too, where it stays current.
  privateField("pinned_comment", { privacy: "copy", files: OWN_FILES }),

  {
    privacy: "restricted",
    noun: "outside address",
    files: TIMELINE,
    field: "number",
    when: mayBeInPrivateRepository,
    keep: (item) => pick(item, "number"),
  },
  addressElsewhere("commit_url", TIMELINE),
  addressElsewhere("parent_issue_url", OWN_FILES),
  // Only the members of an organisation see its teams.
  {
    privacy: "restricted",
    noun: "team name",
    files: TIMELINE,
    field: "requested_team",
    when: (event) => field(event, "requested_team", "slug") !== undefined,
    keep: (event) => ({ ...event, requested_team: {} }),
  },
  {
    privacy: "restricted",
    noun: "team name",
    files: ["pull.json"],
    field: "requested_teams",
    when: (pull) => loose.records(pull.requested_teams).length > 0,
    keep: (pull) => ({ ...pull, requested_teams: [] }),
  },
  // A public repository's items can be on private boards, and have fields that only the organisation sees.
  privateField("project_card", { privacy: "restricted", noun: "private field", files: TIMELINE }),
  {
    privacy: "restricted",
    noun: "private field",
    files: OWN_FILES,
    field: "issue_field_values",
    when: (issue) => loose.records(issue.issue_field_values).length > 0,
    keep: (issue) => omit(issue, "issue_field_values"),
  },
  privateField("security_and_analysis", { privacy: "restricted", files: ["pull.json"] }),
];
