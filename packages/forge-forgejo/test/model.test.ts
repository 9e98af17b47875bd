import { setUp } from "@x/forge-suite";
import { people } from "@x/test-forge";
import { expect, it } from "vitest";
import { forgejoNormaliser, forgejoProvider } from "../src/index.js";
import { adapter } from "./adapter.js";

const [ISSUE, PULL] = forgejoNormaliser.layout.kinds;
const { maintainer, reviewer, newcomer } = people;

function itemOf(project, { kind, number }) {
  const files = project.expectedBundle(kind, number);
  const own = kind === "issue" ? ISSUE : PULL;
  return forgejoNormaliser.item(own, files[own.files[0]], (file) => files[file]);
}

it("awaits only those whose latest word is no verdict, though the request stays listed", async () => {
  const { project } = await setUp(adapter, {});
  const pull = project.openReview();
  for (const login of [maintainer, reviewer, newcomer]) project.requestReview(pull, login);
  project.submitReview(pull, "approved", { by: reviewer });
  project.submitReview(pull, "commented", { by: newcomer });
  expect(itemOf(project, pull).proposal.awaited).toEqual([maintainer, newcomer]);
});

it("groups code comments into threads, and knows which are resolved", async () => {
  const { project } = await setUp(adapter, {});
  const pull = project.openReview();
  const first = project.reviewComment(pull, "Why?", { line: 5 });
  project.reviewComment(pull, "Because.", { replyTo: first, by: people.contributor });
  project.reviewComment(pull, "Another", { line: 5 });
  project.resolveThread(pull, first);
  const threads = itemOf(project, pull).entries.flatMap(({ thread }) => thread ?? []);
  expect(threads.map(({ id, line, resolved }) => [id === String(first), line, resolved])).toEqual([
    [true, 5, true],
    [true, 5, true],
    [false, 5, false],
  ]);
});

it("reads events, verdicts and checks, with times in UTC", async () => {
  const { project } = await setUp(adapter, {});
  const pull = project.openReview({ labels: ["bug"], assignees: [reviewer], commits: 0 });
  project.review(pull, "changes_requested");
  project.push(pull, { force: true });
  project.approve(pull);
  project.startChecks(pull, ["build", "test", "lint"]);
  project.finishChecks(pull, { build: "success", test: "cancelled" });
  project.merge(pull);
  const { state, created_at, entries, proposal } = itemOf(project, pull);
  expect([state, created_at]).toEqual(["merged", "2026-03-02T09:00:00.000Z"]);
  expect(entries.flatMap(({ verdict }) => verdict ?? [])).toEqual(["changes_requested", "approved"]);
  expect(
    entries.flatMap(({ action, targets = [] }) => (action ? [action, ...targets].join(" ") : [])),
  ).toEqual(["labelled bug", `assigned ${reviewer}`, "force_pushed", "merged"]);
  expect(proposal.checks.map(({ state: each }) => each)).toEqual(["passed", "failed", "pending"]);
  expect(proposal.checks[0].url).toMatch(/^https:\/\/forgejo\.example\/acme\/widgets\/actions/);
});

it("does not call a draft conflicted", async () => {
  const { project } = await setUp(adapter, {});
  const [draft, conflicted] = [project.openReview({ draft: true }), project.openReview()];
  project.setMergeable(conflicted, false);
  expect([draft, conflicted].map((pull) => itemOf(project, pull).proposal.merge)).toEqual([
    "unknown",
    "conflicts",
  ]);
});

it.each([
  [{ user: { id: -1, login: "Ghost" } }, null],
  [{ user: { id: -2, login: "forgejo-actions" } }, { login: "forgejo-actions", role: "bot" }],
  [
    { user: { id: -1, login: "Ghost" }, original_author: newcomer },
    { login: newcomer, role: "other" },
  ],
])("reads the author of %j", (raw, author) => {
  expect(forgejoNormaliser.item(ISSUE, raw, () => undefined).author).toEqual(author);
});

it("accepts any JSON", () => {
  for (const value of [null, 7, "text", [null, [], { id: {} }], { diff: 1 }]) {
    expect(forgejoNormaliser.item(PULL, { head: value, user: value }, () => value).title).toBe("");
    expect(() => forgejoNormaliser.diff(() => value)).not.toThrow();
  }
});

it("gives each file its patch, whatever its name, and keeps the diff of a pull request that closes", async () => {
  const names = ["with space.md", "größe.txt", "gone.txt", "logo.png"];
  const diff = [
    "diff --git a/with space.md b/with space.md\n--- a/with space.md\t\n+++ b/with space.md\t\n@@ -1 +1 @@\n--- a/x\n+diff --git a/x b/x",
    'diff --git "a/gr\\303\\266\\303\\237e.txt" "b/gr\\303\\266\\303\\237e.txt"\n--- /dev/null\n+++ "b/gr\\303\\266\\303\\237e.txt"\n@@ -0,0 +1 @@\n+new',
    "diff --git a/gone.txt b/gone.txt\n--- a/gone.txt\n+++ /dev/null\n@@ -1 +0,0 @@\n-old",
    "diff --git a/logo.png b/logo.png\nBinary files a/logo.png and b/logo.png differ\n",
  ].join("\n");
  const files = { "files.json": names.map((filename) => ({ filename })), "diff.json": { diff } };
  expect(forgejoNormaliser.diff((file) => files[file]).map(({ patch }) => patch)).toEqual([
    "@@ -1 +1 @@\n--- a/x\n+diff --git a/x b/x",
    "@@ -0,0 +1 @@\n+new",
    "@@ -1 +0,0 @@\n-old",
    null,
  ]);

  const { sync, project, read } = await setUp(adapter, {});
  const pull = project.openReview({ files: 1 });
  await sync();
  project.push(pull, { files: 3 });
  project.merge(pull);
  await sync();
  const patches = forgejoNormaliser.diff((file) => read(`${pull.dir}/${file}`)).map(({ patch }) => patch);
  expect(patches).toEqual(Array(3).fill(expect.stringMatching(/^@@ /)));
});

it.each([
  [{ api_url: "https://codeberg.org/api/v1" }, true],
  [{ api_url: "https://gitea.com/api/v1" }, true],
  [{ api_url: "https://git.example/api/v1" }, false],
  [{ api_url: "https://codeberg.org/api/v1", authenticated: true }, false],
  [{ api_url: "https://codeberg.org/api/v1", former_api_url: "https://git.example/api/v1" }, false],
])("knows whether a mirror with %j is public", (manifest, isPublic) => {
  expect(forgejoProvider.isPublic(manifest)).toBe(isPublic);
});

it.each([
  "https://codeberg.org/acme/widgets/pulls/3",
  "codeberg.org/acme/widgets",
  "git@codeberg.org:acme/widgets.git",
  "acme/widgets/",
])("says what to type in place of %s", (text) => {
  expect(() => forgejoProvider.check.project(text)).toThrow(
    expect.objectContaining({ corrected: ["acme/widgets"] }),
  );
});
