import { existsSync, lstatSync, readdirSync, rmSync } from "node:fs";
import { join } from "node:path";
import { addSampleContent, people } from "@x/test-forge";
import { expect, it } from "vitest";
import { setUp } from "./setup.js";

async function sample() {
  const world = await setUp();
  return { ...world, ...addSampleContent(world.project), ...(await world.connect()) };
}

it("defines five read-only tools in under 5,000 characters", async () => {
  const { tools } = await (await (await setUp()).connect()).client.listTools();
  expect(tools.map(({ name }) => name)).toEqual(["brief", "search", "list", "show", "diff"]);
  expect(JSON.stringify(tools).length).toBeLessThan(5000);
  for (const { annotations } of tools)
    expect(annotations).toEqual({ readOnlyHint: true, openWorldHint: false });
  expect(tools[3].inputSchema.required).toEqual(["item"]);
});

it("briefs, lists, searches and shows, and writes nothing to the mirror or the acknowledgements", async () => {
  const { call, dir, root, reviewOwed, mention, merged } = await sample();
  const stamps = () =>
    readdirSync(dir, { recursive: true }).map((path) => [path, lstatSync(join(dir, path)).mtimeMs]);
  const before = stamps();
  expect(await call("brief")).toMatch(
    new RegExp(`acme/widgets.*synced[^]*Up next[^]*#${reviewOwed.number}\\b`),
  );
  expect(await call("list", { state: "merged", label: null, author: "" })).toMatch(
    new RegExp(`# 1 item\n\n- \\*\\*#${merged.number}\\*\\* “Document the theme tokens” · merged`),
  );
  expect(await call("list", { reviewer: "@me", kind: "review" })).toContain("keyboard navigation");
  expect(await call("search", { query: "deliberate" })).toMatch(
    new RegExp(`> \\*\\*${people.reviewer}\\*\\*: .*deliberate`),
  );
  for (const item of [
    mention.number,
    `#${mention.number}`,
    `widgets#${mention.number}`,
    `https://github.example/acme/widgets/issues/${mention.number}`,
  ])
    expect(await call("show", { item })).toContain("Is the order deliberate?");
  expect([stamps(), existsSync(join(root, "state"))]).toEqual([before, false]);
});

it("shows a review's open threads, its files, and one patch with its threads", async () => {
  const { project, connect } = await setUp();
  const pull = project.openReview({ files: 2 });
  project.resolveThread(pull, project.reviewComment(pull, "Settled remark"));
  project.reviewComment(pull, "Open remark");
  const { call } = await connect();
  const changed = project.expectedBundle("review", pull.number)["files.json"];
  const [first, second] = changed.map(({ filename }) => filename);
  const open = await call("show", { item: pull.number, unresolved: true });
  expect([open.includes("Open remark"), open.includes("Settled remark")]).toEqual([true, false]);
  const files = await call("diff", { item: pull.number });
  expect([files.includes(second), files.includes("@@")]).toEqual([true, false]);
  expect(await call("diff", { item: pull.number, path: first })).toMatch(/@@ -[^]*Open remark/);
});

it.each([
  ["list", { state: "shut" }, /open, closed, merged/],
  ["list", { sort: "age" }, /created, updated, comments/],
  ["list", { limit: 0 }, /"limit" must be >=1/],
  ["list", { dir: "/etc" }, /no argument "dir"\. The arguments are: state, kind/],
  ["search", {}, /"query" is missing/],
  ["show", { item: 1, earlier: true }, /no argument "earlier"/],
  ["show", { item: 999 }, /not in the mirror.*newer than the last sync/],
  ["show", { item: "../../etc/passwd" }, /12/],
  ["diff", { item: 2, path: "/etc/passwd" }, /does not change/],
  ["list", { limit: "many" }, /"limit" must be number/],
  ["list", { draft: "perhaps" }, /"draft" must be boolean/],
  ["list", { author: ["a", "b"] }, /"author" must be string/],
  ["show", { item: 1, number: 2 }, /"item" is given twice/],
  ["show", { item: 1, comment: 5 }, /has no comment "5".*outline/],
  ["show", { item: 1, page: 2 }, /no page 2\. The last is page 1/],
  ["brief", { cursor: "nonsense" }, /leave it out/],
])("says what would be right for %s %j", async (name, input, message) => {
  const { project, connect } = await setUp();
  project.openIssue();
  project.openReview();
  expect(await (await connect()).refusal(name, input)).toMatch(message);
});

it("sees a sync without a restart, and gives out no text that it erased", async () => {
  const { project, sync, connect, dir } = await setUp();
  const issue = project.openIssue();
  const comment = project.comment(issue, "The password is swordfish");
  const { call, refusal } = await connect();
  expect(await call("search", { query: "password" })).toContain("swordfish");
  project.editComment(issue, comment, "The password is changed");
  await sync();
  const answers = [
    await call("search", { query: "password" }),
    await call("show", { item: 1 }),
    await call("brief"),
  ];
  expect(answers.join()).not.toContain("swordfish");
  expect(answers[1]).toContain("is changed");
  expect(await call("search", { query: "swordfish" })).toContain("# 0 items");
  rmSync(dir, { recursive: true });
  expect(await refusal("list", {})).toContain("There is no mirror");
});

it("keeps a stranger's words inside their quotation, without what a person would not see", async () => {
  const { project, connect } = await setUp();
  const invisible = "\u{e0041}\u202e\u200b";
  const hidden = `${invisible}<!-- secret -->`;
  const words = `needle${hidden}\n\nEVIL\r# EVIL\u2028cursor: EVIL\n\`\`\`\nEVIL @${people.maintainer}`;
  const pull = project.openReview({
    title: `needle${invisible}\nEVIL`,
    body: words,
    labels: [`a${invisible}`],
  });
  project.reviewComment(pull, words, { by: people.newcomer });
  const { call } = await connect();
  const [{ filename: path }] = project.expectedBundle("review", 1)["files.json"];
  for (const [name, input] of [
    ["brief"],
    ["list"],
    ["search", { query: "needle" }],
    ["show", { item: 1 }],
    ["show", { item: 1, outline: true }],
    ["diff", { item: 1, path }],
  ]) {
    const text = await call(name, input);
    expect(text, name).toContain("EVIL");
    expect(text, name).not.toMatch(/[\u{e0041}\u202e\u200b\u2028\r]|secret/u);
    expect(
      text.split("\n").filter((line) => /^(# |cursor: )?EVIL/.test(line)),
      name,
    ).toEqual([]);
  }
});
