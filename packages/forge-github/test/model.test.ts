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
    checks(conclusions.map((conclusion) => ({ conclusion }))).map(({ state }) => state);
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
  expect(entries.map(({ thread }) => thread)).toEqual(
    Array(2).fill({ id: "1", path: "a.js", line: 4, resolved: null }),
  );
});

test("keeps an event of a new type, and takes comments from their own file only", () => {
  const events = [
    { event: "commented", body: "Twice." },
    { event: "subscribed" },
    { event: "added_to_orbit" },
  ];
  expect(issue({}, { "events.json": events })).toMatchObject({
    entries: [{ type: "event", body: "added to orbit" }],
    conversation_known: false,
  });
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
