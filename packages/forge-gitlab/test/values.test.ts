// What each of GitLab's states, flags and enums means. It publishes no schema that has them, so the lists follow
// its source: `Ci::HasStatus`, `DetailedMergeStatusEnum`, `Users::Internal` and the services in `system_notes/`.
import { meaningless, NEW_VALUE, valueTable } from "@x/forge-suite";
import { expect, it } from "vitest";
import { gitlabNormaliser } from "../src/index.js";
import { linesOf, suggestionsOf } from "../src/model/lines.js";
import { pipelineWatch } from "../src/pipelines.js";
import { describeRow, mergeStatusOf } from "../src/rows.js";

const AT = "2026-03-02T09:00:00Z";
const FLAG = [true, false];
const author = { username: "a" };
const [ISSUE, MERGE_REQUEST] = gitlabNormaliser.layout.kinds;
const read = (kind, raw, files = {}) => gitlabNormaliser.item(kind, raw, (file) => files[file]);
const request = (raw, files) => read(MERGE_REQUEST, { state: "opened", sha: "head", ...raw }, files);
const noteOf = (fields) =>
  request(
    {},
    { "discussions.json": [{ id: "t", individual_note: true, notes: [{ id: 1, author, ...fields }] }] },
  ).entries[0];

for (const kind of [ISSUE, MERGE_REQUEST]) {
  valueTable(
    `the state of ${kind.noun}s, in the model and for the index`,
    (state) => [
      read(kind, { state }).state,
      describeRow(kind, { id: 1, iid: 1, updated_at: AT, state }).open,
    ],
    [
      [["open", true], "opened", "reopened", "locked", NEW_VALUE],
      [["closed", false], "closed"],
      [["merged", false], "merged"],
    ],
  );
}
for (const flag of ["draft", "work_in_progress"])
  valueTable(flag, (value) => request({ [flag]: value }).draft, [
    [true, true],
    [false, false, undefined],
  ]);
meaningless("an issue", (fields) => read(ISSUE, fields), {
  confidential: FLAG,
  imported: FLAG,
});
valueTable("issue_type", (issue_type) => read(ISSUE, { issue_type }).category ?? "none", [
  ["none", "issue"],
  ["incident", "incident"],
  ["test case", "test_case"],
  ["task", "task"],
]);
valueTable("severity", (severity) => read(ISSUE, { severity }).severity ?? "none", [
  ["none", "UNKNOWN"],
  ...["LOW", "MEDIUM", "HIGH", "CRITICAL"].map((value) => [value.toLowerCase(), value]),
]);
valueTable("a lock", (discussion_locked) => request({ discussion_locked }).locked, [
  [true, true],
  [false, false, null],
]);
meaningless("a merge request", request, { squash: FLAG });
valueTable(
  "merge_when_pipeline_succeeds",
  (value) => request({ merge_when_pipeline_succeeds: value }).proposal.auto_merge ?? false,
  [
    [true, true],
    [false, false],
  ],
);

