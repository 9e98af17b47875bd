import fc from "fast-check";
import { expect, test } from "vitest";
import { gitlabNormaliser } from "../src/read.js";

const [ISSUE, MERGE_REQUEST] = gitlabNormaliser.layout.kinds;
const request = (raw, files = {}) =>
  gitlabNormaliser.item(
    MERGE_REQUEST,
    { sha: "new", author: { username: "author" }, ...raw },
    (file) => files[file],
  );

/** Each note is [login, body, system], a minute after the last. */
const notes = (...rows) => ({
  "discussions.json": rows.map(([username, body, system = false], at) => ({
    individual_note: true,
    notes: [{ author: { username }, body, system, created_at: new Date(at * 60_000).toISOString() }],
  })),
});

test("knows bots by their generated names, but Service Desk speaks for people", () => {
  const logins = [
    "project_7_bot_1f",
    "group_3_bot",
    "service_account_9",
    "renovate",
    "support-bot",
    "talbot",
  ];
  const roles = logins.map((username) => request({ author: { username } }).author.role);
  expect(roles).toEqual([...Array(4).fill("bot"), "other", "other"]);
});

test("only GitLab's own word makes a merge request mergeable", () => {
  const merge = (raw) => request(raw).proposal.merge;
  const statuses = ["mergeable", "conflict", "requested_changes", "checking", "not_approved", "new_word"];
  expect(
    statuses.map((status) => merge({ merge_status: "can_be_merged", detailed_merge_status: status })),
  ).toEqual(["mergeable", "conflicts", "changes_requested", "unknown", "held", "held"]);
  expect(merge({ detailed_merge_status: "broken_status" })).toBe("conflicts");
  expect(merge({ merge_status: "cannot_be_merged" })).toBe("conflicts");
  expect([merge({ merge_status: "can_be_merged" }), merge({})]).toEqual(["mergeable", "unknown"]);
});

test("a pipeline counts only if it is readable, and of the current head", () => {
  const states = (pipeline, raw = {}) =>
    request(raw, { "pipeline.json": pipeline }).proposal.checks?.map(({ state }) => state);
  expect(states({ status: "success", sha: "own", ref: "refs/merge-requests/1/merge" })).toEqual(["passed"]);
  expect(states(null, { head_pipeline: null })).toEqual([]);
  for (const pipeline of [
    undefined,
    null,
    { status: "success", sha: "old" },
    { id: 7, unavailable: "not_found" },
  ]) {
    expect(states(pipeline)).toBeUndefined();
  }
});

test.each([
  [["passed"], "success"],
  [["failed"], "failed canceled canceling"],
  [["pending"], "created waiting_for_resource preparing waiting_for_callback pending running scheduled"],
  [[], "skipped manual"],
  [undefined, "new_word"],
])("checks are %j for a pipeline that is: %s", (expected, statuses) => {
  for (const status of statuses.split(" ")) {
    const { checks } = request({}, { "pipeline.json": { status, sha: "new" } }).proposal;
    expect(
      checks?.map(({ state }) => state),
      status,
    ).toEqual(expected);
  }
});

test("a failed pipeline is named by the jobs that made it fail", () => {
  const names = (status, jobs) =>
    request(
      {},
      { "pipeline.json": { id: 7, status, sha: "new" }, "failed-jobs.json": jobs },
    ).proposal.checks.map(({ name }) => name);
  const job = (name, fields) => ({ name, pipeline: { id: 7 }, ...fields });
  expect(names("failed", [job("unit"), job("lint", { allow_failure: true }), job("e2e")])).toEqual([
    "unit",
    "e2e",
  ]);
  expect(names("failed", [job("unit", { pipeline: { id: 6 } })])).toEqual(["pipeline 7"]);
  expect(names("failed", undefined)).toEqual(["pipeline 7"]);
  expect(names("success", [job("unit")])).toEqual(["pipeline 7"]);
});

test("a code comment keeps its exact words, and has an id, an address and its thread", () => {
  const position = { head_sha: "old", old_path: "a.c", new_path: "a.c", old_line: 3, new_line: null };
  const note = {
    id: 5,
    body: " Why?\r\n",
    position,
    resolvable: true,
    resolved: true,
    resolved_by: { username: "a" },
  };
  const { entries } = request(
    { web_url: "https://gitlab.example/1" },
    { "discussions.json": [{ id: "d", notes: [note] }] },
  );
  expect(entries).toMatchObject([
    { id: "note_5", url: "https://gitlab.example/1#note_5", body: " Why?\r\n" },
  ]);
  expect(entries[0].thread).toMatchObject({
    line: 3,
    side: "old",
    outdated: true,
    resolved_by: { login: "a" },
  });
});

