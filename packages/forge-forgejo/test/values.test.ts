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
  [["cross-referenced", null], "issue_ref", "pull_ref", "comment_ref"],
  [["referenced", null], "commit_ref"],
  [["dismissed a review", null], "dismiss_review"],
  [["deleted the branch", null], "delete_branch"],
  [["changed the base branch", null], "change_target_branch"],
  [["changed the branch or tag", null], "change_issue_ref"],
  [["locked", null], "lock"],
  [["unlocked", null], "unlock"],
  [["pinned", null], "pin"],
  [["unpinned", null], "unpin"],
  [["started tracking time", null], "start_tracking"],
  [["stopped tracking time", null], "stop_tracking"],
  [["cancelled tracking time", null], "cancel_tracking"],
  [["added time spent", null], "add_time_manual"],
  [["deleted time spent", null], "delete_time_manual"],
  [["changed the time estimate", null], "change_time_estimate"],
  [["added deadline", null], "added_deadline"],
  [["modified deadline", null], "modified_deadline"],
  [["removed deadline", null], "removed_deadline"],
  [["added a dependency", null], "add_dependency"],
  [["removed a dependency", null], "remove_dependency"],
  [["changed the project", null], "project"],
  [["changed the project column", null], "project_board"],
  [["scheduled the merge", null], "pull_scheduled_merge"],
  [["cancelled the scheduled merge", null], "pull_cancel_scheduled_merge"],
  [["a new value", null], NEW_VALUE],
]);
valueTable("an entry whose other fields decide", meaningOf, [
  [["labelled bug", "labelled"], { type: "label", body: "1", label: { name: "bug" } }],
  [["unlabelled bug", "unlabelled"], { type: "label", body: "", label: { name: "bug" } }],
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