/** The meaning, and whether the sync takes it for GitLab's last word. */
const mergeOf = (fields) => [
  request(fields).proposal.merge,
  mergeStatusOf({ state: "opened", ...fields }) !== undefined,
];
valueTable("detailed_merge_status", (status) => mergeOf({ detailed_merge_status: status }), [
  [["mergeable", true], "mergeable"],
  [["conflicts", true], "conflict", "broken_status"],
  [["changes_requested", true], "requested_changes"],
  [["unknown", false], "unchecked", "checking", "preparing", "approvals_syncing"],
  [
    ["held", true],
    ...[
      "ci_must_pass",
      "ci_still_running",
      "commits_status",
      "discussions_not_resolved",
      "draft_status",
      "not_open",
    ],
    ...["not_approved", "code_owners_approval", "need_rebase", "merge_request_blocked", "blocked_status"],
    ...["status_checks_must_pass", "external_status_checks", "jira_association_missing", "merge_time"],
    ...["locked_paths", "locked_lfs_files", "security_policy_violations", "policies_denied", "title_regex"],
    NEW_VALUE,
  ],
]);
valueTable("merge_status, before there was a detailed one", (status) => mergeOf({ merge_status: status }), [
  [["mergeable", true], "can_be_merged"],
  [["conflicts", true], "cannot_be_merged"],
  [["unknown", false], "unchecked", "checking", "cannot_be_merged_recheck"],
  [["unknown", true], NEW_VALUE],
]);
valueTable("has_conflicts", (fields) => request({ has_conflicts: true, ...fields }).proposal.merge, [
  ["conflicts", { detailed_merge_status: "draft_status" }, { diff_refs: { base_sha: "a", head_sha: "b" } }],
  ["held", { detailed_merge_status: "commits_status" }, { diff_refs: { base_sha: "a", head_sha: "a" } }],
  ["mergeable", { has_conflicts: false, detailed_merge_status: "mergeable" }],
]);
valueTable(
  "blocking_discussions_resolved",
  (value) => request({ merge_status: "can_be_merged", blocking_discussions_resolved: value }).proposal.merge,
  [
    ["mergeable", true, undefined],
    ["held", false],
  ],
);

valueTable(
  "a pipeline's status: its checks, and why a fork's is polled",
  (status) => {
    const head_pipeline = { id: 1, project_id: 2, status };
    const { checks } = request({ head_pipeline }, { "pipeline.json": head_pipeline }).proposal;
    return [
      checks?.map(({ state }) => state) ?? "unknown",
      pipelineWatch({ id: 1 }, { head_pipeline })?.reason ?? null,
    ];
  },
  [
    [[["passed"], null], "success"],
    [[["failed"], "failed"], "failed", "canceled"],
    [[["failed"], "unfinished"], "canceling"],
    [
      [["pending"], "unfinished"],
      "created",
      "waiting_for_resource",
      "preparing",
      "waiting_for_callback",
      "pending",
      "running",
      "scheduled",
    ],
    [[[], null], "skipped"],
    [[[], "failed"], "manual"],
    [["unknown", null], NEW_VALUE],
  ],
);
// Only failed jobs are fetched, so no other status of a job is ever read.
valueTable(
  "a failed job's allow_failure: which check is blamed",
  (allow_failure) => {
    const files = {
      "pipeline.json": { id: 1, status: "failed" },
      "failed-jobs.json": [{ name: "lint", status: "failed", allow_failure }],
    };
    return request({}, files).proposal.checks.map(({ name }) => name);
  },
  [
    [["lint"], false, undefined],
    [["pipeline 1"], true],
  ],
);

valueTable("an account", (user) => read(ISSUE, { author: user }).author?.role ?? "nobody", [
  [
    "bot",
    { username: "a", bot: true },
    ...["project_7_bot_5f3a", "project_7_bot2", "group_7_bot_5f3a", "service_account_group_7_5f3a"].map(
      (username) => ({ username }),
    ),
    ...[
      "alert-bot",
      "migration-bot",
      "automation-bot",
      "GitLab-Security-Bot",
      "GitLab-Admin-Bot",
      "GitLabDuo",
    ].map((username) => ({ username })),
  ],
  [
    "other",
    { username: "support-bot", bot: true },
    ...["active", "blocked", "deactivated", "banned", "ldap_blocked"].map((state) => ({
      username: "a",
      state,
    })),
  ],
  ["nobody", null],
]);
valueTable("the Ghost User", (user) => read(ISSUE, { author: user }).author.login, [
  ["ghost", { username: "ghost", name: "Ghost User" }, { username: "ghost1", name: "Ghost User" }],
  ["ghost1", { username: "ghost1", name: "Ghost1" }],
]);

