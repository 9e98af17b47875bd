// What each of Forgejo's and Gitea's states, flags and enums means. The flags and commit statuses follow Gitea's
// swagger file. It calls the rest plain strings, so those follow the source: `commentStrings` and `services/convert`.
import { meaningless, NEW_VALUE, valueTable } from "@x/forge-suite";
import { forgejoNormaliser } from "../src/index.js";
import { describeRow } from "../src/rows.js";

const AT = "2026-03-02T09:00:00Z";
const FLAG = [true, false];
const user = { id: 1, login: "a" };
const [ISSUE, PULL] = forgejoNormaliser.layout.kinds;
const read = (kind, raw, files = {}) => forgejoNormaliser.item(kind, raw, (file) => files[file]);
const pull = (raw, files) => read(PULL, { state: "open", ...raw }, files);
const entryOf = (file, row) => pull({}, { [file]: [{ id: 1, user, ...row }] }).entries[0];

valueTable(
  "an item's state, in the model and for the index",
  (state) => [read(ISSUE, { state }).state, describeRow({ id: 1, number: 1, updated_at: AT, state }).open],
  [
    [["open", true], "open", NEW_VALUE],
    [["closed", false], "closed"],
  ],
);
for (const [place, holding] of [
  ["its own file", (fields) => fields],
  ["a list row", (fields) => ({ pull_request: fields })],
]) {
  valueTable(`merged, in ${place}`, (merged) => pull({ state: "closed", ...holding({ merged }) }).state, [
    ["merged", true],
    ["closed", false],
  ]);
  valueTable(`draft, in ${place}`, (draft) => pull(holding({ draft })).draft, [
    [true, true],
    [false, false],
  ]);
}
valueTable("mergeable", (fields) => pull(fields).proposal.merge, [
  ["mergeable", { mergeable: true }],
  ["conflicts", { mergeable: false }],
  ["unknown", {}, { mergeable: false, draft: true }, { mergeable: false, state: "closed" }],
]);
valueTable("a lock", (is_locked) => pull({ is_locked }).locked, [
  [true, true],
  [false, false, null],
]);
meaningless("a pull request", pull, { allow_maintainer_edit: FLAG });

valueTable("an account", (account) => read(ISSUE, { user: account }).author?.role ?? "nobody", [
  [
    "bot",
    { id: -2, login: "forgejo-actions" },
    { id: -2, login: "gitea-actions" },
    { id: 1, login: "renovate" },
  ],
  ["other", user],
  ["nobody", { id: -1, login: "Ghost" }, null],
]);
meaningless("an account", (fields) => read(ISSUE, { user: { ...user, ...fields } }), {
  active: FLAG,
  is_admin: FLAG,
  prohibit_login: FLAG,
  restricted: FLAG,
  visibility: ["public", "limited", "private"],
});

valueTable(
  "a review's state: its verdict, and whether it leaves an earlier request standing",
  (state) => {
    const reviews = [
      { id: 1, user, state: "REQUEST_REVIEW" },
      { id: 2, user, state },
    ];
    const { entries, proposal } = pull({}, { "reviews.json": reviews });
    return [entries[0]?.verdict ?? "left out", proposal.awaited.includes(user.login)];
  },
  [
    [["approved", false], "APPROVED"],
    [["changes_requested", false], "REQUEST_CHANGES"],
    [["commented", true], "COMMENT"],
    [["left out", true], "REQUEST_REVIEW", "PENDING", "", NEW_VALUE],
  ],
);
const approval = (fields) => entryOf("reviews.json", { state: "APPROVED", ...fields });
valueTable("a review's dismissed", (dismissed) => approval({ dismissed }).verdict, [
  ["dismissed", true],
  ["approved", false],
]);
// Whether a review is stale is worked out from its commit, as on the other forges.
meaningless("a review", approval, { stale: FLAG, official: FLAG });

valueTable(
  "a commit status",
  (status) => pull({}, { "statuses.json": [{ status }] }).proposal.checks[0].state,
  [
    ["passed", "success", "skipped"],
    ["failed", "failure", "error", "warning"],
    ["pending", "pending", NEW_VALUE],
  ],
);

valueTable(
  "a changed file's status",
  (status) => {
    const [file] = forgejoNormaliser.diff(() => [{ status, previous_filename: "old" }]);
    return [file.status, file.previous_path];
  },
  [
    [["added", null], "added", "copied"],
    [["removed", null], "deleted"],
    [["renamed", "old"], "renamed"],
    [["modified", null], "changed", "unchanged", NEW_VALUE],
  ],
);

