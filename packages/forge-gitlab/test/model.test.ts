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
  expect([merge({ merge_status: "can_be_merged" }), merge({})]).toEqual(["mergeable", "unknown"]);
});

test("a pipeline counts only if it is readable, and of the current head", () => {
  const states = (pipeline, raw = {}) =>
    request(raw, { "pipeline.json": pipeline }).proposal.checks?.map(({ state }) => state);
  const statuses = ["success", "failed", "canceled", "running", "manual"];
  expect(statuses.flatMap((status) => states({ status, sha: "new" }))).toEqual([
    "passed",
    "failed",
    "failed",
    "pending",
    "pending",
  ]);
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