valueTable("a note's resolvable and resolved", (fields) => noteOf(fields).thread?.resolved ?? "no thread", [
  [true, { resolvable: true, resolved: true }],
  [false, { resolvable: true, resolved: false }],
  ["no thread", { resolvable: false }],
]);
valueTable(
  "a note's position",
  (position) => {
    const { path, line, side } = noteOf({
      resolvable: true,
      position: { new_path: "a", ...position },
    }).thread;
    return [path, line, side];
  },
  [
    [
      ["a", 2, "new"],
      { position_type: "text", new_line: 2 },
      { position_type: "text", old_line: 1, new_line: 2 },
    ],
    [["a", 1, "old"], { position_type: "text", old_line: 1, new_line: null }],
    [["a", null, "new"], { position_type: "file" }, { position_type: "image", x: 1, y: 1 }],
  ],
);
meaningless("a note", noteOf, {
  type: [null, "DiscussionNote", "DiffNote"],
  internal: FLAG,
  confidential: FLAG,
  imported: FLAG,
});

valueTable(
  "a system note",
  (body) => {
    const { verdict, action = "plain event", targets = [] } = noteOf({ system: true, body });
    return [verdict ?? action, ...targets].join(" ");
  },
  [
    ["approved", "approved this merge request"],
    ["dismissed", "unapproved this merge request"],
    ["changes_requested", "requested changes"],
    ["commented", "left review comments"],
    ["pushed", "added 1 commit\n\n<ul></ul>", "added 12 commits", "Added 2 new commits:"],
    [
      "ready_for_review",
      "marked this merge request as **ready**",
      "marked as **ready**",
      "unmarked as a **Work In Progress**",
    ],
    ["closed", "closed", "closed via commit abc", "closed via merge request !2", "Status changed to closed"],
    ["reopened", "reopened", "Status changed to reopened"],
    ["merged", "merged", "Status changed to merged"],
    ["assigned b", "assigned to @b", "Reassigned to @b", "assigned to @b and unassigned @c"],
    ["assigned b c.d e-f", "assigned to @b, @c.d, and @e-f"],
    ["unassigned b", "unassigned @b"],
    ["review_requested b", "requested review from @b", "requested review from @b and removed approval"],
    ["review_request_removed b c", "removed review request for @b and @c"],
    [
      "plain event",
      ...[
        "marked this merge request as **draft**",
        "marked as a **Work In Progress**",
        "resolved all threads",
      ],
      ...["reset approvals from @b by pushing to the branch", "removed assignee", "added 2 contacts"],
      ...["changed title from **a** to **b**", "changed the description", "added #1 as child item"],
      ...["changed target branch from `a` to `b`", "deleted source branch `a`", "restored target branch `b`"],
      ...["changed this line in version 2 of the diff", "created #2 to continue this discussion"],
      ...["enabled an automatic merge when the pipeline for abc succeeds", "canceled the automatic merge"],
      ...["aborted the automatic merge because the source branch was updated", "mentioned in issue #2"],
      ...[
        "marked the checklist item **approved this merge request** as completed",
        "marked as related to #2",
      ],
      ...["marked this issue as a duplicate of #2", "moved to acme/tools#2", "cloned from acme/tools#2"],
      ...["made the issue confidential", "locked the discussion in this issue", "added 1h of time spent"],
      NEW_VALUE,
    ],
  ],
);

valueTable("the words of a system note", (body) => noteOf({ system: true, body }).body, [
  ["marked this merge request as draft", "marked this merge request as **draft**"],
  ["changed this line in version 2 of the diff", "changed this line in [version 2 of the diff](/a/b?c=1#d)"],
  ["marked the checklist item a_b as completed", "marked the checklist item **a\\_b** as completed"],
]);

