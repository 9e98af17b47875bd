// GitLab shows a system note only to those who may read all that it names, but the note itself bears no mark.
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { git, historyOf } from "@x/test-kit";
import { expect, test } from "vitest";
import { editJson, publishMirror, setUp } from "./setup.js";

const LEFT_OUT = "an item that is left out";

/** Issue 1 is public, and issue 2 mentions it. */
async function setUpMention() {
  const world = await setUp({ provider: "gitlab", seed: { issues: 0, reviews: 0 } });
  const { project, dir } = world;
  const [issue, other] = [project.openIssue(), project.openIssue()];
  project.crossReference(issue, other);
  const committed = (file) => JSON.parse(git(historyOf(dir), "show", `HEAD:${issue.dir}/${file}`));
  const notes = () => committed("discussions.json").flatMap(({ notes }) => notes.map(({ body }) => body));
  function writeNotes(bodies) {
    const rows = bodies.map((body, id) => ({ id: `d${id}`, notes: [{ id, system: true, body }] }));
    writeFileSync(join(dir, issue.dir, "discussions.json"), JSON.stringify(rows));
  }
  /** Syncs until the cursor has passed every change, so that the next sync writes only what changes next. */
  async function settle() {
    for (let run = 0; run < 3; run++) await world.sync();
  }
  return { ...world, issue, other, committed, notes, writeNotes, settle };
}

test("no system note names an item that a visitor could not see", async () => {
  const { project, dir, sync, other, notes, writeNotes } = await setUpMention();
  project.makeConfidential(other);
  project.openIssue();
  project.openReview();
  await sync();
  const masked = [
    ["mentioned in issue %", "#2"],
    ["mentioned in issue %", "acme/widgets#2"],
    ["mentioned in issue %", "#99"],
    ["mentioned in merge request %", "!99"],
    ["mentioned in design %", "#2[the exploit.png]"],
    ["mentioned in snippet %", "$1"],
    ["mentioned in wiki page %", "[wiki_page:acme/secret:Plans]"],
    ["marked this issue as related to #3, %, and #1", "#2"],
    ["marked this issue as a duplicate of %", "#2"],
    ["marked % as a duplicate of this issue", "#2"],
    ["removed the relation with %", "#2"],
    ["added % as child task", "#2"],
    ["added to epic %", "&1"],
    ["cloned to %", "#2"],
  ];
  const kept = [
    "mentioned in issue #3",
    "mentioned in merge request !1",
    "mentioned in commit 0123abcd",
    "changed title from **#2** to **See #2**",
    "created branch [`1-fix`](/acme/widgets/-/compare/main...1-fix) to address this issue",
  ];
  const dropped = [
    "created branch [`1-fix`](/acme/secret-fork/-/compare/main...1-fix) to address this issue",
    "added 2 contacts",
  ];
  const stored = [...masked.map(([text, name]) => text.replace("%", () => name)), ...kept, ...dropped];
  writeNotes(stored);
  await publishMirror(dir);
  expect(notes()).toEqual([...masked.map(([text]) => text.replace("%", LEFT_OUT)), ...kept]);
  await publishMirror(dir, { everything: true });
  expect(notes()).toEqual(stored);
});

test("no system note tells of code that is for members only", async () => {
  const { project, dir, sync, notes, writeNotes } = await setUpMention();
  project.openReview();
  await sync();
  editJson(join(dir, "project.json"), { repository_access_level: "private" });
  writeNotes([
    "mentioned in issue #2",
    "mentioned in merge request !1",
    "mentioned in commit 0123abcd",
    "created branch [`1-fix`](/acme/widgets/-/compare/main...1-fix) to address this issue",
  ]);
  await publishMirror(dir);
  expect(notes()).toEqual(["mentioned in issue #2", `mentioned in merge request ${LEFT_OUT}`]);
});

test.each([
  ["7/issues/2", false],
  ["8/issues/3", false],
  ["7/issues/3", true],
])("a duplicate's link to projects/%s is kept: %s", async (path, isKept) => {
  const { project, dir, sync, issue, other, committed } = await setUpMention();
  project.makeConfidential(other);
  project.openIssue();
  await sync();
  const api = "https://gitlab.example/api/v4/projects";
  const _links = { project: `${api}/7`, closed_as_duplicate_of: `${api}/${path}` };
  editJson(join(dir, issue.dir, "issue.json"), { _links });
  await publishMirror(dir);
  expect(committed("issue.json")._links.closed_as_duplicate_of).toBe(isKept ? `${api}/${path}` : null);
});

test("a note follows the issue that it names, though its own item has not changed", async () => {
  const { project, dir, sync, settle, issue, other, notes } = await setUpMention();
  project.close(issue);
  await settle();
  await publishMirror(dir);
  expect(notes()).toEqual(["mentioned in issue #2"]);

  project.makeConfidential(other);
  await sync();
  const warnings = [];
  const { leftOut } = await publishMirror(dir, { onWarning: ({ message }) => warnings.push(message) });
  expect(notes()).toEqual([`mentioned in issue ${LEFT_OUT}`]);
  expect(warnings.at(-1)).toContain("The history still has what is now left out of issues/2, issues/1.");
  expect(leftOut).toEqual({ "confidential issue": 1, "private reference": 1 });

  project.makeConfidential(other, false);
  await sync();
  expect((await publishMirror(dir)).leftOut).toEqual({});
  expect(notes()).toEqual(["mentioned in issue #2"]);
});

test("an issue counts as confidential once its row says so, before its own file does", async () => {
  const { dir, sync, notes } = await setUpMention();
  await sync();
  const path = join(dir, "open-issues.json");
  const rows = JSON.parse(readFileSync(path, "utf8"));
  writeFileSync(path, JSON.stringify(rows.map((row) => ({ ...row, confidential: row.iid === 2 }))));
  await publishMirror(dir);
  expect(notes()).toEqual([`mentioned in issue ${LEFT_OUT}`]);
});