const releaseOf = (fields) => forgejoNormaliser.releases.parse([{ published_at: AT, ...fields }])[0];
valueTable("a release's draft", (draft) => (releaseOf({ draft }) ? "listed" : "left out"), [
  ["left out", true],
  ["listed", false],
]);
valueTable("a release's prerelease", (prerelease) => releaseOf({ prerelease }).prerelease, [
  [true, true],
  [false, false],
]);

function meaningOf(row) {
  const entry = entryOf("events.json", row);
  return entry ? [entry.body, entry.action ?? null] : "left out";
}
valueTable("the type of a timeline's entry", (type) => meaningOf({ type }), [
  ["left out", "comment", "code", "review"],
  [["closed", "closed"], "close"],
  [["reopened", "reopened"], "reopen"],
  [["merged", "merged"], "merge_pull"],
  [["mentioned it in another item", null], "issue_ref", "pull_ref", "comment_ref"],
  [["mentioned it in the commit", null], "commit_ref"],
  [["dismissed the review", null], "dismiss_review"],
  [["deleted the branch", null], "delete_branch"],
  [["changed the base branch", null], "change_target_branch"],
  [["removed its branch or tag", null], "change_issue_ref"],
  [["locked the conversation", null], "lock"],
  [["unlocked the conversation", null], "unlock"],
  [["pinned it", null], "pin"],
  [["unpinned it", null], "unpin"],
  [["started tracking time", null], "start_tracking"],
  [["cancelled tracking time", null], "cancel_tracking"],
  [["added time spent", null], "add_time_manual", "stop_tracking"],
  [["deleted time spent", null], "delete_time_manual"],
  [["removed the time estimate", null], "change_time_estimate"],
  [["set the due date", null], "added_deadline", "modified_deadline"],
  [["removed the due date", null], "removed_deadline"],
  [["added a dependency between it and an item in another repository", null], "add_dependency"],
  [["removed the dependency between it and an item in another repository", null], "remove_dependency"],
  [["removed it from a project board", null], "project"],
  [["moved it on a project board", null], "project_board", "project_column"],
  [["set it to be merged automatically", null], "pull_scheduled_merge"],
  [["cancelled the automatic merge", null], "pull_cancel_scheduled_merge"],
  [["made another change", null], NEW_VALUE],
]);
valueTable("an entry whose other fields decide", meaningOf, [
  [["added the label bug", "labelled"], { type: "label", body: "1", label: { name: "bug" } }],
  [["removed the label bug", "unlabelled"], { type: "label", body: "", label: { name: "bug" } }],
  [["set the due date to 2031-06-07", null], { type: "modified_deadline", body: "2031-06-07|2031-05-06" }],
  [["added time spent: 1h 30m", null], { type: "add_time_manual", body: "|5400" }],
  [["deleted time spent: 1 hour", null], { type: "delete_time_manual", body: "- 1 hour" }],
  [["set the time estimate to 2h", null], { type: "change_time_estimate", body: "7200" }],
  [["locked the conversation as too heated", null], { type: "lock", body: "Too heated" }],
  [["added it to a project board", null], { type: "project", project_id: 3 }],
  [["set the milestone 2.0", "milestoned"], { type: "milestone", milestone: { title: "2.0" } }],
  [["removed the milestone", null], { type: "milestone", milestone: null }],
  [["assigned a", "assigned"], { type: "assignees", assignee: user, removed_assignee: false }],
  [["assigned ghost", "assigned"], { type: "assignees", assignee: { id: -1, login: "Ghost" } }],
  [["unassigned a", "unassigned"], { type: "assignees", assignee: user, removed_assignee: true }],
  [["requested a review from a", "review_requested"], { type: "review_request", assignee: user }],
  [
    ["withdrew the review request for a", "review_request_removed"],
    { type: "review_request", assignee: user, removed_assignee: true },
  ],
  [["pushed", "pushed"], { type: "pull_push", body: '{"is_force_push":false}' }],
  [["force-pushed", "force_pushed"], { type: "pull_push", body: '{"is_force_push":true}' }],
  [["changed the title", null], { type: "change_title", old_title: "a", new_title: "WIP: a" }],
  [
    ["marked it ready for review", "ready_for_review"],
    { type: "change_title", old_title: "WIP: a", new_title: "a" },
    { type: "change_title", old_title: "[WIP] a", new_title: "a" },
  ],
]);