valueTable(
  "the links that system notes leave",
  (bodies) => {
    const notes = bodies.map((body, id) => ({ id, system: true, body }));
    const { relations = [] } = read(ISSUE, {}, { "discussions.json": [{ notes }] });
    return relations.map(({ type, reference }) => `${type} ${reference}`).join(", ");
  },
  [
    ["related #2, related a/b#3", ["marked this issue as related to #2 and a/b#3"]],
    ["blocks #2", ["marked this issue as blocking #2"]],
    ["blocked_by null", ["marked this issue as blocked by (in another project)"]],
    ["duplicate_of #2", ["marked this issue as a duplicate of #2"]],
    ["child #2, parent #3", ["added #2 as child task", "added #3 as parent issue"]],
    ["", ["marked this issue as blocked by #2", "removed the relation with #2"]],
    ["", ["added #2 as child task", "removed child task #2"], ["mentioned in issue #2"]],
  ],
);

const onLine = (new_line) => ({ new_line });
valueTable(
  "the place of a note on a diff",
  (position) => {
    const { start_side: side, start_line: start, line } = linesOf(position);
    return [side, start, line ?? "file"].filter(Boolean).join(" ");
  },
  [
    ["4 6", { new_line: 6, line_range: { start: onLine(4), end: onLine(6) } }],
    ["4 6", { new_line: 6, line_range: { start: { line_code: "f_3_4" }, end: { line_code: "f_3_6" } } }],
    ["14 16", { new_line: 16, line_range: { start: onLine(4), end: onLine(6) } }],
    ["old 4 6", { new_line: 6, line_range: { start: { old_line: 4 }, end: onLine(6) } }],
    [
      "6",
      { new_line: 6, line_range: null },
      { new_line: 6, line_range: { start: onLine(6), end: onLine(6) } },
    ],
    ["file", { position_type: "file" }, { position_type: "image", x: 1, y: 2 }],
  ],
);

it("reads the suggestions that a note lists", () => {
  const suggestions = [{ from_content: "a\r\nb\r\n", to_content: "", applied: true }];
  expect(suggestionsOf({ suggestions }).recorded_suggestions).toEqual([
    { removed: ["a", "b"], added: [], applied: true },
  ]);
});

const actionIn = (file, row) => read(ISSUE, {}, { [file]: [row] }).entries[0].action ?? "plain event";
valueTable("a state event", (state) => actionIn("resource-state-events.json", { state }), [
  ["closed", "closed"],
  ["reopened", "reopened", "opened"],
  // These two are a merge request's, and only an issue's events are fetched.
  ["plain event", "merged", "locked", NEW_VALUE],
]);
valueTable("a label event", (action) => actionIn("resource-label-events.json", { action }), [
  ["labelled", "add", NEW_VALUE],
  ["unlabelled", "remove"],
]);

// `truncation.test.ts` has the flags that tell of a diff that was cut off.
const fileOf = (fields) =>
  gitlabNormaliser.diff(() => ({ changes: [{ old_path: "old", new_path: "new", ...fields }] }))[0];
valueTable(
  "a changed file's flag",
  (flag) => [fileOf({ [flag]: true }).status, fileOf({ [flag]: true }).previous_path],
  [
    [["added", null], "new_file"],
    [["removed", null], "deleted_file"],
    [["renamed", "old"], "renamed_file"],
    [["modified", null], "generated_file", "too_large", "collapsed", NEW_VALUE],
  ],
);

valueTable(
  "a release's upcoming_release",
  (upcoming_release) => gitlabNormaliser.releases.parse([{ released_at: AT, upcoming_release }]).length,
  [
    [0, true],
    [1, false],
  ],
);
const todosOf = (fields) => gitlabNormaliser.todos.parse([{ target: { iid: 1 }, ...fields }]);
valueTable("a to-do's state", (state) => todosOf({ state }).length, [
  [1, "pending", NEW_VALUE],
  [0, "done"],
]);
valueTable("a to-do's target_type", (target_type) => todosOf({ target_type })[0].item?.kind ?? "no item", [
  ["issue", "Issue", "WorkItem"],
  ["merge-request", "MergeRequest"],
  [
    "no item",
    "Commit",
    "Epic",
    "DesignManagement::Design",
    "AlertManagement::Alert",
    "Project",
    "Namespace",
    "Vulnerability",
    "WikiPage::Meta",
    NEW_VALUE,
  ],
]);
