// What each of GitHub's states, flags and enums means. A value that its schemas gain fails here until it is listed.
import { meaningless, NEW_VALUE, valueTable } from "@x/forge-suite";
import { loadGitHubSchemas } from "@x/test-forge";
import { expect, it } from "vitest";
import { watchOfChecks } from "../src/bundles/checks.js";
import { mergeOf } from "../src/graphql/pulse-queries.js";
import { githubNormaliser } from "../src/index.js";
import { describeDiscussion, describeRow } from "../src/rows.js";

const { restValues, graphqlValues } = loadGitHubSchemas();
/** REST has GraphQL's values in lower case, and its own description lacks some of them. */
const inRest = (name) => graphqlValues(name).map((value) => value.toLowerCase());

const AT = "2026-03-02T09:00:00Z";
const user = { login: "a" };
const [ISSUE, PULL, DISCUSSION] = githubNormaliser.layout.kinds;
const read = (kind, raw, files = {}) => githubNormaliser.item(kind, raw, (file) => files[file]);
const pull = (raw, files) => read(PULL, { user, mergeable: true, head: { sha: "head" }, ...raw }, files);
const entryOf = (file, row) => pull({}, { [file]: [{ id: 1, user, ...row }] }).entries[0];

/** For each of the REST API's objects, what the model makes of one with the given fields. */
const READERS = {
  issue: (fields) => read(ISSUE, { user, ...fields }),
  "pull-request": (fields) => pull(fields),
  "issue-comment": (fields) => entryOf("issue-comments.json", fields),
  "pull-request-review": (fields) => entryOf("reviews.json", { state: "APPROVED", ...fields }),
  "pull-request-review-comment": (fields) => entryOf("review-comments.json", { line: 1, ...fields }),
  "check-run": (fields) => pull({}, { "check-runs.json": [fields] }).proposal.checks[0],
  "simple-commit-status": (fields) =>
    pull({}, { "check-runs.json": [], "statuses.json": [fields] }).proposal.checks[0],
  "diff-entry": (fields) => githubNormaliser.diff(() => [{ previous_filename: "old", ...fields }])[0],
  release: (fields) => githubNormaliser.releases.parse([{ published_at: AT, ...fields }])[0],
  "simple-user": (fields) => read(ISSUE, { user: { ...user, ...fields } }).author,
};

const tabled = new Set();
/** The table for one field, such as "issue.state". `pick` takes the meaning out of what the model made. */
function restTable(name, pick, rows, moreAllowed = []) {
  const [object, field] = name.split(".");
  const allowed = [...(restValues(object)[field] ?? []), ...moreAllowed];
  tabled.add(name);
  valueTable(name, (value) => pick(READERS[object]({ [field]: value })), rows, allowed);
}

const STATES = [
  ["open", "open", NEW_VALUE],
  ["closed", "closed"],
];
restTable("issue.state", ({ state }) => state, STATES, inRest("IssueState"));
restTable("pull-request.state", ({ state }) => state, STATES);
for (const object of ["issue", "pull-request"])
  restTable(`${object}.locked`, ({ locked }) => locked, [
    [true, true],
    [false, false],
  ]);
restTable("pull-request.merged", ({ state }) => state, [
  ["merged", true],
  ["open", false],
]);
valueTable(
  "a list row's state, for the index",
  (state) => describeRow({ id: 1, number: 1, updated_at: AT, state }).open,
  [
    [true, "open", NEW_VALUE],
    [false, "closed"],
  ],
  inRest("IssueState"),
);
for (const object of ["issue", "pull-request"])
  restTable(`${object}.draft`, ({ draft }) => draft, [
    [true, true],
    [false, false, undefined],
  ]);

const ROLES = [
  ["maintainer", "OWNER", "MEMBER", "COLLABORATOR"],
  ["other", "CONTRIBUTOR", "FIRST_TIME_CONTRIBUTOR", "FIRST_TIMER", "MANNEQUIN", "NONE", NEW_VALUE],
];
for (const object of [
  "issue",
  "pull-request",
  "issue-comment",
  "pull-request-review",
  "pull-request-review-comment",
])
  restTable(`${object}.author_association`, ({ author }) => author.role, ROLES);
restTable(
  "simple-user.type",
  ({ role }) => role,
  [
    ["bot", "Bot"],
    ["other", "User", "Organization", "Mannequin", "EnterpriseUserAccount", NEW_VALUE],
  ],
  graphqlValues("Actor"),
);

