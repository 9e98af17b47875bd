import { readdirSync } from "node:fs";
import { expect, it } from "vitest";
import { changesSince, diffCommits, findCommits, readFileAt } from "../src/index.js";
import { setUp } from "./world.js";

const lines = (changes = {}) =>
  Array.from({ length: 30 }, (_, at) => `${changes[at + 1] ?? `line ${at + 1}`}\n`).join("");
const changedLines = ({ files }) => files.flatMap(({ patch }) => patch.match(/^[+-].*/gm));

/** A branch that changes line 5, and a base that has since changed line 25 of the same file and added another. */
function diverged() {
  const { origin, first } = setUp();
  const start = origin.commit(first, { f: lines() });
  const earlier = origin.commit(start, { f: lines({ 5: "mine" }) });
  const base = origin.commit(start, { f: lines({ 25: "theirs" }), other: "new\n" });
  return {
    origin,
    start,
    earlier,
    base,
    since: (head, from = earlier) => changesSince(origin.dir, from, head, [base]),
  };
}

it("gives only the new commits' changes after a plain push", () => {
  const { origin, earlier, since } = diverged();
  const result = since(origin.commit(earlier, { f: lines({ 5: "better" }) }));
  expect([result.rebased, changedLines(result)]).toEqual([false, ["-mine", "+better"]]);
});

it.each(["rebase", "merge"])("leaves out what the base brought by a %s, and writes nothing", (how) => {
  const { origin, earlier, base, since } = diverged();
  const parents = how === "merge" ? [base, earlier] : base;
  const [same, more] = ["mine", "better"].map((word) =>
    origin.commit(parents, { f: lines({ 5: word, 25: "theirs" }) }),
  );
  const before = readdirSync(origin.dir, { recursive: true });
  expect(since(same)).toEqual({ files: [], rebased: true, conflicts: [] });
  expect(changedLines(since(more))).toEqual(["-mine", "+better"]);
  expect(readdirSync(origin.dir, { recursive: true })).toEqual(before);
});

it("sees through a rebase onto an older base", () => {
  const { origin, earlier, base, since } = diverged();
  expect(since(earlier, origin.commit(base, { f: lines({ 5: "mine", 25: "theirs" }) })).files).toEqual([]);
});

it("shows a change of the base that a rebase undid", () => {
  const { origin, base, since } = diverged();
  expect(changedLines(since(origin.commit(base, { f: lines({ 5: "mine" }) })))).toEqual([
    "-theirs",
    "+line 25",
  ]);
});

it("shows how a conflict was resolved", () => {
  const { origin, start, base, since } = diverged();
  const result = since(
    origin.commit(base, { f: lines({ 25: "both" }) }),
    origin.commit(start, { f: lines({ 25: "mine" }) }),
  );
  expect(result.conflicts).toEqual(["f"]);
  expect(changedLines(result)).toEqual(expect.arrayContaining(["-theirs", "-mine", "+both"]));
});

it.each([
  [
    "keeps a file that the base deleted",
    { f: lines({ 5: "mine" }) },
    { f: null },
    { f: lines({ 5: "mine" }) },
    "added",
  ],
  ["gives up a file that the base deleted", { f: lines({ 5: "mine" }) }, { f: null }, {}, "removed"],
  ["gives up deleting a file that the base changed", { f: null }, { f: lines({ 5: "theirs" }) }, {}, "added"],
  [
    "deletes a file that the base changed",
    { f: null },
    { f: lines({ 5: "theirs" }) },
    { f: null },
    "removed",
  ],
  ["takes the base's binary file", { f: "\0mine" }, { f: "\0theirs" }, {}, "modified"],
  ["takes its own binary file", { f: "\0mine" }, { f: "\0theirs" }, { f: "\0mine" }, "modified"],
])("shows a rebase that %s", (_, mine, theirs, chosen, status) => {
  const { origin, start } = diverged();
  const base = origin.commit(start, theirs);
  const result = changesSince(origin.dir, origin.commit(start, mine), origin.commit(base, chosen), [base]);
  expect(result).toMatchObject({ conflicts: ["f"], files: [{ path: "f", status }] });
});

it("tells each kind of change apart, whatever the files are called or hold", () => {
  const { origin, first } = setUp();
  const from = origin.commit(first, { "old name": lines(), gone: "-- a/x\n" });
  const odd = 'é "q"\ndiff --git a b';
  const to = origin.commit(from, {
    "old name": null,
    "new name": lines(),
    gone: null,
    "z.bin": "\0",
    empty: "",
    [odd]: "diff --git a b\n++ b\n",
  });
  const rows = diffCommits(origin.dir, from, to).map((file) => [
    file.path,
    file.status,
    file.additions,
    file.deletions,
    file.no_patch ?? file.previous_path,
  ]);
  expect(rows).toEqual([
    ["empty", "added", 0, 0, "same text"],
    ["gone", "removed", 0, 1, null],
    ["new name", "renamed", 0, 0, "same text"],
    ["z.bin", "added", 0, 0, "binary"],
    [odd, "added", 2, 0, null],
  ]);
});

it("takes only hashes and ref names for commits", () => {
  const { origin, first } = setUp();
  const names = [first.slice(0, 7), "refs/heads/main", ":/Change", "main\nmain", "", "0".repeat(40)];
  expect(findCommits(origin.dir, names)).toEqual([first, first, undefined, undefined, undefined, undefined]);
  expect([readFileAt(origin.dir, first, "a.txt"), readFileAt(origin.dir, first, "none")]).toEqual([
    "one\n",
    undefined,
  ]);
  expect(() => diffCommits(origin.dir, "--output=x", first)).toThrow("whole hash");
});
