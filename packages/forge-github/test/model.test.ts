import fc from "fast-check";
import { expect, test } from "vitest";
import { githubNormaliser } from "../src/read.js";

const [ISSUE, PULL] = githubNormaliser.layout.kinds;
const issue = (raw, files = {}) => githubNormaliser.item(ISSUE, raw, (file) => files[file]);
const pull = (raw, files = {}) =>
  githubNormaliser.item(PULL, { head: { sha: "new" }, ...raw }, (file) => files[file]);

test("tells maintainers, bots and deleted accounts apart", () => {
  const role = (login, association, type) =>
    issue({ user: { login, type }, author_association: association }).author.role;
  const associations = ["OWNER", "MEMBER", "COLLABORATOR", "CONTRIBUTOR", "NONE"];
  expect(associations.map((word) => role("a", word))).toEqual([
    ...Array(3).fill("maintainer"),
    "other",
    "other",
  ]);
  expect([role("Copilot", "NONE", "Bot"), role("ci-bot", "MEMBER"), role("talbot")]).toEqual([
    "bot",
    "bot",
    "other",
  ]);
  expect(issue({ user: null }).author).toBeNull();
});

test("only GitHub's own word makes a pull request mergeable", () => {
  const merge = (mergeable, state) => pull({ mergeable, mergeable_state: state }).proposal.merge;
  expect(["clean", "has_hooks"].map((state) => merge(true, state))).toEqual(["mergeable", "mergeable"]);
  for (const state of ["unstable", "blocked", "behind", "draft", "new_word"])
    expect(merge(true, state)).toBe("held");
  expect([merge(null, "unknown"), merge(true), merge(false, "dirty")]).toEqual([
    "unknown",
    "unknown",
    "conflicts",
  ]);
});

test("a check passes only by a conclusion that is known to be good, for the current head", () => {
  const checks = (runs) => pull({}, { "check-runs.json": runs }).proposal.checks;
  const states = (...conclusions) =>
    checks(conclusions.map((conclusion, at) => ({ name: `job ${at}`, conclusion }))).map(
      ({ state }) => state,
    );
  expect(states("success", "neutral", "skipped")).toEqual(Array(3).fill("passed"));
  expect(states("failure", "timed_out", "cancelled", "action_required")).toEqual(Array(4).fill("failed"));
  expect(states(null, "stale", "new_word")).toEqual(Array(3).fill("pending"));
  expect([checks(undefined), checks([{ conclusion: "success", head_sha: "old" }])]).toEqual([null, null]);
});

test("awaits people and teams, and passes over a null among them", () => {
  const raw = {
    requested_reviewers: [null, { login: "a" }],
    requested_teams: [{ slug: "core" }],
    base: { repo: { owner: { login: "acme" } } },
  };
  expect(pull(raw).proposal.awaited).toEqual(["a", "acme/core"]);
});

test("leaves out an unsubmitted review, and keeps a reply in its thread", () => {
  const { entries } = pull(
    {},
    {
      "reviews.json": [{ state: "PENDING", body: "Private." }],
      "review-comments.json": [
        { id: 1, path: "a.js", line: null, original_line: 4 },
        { id: 2, in_reply_to_id: 1 },
      ],
    },
  );
  expect(entries.map(({ thread }) => thread)).toMatchObject(
    Array(2).fill({ id: "1", path: "a.js", line: 4, resolved: null, outdated: true }),
  );
});

test("keeps an event of a new type, and takes comments from their own file only", () => {
  const events = [
    { event: "commented", body: "Twice." },
    { event: "subscribed" },
    { event: "added_to_orbit" },
  ];
  expect(issue({}, { "events.json": events })).toMatchObject({
    entries: [{ type: "event", body: "made another change" }],
    conversation_known: false,
  });
});

test("a check counts by its latest run alone, across suites but not across apps", () => {
  const run = (id, app, conclusion, hour) => ({
    id,
    name: "test",
    app: { id: app },
    check_suite: { id },
    conclusion,
    started_at: hour && `2026-01-01T0${hour}:00:00Z`,
  });
  const states = (...runs) => pull({}, { "check-runs.json": runs }).proposal.checks.map(({ state }) => state);
  expect(states(run(1, 1, "failure", 1), run(2, 1, "success", 2))).toEqual(["passed"]);
  expect(states(run(2, 1, "success", 2), run(1, 1, "cancelled", 1))).toEqual(["passed"]);
  expect(states(run(1, 1, "success", 1), run(2, 1, null))).toEqual(["pending"]);
  expect(states(run(1, 1, "failure", 1), run(2, 2, "success", 2))).toEqual(["failed", "passed"]);
});