restTable(
  "pull-request-review.state",
  (entry) => entry?.verdict ?? "left out",
  [
    ["approved", "APPROVED"],
    ["changes_requested", "CHANGES_REQUESTED"],
    ["commented", "COMMENTED"],
    ["dismissed", "DISMISSED"],
    ["left out", "PENDING", NEW_VALUE],
  ],
  graphqlValues("PullRequestReviewState"),
);
restTable("pull-request-review-comment.side", ({ thread }) => thread.side, [
  ["old", "LEFT"],
  ["new", "RIGHT", NEW_VALUE],
]);
restTable("pull-request-review-comment.start_side", ({ thread }) => thread.start_side ?? "as its end", [
  ["old", "LEFT"],
  ["as its end", "RIGHT", null, NEW_VALUE],
]);
tabled.add("issue.state_reason");
valueTable(
  "the state_reason of a closed issue",
  (state_reason) => read(ISSUE, { state: "closed", state_reason }).close_reason ?? "none",
  [
    ["completed", "completed"],
    ["not planned", "not_planned"],
    ["duplicate", "duplicate"],
    ["none", "reopened", null, NEW_VALUE],
  ],
  restValues("issue").state_reason,
);
restTable("pull-request-review-comment.subject_type", ({ thread }) => thread.line, [
  [1, "line", NEW_VALUE],
  [null, "file"],
]);

const HUNK = "@@ -4,2 +4,3 @@\n a\n-b\n+c\n+d";
valueTable(
  "the place of a comment on code",
  (fields) => {
    const { thread } = entryOf("review-comments.json", { diff_hunk: HUNK, ...fields });
    const { start_line: start, start_side: side, line, outdated, written_on: written } = thread;
    return [side, start, line ?? "file", outdated && "outdated", written && `was ${written.line}`]
      .filter(Boolean)
      .join(" ");
  },
  [
    ["5 6", { start_line: 5, line: 6, original_start_line: 5, original_line: 6 }],
    ["15 16 was 6", { start_line: 15, line: 16, original_start_line: 5, original_line: 6 }],
    ["old 5 6", { start_line: 5, start_side: "LEFT", line: 6, original_start_line: 5, original_line: 6 }],
    // Real comments have an `original_line` that their hunk does not reach.
    ["5 6 outdated", { start_line: 15, original_start_line: 5, original_line: 24 }],
    ["20 24 outdated", { original_start_line: 20, original_line: 24 }],
    ["file", { diff_hunk: "", line: 1, original_line: 1 }],
    ["1", { diff_hunk: "", line: 1, original_line: 1, subject_type: "line" }],
  ],
);

function threadWith(fields) {
  const threads = [{ comments: { nodes: [{ fullDatabaseId: "1" }] }, ...fields }];
  return pull({}, { "review-comments.json": [{ id: 1, line: 1 }], "threads.json": threads }).entries[0]
    .thread;
}
valueTable("a thread's isResolved", (isResolved) => threadWith({ isResolved }).resolved, [
  [true, true],
  [false, false],
  [null, undefined],
]);
valueTable("a thread's isOutdated", (isOutdated) => threadWith({ isOutdated }).outdated, [
  [true, true],
  [false, false],
]);

restTable("pull-request.mergeable", ({ proposal }) => proposal.merge, [
  ["conflicts", false],
  ["unknown", null, true],
]);
restTable(
  "pull-request.mergeable_state",
  ({ proposal }) => proposal.merge,
  [
    ["mergeable", "clean", "has_hooks"],
    ["conflicts", "dirty"],
    ["held", "blocked", "behind", "draft", "unstable", NEW_VALUE],
    ["unknown", "unknown"],
  ],
  inRest("MergeStateStatus"),
);
valueTable(
  "a pulse's mergeable, in the words of pull.json",
  (mergeable) => mergeOf({ mergeable, mergeStateStatus: "CLEAN" }),
  [
    ["true clean", "MERGEABLE"],
    ["false dirty", "CONFLICTING"],
    [undefined, "UNKNOWN", NEW_VALUE],
  ],
  graphqlValues("MergeableState"),
);
valueTable(
  "a pulse's mergeStateStatus, in the words of pull.json",
  (mergeStateStatus) => mergeOf({ mergeable: "MERGEABLE", mergeStateStatus }),
  [
    ["true clean", "CLEAN"],
    ["true has_hooks", "HAS_HOOKS"],
    ["true dirty", "DIRTY"],
    ["true blocked", "BLOCKED"],
    ["true behind", "BEHIND"],
    ["true draft", "DRAFT"],
    ["true unstable", "UNSTABLE"],
    [undefined, "UNKNOWN"],
  ],
  graphqlValues("MergeStateStatus"),
);