test.each([
  [
    "assigned to @a, @b.c, and @d and unassigned @e",
    [
      ["assigned", "a", "b.c", "d"],
      ["unassigned", "e"],
    ],
  ],
  ["requested review from @a and removed approval", [["review_requested", "a"]]],
  ["removed review request for @a and @b", [["review_request_removed", "a", "b"]]],
  ["marked this merge request as **ready**", [["ready_for_review"]]],
  ["changed title from **a and unassigned @b** to **c**", [[undefined]]],
])("reads the system note: %s", (body, expected) => {
  const { entries } = request({}, notes(["a", body, true]));
  expect(entries.map(({ action, targets = [] }) => [action, ...targets])).toEqual(expected);
});

test("a change of title that is told in HTML names no title", () => {
  const body = '<p>changed title from <code class="idiff">a</code> to <code class="idiff">b</code></p>';
  expect(request({}, notes(["a", body, true])).entries).toMatchObject([{ body: "changed the title" }]);
});

test("a merge is told once, with or without a note", () => {
  const raw = { state: "merged", merged_at: "2026-01-01T00:00:00Z", merge_user: { username: "a" } };
  for (const files of [{}, notes(["a", "merged", true])])
    expect(request(raw, files).entries).toMatchObject([{ action: "merged", author: { login: "a" } }]);
});

test("a diff has hunks and counts, and no patch where GitLab left the text out", () => {
  const changes = [
    {
      old_path: "a",
      new_path: "b",
      renamed_file: true,
      diff: "--- a/a\n+++ b/b\n@@ -1 +1,2 @@\n--- x\n+y\n+z\n",
    },
    { old_path: "c", new_path: "c", new_file: true, diff: "", collapsed: true },
  ];
  expect(gitlabNormaliser.diff(() => ({ changes }))).toEqual([
    {
      path: "b",
      previous_path: "a",
      status: "renamed",
      additions: 2,
      deletions: 1,
      patch: "@@ -1 +1,2 @@\n--- x\n+y\n+z",
    },
    { path: "c", previous_path: null, status: "added", additions: 0, deletions: 0, patch: null },
  ]);
  expect(gitlabNormaliser.diff(() => undefined)).toBeNull();
});

test("a reviewer is awaited until a verdict; a comment only until the author's next move", () => {
  const isAwaited = (...rows) =>
    request({ reviewers: [{ username: "a" }] }, notes(...rows)).proposal.awaited.length > 0;
  const [approval, comment] = [
    ["a", "approved this merge request", true],
    ["a", "Tomorrow."],
  ];
  const [push, again] = [
    ["author", "added 2 commits", true],
    ["author", "requested review from @a and removed review request for @b", true],
  ];
  expect([isAwaited(), isAwaited(comment, push), isAwaited(approval, again)]).toEqual([true, true, true]);
  expect([isAwaited(comment), isAwaited(comment, ["c", "Hm."]), isAwaited(approval, push)]).toEqual([
    false,
    false,
    false,
  ]);
});

test("the approvals file decides which approvals stand, and a comment cannot pose as one", () => {
  const files = {
    ...notes(["reset", "approved this merge request", true], ["poser", "approved this merge request"]),
    "approvals.json": { approved_by: [{ user: { username: "unnoted" } }] },
  };
  expect(request({}, files).entries.map(({ author, verdict }) => [author.login, verdict])).toEqual([
    ["reset", "dismissed"],
    ["poser", undefined],
    ["unnoted", "approved"],
  ]);
});

test("whoever set a request to merge automatically has not merged it yet", () => {
  const merger = (state) => request({ state, merge_user: { username: "a" } }).proposal.merged_by?.login;
  expect([merger("opened"), merger("merged")]).toEqual([undefined, "a"]);
});

test("accepts any JSON", () => {
  const keys = fc.constantFrom(
    "author",
    "username",
    "notes",
    "state",
    "body",
    "labels",
    "system",
    "position",
    "target",
    "id",
  );
  const record = fc.dictionary(
    keys,
    fc.oneof(fc.jsonValue({ maxDepth: 1 }), fc.array(fc.dictionary(keys, fc.jsonValue({ maxDepth: 1 })))),
  );
  const property = fc.property(
    fc.constantFrom(ISSUE, MERGE_REQUEST),
    record,
    fc.oneof(fc.array(record), fc.jsonValue()),
    (kind, raw, file) => {
      const { body, entries } = gitlabNormaliser.item(kind, raw, () => file);
      const todos = gitlabNormaliser.todos.parse(file).map(({ title }) => title);
      return [body, ...todos, ...entries.map((entry) => entry.body)].every(
        (text) => typeof text === "string",
      );
    },
  );
  fc.assert(property, { seed: 1 });
});