test("statuses count as checks, and only a failure outweighs unknown check runs", () => {
  const proposal = (runs, ...states) =>
    pull({}, { "check-runs.json": runs, "statuses.json": states.map((state) => ({ context: state, state })) })
      .proposal;
  expect(proposal([{ conclusion: "success" }], "success", "pending", "error")).toMatchObject({
    checks: ["passed", "passed", "pending", "failed"].map((state) => ({ state })),
    checks_file: "statuses.json",
  });
  expect(proposal(undefined, "success").checks).toBeNull();
  expect(proposal(undefined, "failure").checks).toMatchObject([{ state: "failed" }]);
  const old = [{ state: "success", url: `https://forge.test/statuses/${"a".repeat(40)}` }];
  expect(pull({}, { "check-runs.json": [], "statuses.json": old }).proposal.checks).toBeNull();
});

test("a thread is resolved as threads.json says, also when its first comment was deleted", () => {
  const state = (first, isResolved) => ({
    isResolved,
    resolvedBy: { login: "a" },
    comments: { nodes: [{ fullDatabaseId: first }] },
  });
  const { entries } = pull(
    {},
    {
      "review-comments.json": [
        { id: 5e9, diff_hunk: "@@ -1 +1 @@", side: "LEFT" },
        { id: 7, in_reply_to_id: 6 },
        { id: 8 },
      ],
      "threads.json": [state("5000000000", true), state(7, false)],
    },
  );
  expect(entries.map(({ thread }) => thread)).toMatchObject([
    { resolved: true, resolved_by: { login: "a" }, hunk: "@@ -1 +1 @@", side: "old" },
    { resolved: false, resolved_by: null },
    { resolved: null },
  ]);
});

test("a pull request's timeline gives each act once, with who did it and to whom", () => {
  const [a, b] = [{ login: "a" }, { login: "b" }];
  const events = [
    { event: "committed", sha: "1" },
    { event: "review_requested", review_requester: a, requested_reviewer: b },
    { event: "review_requested", actor: a, requested_team: { slug: "core" } },
    { event: "assigned", actor: b, assigner: a, assignee: b },
    { event: "labeled", actor: b, label: { name: "bug" } },
    { event: "reviewed", user: b },
    { event: "head_ref_force_pushed", actor: a, commit_id: "2" },
    { event: "merged", actor: b },
    { event: "closed", actor: b },
  ];
  const { entries } = pull({ base: { repo: { owner: { login: "acme" } } } }, { "events.json": events });
  expect(entries.map(({ author, action, targets, sha }) => [author.login, action, targets ?? sha])).toEqual([
    ["a", "review_requested", ["b"]],
    ["a", "review_requested", ["acme/core"]],
    ["a", "assigned", ["b"]],
    ["b", "labelled", ["bug"]],
    ["a", "force_pushed", "2"],
    ["b", "merged", undefined],
  ]);
});

test("a comment, a review and a code comment with one number have three ids, and keep their exact text", () => {
  const rows = [{ id: 1, state: "APPROVED", body: " a\r\n" }];
  const { entries } = pull(
    {},
    { "issue-comments.json": rows, "reviews.json": rows, "review-comments.json": rows },
  );
  expect(entries.map(({ id, body }) => [id, body])).toEqual(
    ["issuecomment-1", "pullrequestreview-1", "discussion_r1"].map((id) => [id, " a\r\n"]),
  );
});

test("a diff tells a rename and a file without text, and is null when it is not mirrored", () => {
  const files = [
    { filename: "b", previous_filename: "a", status: "renamed", additions: 1, deletions: 2, patch: "@@" },
    { filename: "logo.png", status: "changed" },
  ];
  expect(githubNormaliser.diff(() => files)).toEqual([
    { path: "b", previous_path: "a", status: "renamed", additions: 1, deletions: 2, patch: "@@" },
    { path: "logo.png", previous_path: null, status: "modified", additions: 0, deletions: 0, patch: null },
  ]);
  expect(githubNormaliser.diff(() => undefined)).toBeNull();
});

test("accepts any JSON", () => {
  const keys = fc.constantFrom(
    "user",
    "login",
    "head",
    "state",
    "body",
    "labels",
    "event",
    "commit",
    "created_at",
    "id",
  );
  const record = fc.dictionary(
    keys,
    fc.oneof(fc.jsonValue({ maxDepth: 1 }), fc.dictionary(keys, fc.jsonValue({ maxDepth: 1 }))),
  );
  const property = fc.property(
    fc.constantFrom(ISSUE, PULL),
    record,
    fc.oneof(fc.array(record), fc.jsonValue()),
    (kind, raw, file) => {
      const { title, body, entries } = githubNormaliser.item(kind, raw, () => file);
      return [title, body, ...entries.map((entry) => entry.body)].every((text) => typeof text === "string");
    },
  );
  fc.assert(property, { seed: 1 });
});