const PASSED = ["success", "neutral", "skipped"];
const FAILED = ["failure", "timed_out", "cancelled", "action_required", "startup_failure"];
restTable(
  "check-run.conclusion",
  ({ state }) => state,
  [
    ["passed", ...PASSED],
    ["failed", ...FAILED],
    ["pending", null, "stale", NEW_VALUE],
  ],
  inRest("CheckConclusionState"),
);
valueTable(
  "a check run's conclusion, for polling",
  (conclusion) => {
    const files = { "check-runs.json": [{ conclusion, started_at: AT }] };
    return watchOfChecks(files, { state: "open", updated_at: AT }, Date.parse(AT))?.reason;
  },
  [
    [undefined, ...PASSED, "stale"],
    ["failed", ...FAILED],
    ["unfinished", null, NEW_VALUE],
  ],
  inRest("CheckConclusionState"),
);
// Only a conclusion makes a run pass or fail.
restTable(
  "check-run.status",
  ({ state }) => state,
  [["pending", "requested", "queued", "waiting", "pending", "in_progress", "completed", NEW_VALUE]],
  inRest("CheckStatusState"),
);
restTable(
  "simple-commit-status.state",
  ({ state }) => state,
  [
    ["passed", "success"],
    ["failed", "failure", "error"],
    ["pending", "pending", "expected", NEW_VALUE],
  ],
  inRest("StatusState"),
);

restTable("diff-entry.status", ({ status, previous_path }) => [status, previous_path], [
  [["added", null], "added", "copied"],
  [["removed", null], "removed"],
  [["renamed", "old"], "renamed"],
  [["modified", null], "modified", "changed", "unchanged", NEW_VALUE],
]);
restTable("release.draft", (release) => (release ? "listed" : "left out"), [
  ["left out", true],
  ["listed", false],
]);
restTable("release.prerelease", ({ prerelease }) => prerelease, [
  [true, true],
  [false, false],
]);

const MEANINGLESS = {
  "pull-request": ["rebaseable", "maintainer_can_modify"],
  "simple-commit-status": ["required"],
  release: ["immutable"],
  "simple-user": ["site_admin"],
};
for (const [object, fields] of Object.entries(MEANINGLESS))
  meaningless(
    object,
    READERS[object],
    Object.fromEntries(fields.map((field) => [field, restValues(object)[field]])),
  );

it.each(Object.keys(READERS))("says what every enum and flag of %s means", (object) => {
  const isSaid = (field) => tabled.has(`${object}.${field}`) || MEANINGLESS[object]?.includes(field);
  expect(Object.keys(restValues(object)).filter((field) => !isSaid(field))).toEqual([]);
});

const discussion = (fields, comment = {}) =>
  read(DISCUSSION, { author: user, ...fields }, { "comments.json": [{ id: "a", author: user, ...comment }] });
valueTable(
  "a discussion's closed, in the model and in its row",
  (closed) => [
    discussion({ closed }).state,
    describeDiscussion({ number: 1, createdAt: AT, updatedAt: AT, closed }).open,
  ],
  [
    [["closed", false], true],
    [["open", true], false],
  ],
);
valueTable(
  "a discussion's authorAssociation",
  (authorAssociation) => discussion({ authorAssociation }).author.role,
  ROLES,
  graphqlValues("CommentAuthorAssociation"),
);
valueTable(
  "the type of a discussion's author",
  (__typename) => discussion({ author: { ...user, __typename } }).author.role,
  [
    ["bot", "Bot"],
    ["other", "User", "Organization", "Mannequin", "EnterpriseUserAccount", NEW_VALUE],
  ],
  graphqlValues("Actor"),
);
meaningless("a discussion", discussion, {
  stateReason: graphqlValues("DiscussionStateReason"),
});
valueTable("a discussion's lock", (locked) => discussion({ locked }).locked, [
  [true, true],
  [false, false],
]);
const HIDDEN = [
  ...["spam", "abuse", "off-topic", "outdated", "resolved", "duplicate", "low-quality"].map((reason) => [
    reason,
    reason,
    reason.toUpperCase().replace("-", "_"),
  ]),
  ["other", null, NEW_VALUE],
];
valueTable(
  "the reason for which a comment is minimized",
  (reason) => entryOf("issue-comments.json", { user, minimized: { reason } }).hidden,
  HIDDEN,
  graphqlValues("ReportedContentClassifiers"),
);
valueTable(
  "the minimizedReason of a discussion's comment",
  (minimizedReason) => discussion({}, { isMinimized: true, minimizedReason }).entries[0].hidden,
  HIDDEN,
  graphqlValues("ReportedContentClassifiers"),
);
valueTable(
  "isMinimized of a discussion's comment",
  (isMinimized) => discussion({}, { isMinimized, minimizedReason: "spam" }).entries[0].hidden ?? "shown",
  [
    ["spam", true],
    ["shown", false],
  ],
);
valueTable("isAnswer", (isAnswer) => discussion({}, { isAnswer }).entries[0].answer ?? false, [
  [true, true],
  [false, false],
]);

const eventOf = (fields) => entryOf("events.json", { actor: user, ...fields });
valueTable(
  "the state_reason of a closing",
  (state_reason) => eventOf({ event: "closed", state_reason }).body,
  [
    ["closed", "completed", "reopened", null, NEW_VALUE],
    ["closed as not planned", "not_planned"],
    ["closed as a duplicate", "duplicate"],
  ],
  [...restValues("issue").state_reason, ...inRest("IssueStateReason")],
);

/** The names that REST gives to the timeline's items, where they are not GraphQL's without "_EVENT". */
const REST_NAMES = {
  ISSUE_COMMENT: "commented",
  CROSS_REFERENCED_EVENT: "cross-referenced",
  RENAMED_TITLE_EVENT: "renamed",
  PULL_REQUEST_COMMIT: "committed",
  PULL_REQUEST_COMMIT_COMMENT_THREAD: "commit-commented",
  PULL_REQUEST_REVIEW: "reviewed",
  PULL_REQUEST_REVIEW_THREAD: "line-commented",
  // It marks what the viewer has seen, and REST has nothing like it.
  PULL_REQUEST_REVISION_MARKER: [],
};
const EVENTS = ["IssueTimelineItemsItemType", "PullRequestTimelineItemsItemType"]
  .flatMap(graphqlValues)
  .flatMap((name) => REST_NAMES[name] ?? name.replace(/_EVENT$/, "").toLowerCase());

valueTable(
  "a timeline's event",
  (event) => {
    const entry = eventOf({ event });
    return entry ? [entry.body, entry.action ?? null] : "left out";
  },
  [
    [
      "left out",
      "commented",
      "committed",
      "reviewed",
      "line-commented",
      "mentioned",
      "subscribed",
      "unsubscribed",
    ],
    [["closed", "closed"], "closed"],
    [["reopened", "reopened"], "reopened"],
    [["merged", "merged"], "merged"],
    [["force-pushed", "force_pushed"], "head_ref_force_pushed"],
    [["assigned", "assigned"], "assigned"],
    [["unassigned", "unassigned"], "unassigned"],
    [["requested a review from", "review_requested"], "review_requested"],
    [["withdrew the review request for", "review_request_removed"], "review_request_removed"],
    [["added the label", "labelled"], "labeled"],
    [["removed the label", "unlabelled"], "unlabeled"],
    [["set the milestone", "milestoned"], "milestoned"],
    [["marked it ready for review", "ready_for_review"], "ready_for_review"],
    [["made another change", null], NEW_VALUE],
  ],
);

it.each([...new Set(EVENTS)])("tells of the event %s in words of its own, or leaves it out", (event) => {
  const { body = "left out" } = eventOf({ event }) ?? {};
  expect(body).toMatch(/^[a-z][a-zA-Z ,-]+$/);
  expect(body).not.toBe("made another change");
  if (event.includes("_")) expect(body).not.toBe(event.replaceAll("_", " "));
});

const OTHER = {
  number: 2,
  repository: { full_name: "acme/tools" },
  html_url: "https://h.example/acme/tools/issues/2",
};
valueTable("an event whose other fields decide", (fields) => eventOf(fields).body, [
  ["closed with the commit abc", { event: "closed", commit_id: "abc" }],
  ["locked the conversation as too heated", { event: "locked", lock_reason: "too heated" }],
  ["added the label $& {}", { event: "labeled", label: { name: "$& {}" } }],
  ["set the type to Bug", { event: "issue_type_added", issue_type: { name: "Bug" } }],
  [`marked it as blocked by ${OTHER.html_url}`, { event: "blocked_by_added", blocked_by: OTHER }],
  [
    "marked it as blocked by an item in another repository",
    { event: "blocked_by_added", blocked_by: { number: 2 } },
  ],
  [
    "dismissed the approval: Too soon.",
    { event: "review_dismissed", dismissed_review: { state: "approved", dismissal_message: "Too soon." } },
  ],
]);

it("takes the author and time of comments on a commit from the first of them", () => {
  const comments = [{ user, created_at: AT }];
  expect(eventOf({ event: "commit-commented", actor: undefined, commit_id: "abc", comments })).toMatchObject({
    author: user,
    at: new Date(AT).toISOString(),
    body: "commented on the commit abc",
  });
});
