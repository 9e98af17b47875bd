import { expect, test } from "vitest";
import { fields, filterFrom, FLAGS } from "../src/index.js";
import { asker } from "./items.js";

const day = (date) => `${date}T12:00:00.000Z`;

/** For each field: a value, an item that has it, and one that has not. */
const EXAMPLES = {
  state: ["unmerged", { state: "closed", review: {} }, { state: "merged", review: {} }],
  kind: ["PR", { review: {} }, {}],
  label: ["Good First", { labels: ["good first"] }, { labels: ["good"] }],
  author: ["app/renovate", { author: "renovate[bot]" }, { author: "renovate" }],
  assignee: ["@Helper", { assignees: ["helper"] }, { author: "helper" }],
  reviewer: ["helper", { review: { awaited: ["helper"] } }, { commenters: ["helper"] }],
  involves: ["helper", { mentioned: ["helper"] }, {}],
  commenter: ["helper", { commenters: ["helper"] }, { mentioned: ["helper"] }],
  mentions: ["helper", { mentioned: ["helper"] }, { commenters: ["helper"] }],
  "reviewed-by": ["helper", { review: { reviewers: ["helper"] } }, { review: { awaited: ["helper"] } }],
  "review-requested": ["helper", { review: { awaited: ["helper"] } }, { review: { reviewers: ["helper"] } }],
  review: ["changes_requested", { review: { verdict: "changes_requested" } }, { review: {} }],
  status: ["failure", { review: { checks: "failed" } }, { review: { checks: "pending" } }],
  draft: ["No", {}, { draft: true }],
  conflicting: ["true", { review: { conflicts: true } }, {}],
  locked: ["yes", { locked: true }, {}],
  path: ["src/net", { review: { paths: ["src/net/a.c"] } }, { review: { paths: ["src/network.c"] } }],
  base: ["stable", { review: { base_branch: "stable" } }, { review: { head_branch: "stable" } }],
  head: ["fix", { review: { head_branch: "fix" } }, { review: { base_branch: "fix" } }],
  milestone: ["v2", { milestone: "V2" }, { milestone: "v20" }],
  created: ["<@today-1w", { created_at: day("2026-02-22") }, { created_at: day("2026-02-23") }],
  updated: ["2025-01..2025-02", { updated_at: day("2025-02-28") }, { updated_at: day("2025-03-01") }],
  closed: [
    ">2026-01-01T12:30+01:00",
    { state: "closed", closed_at: day("2026-01-01") },
    { closed_at: day("2026-01-01") },
  ],
  merged: [
    "2026",
    { state: "merged", closed_at: day("2026-01-01") },
    { state: "closed", closed_at: day("2026-01-01") },
  ],
  comments: [">9", { comments: 10 }, { comments: 9 }],
  repo: ["gadgets", { source: "acme/gadgets" }, { source: "acme/old-gadgets" }],
  org: ["other", { source: "other/widgets" }, { source: "acme/other" }],
};

test.each([...fields.keys()])("%s means the same as a qualifier and as a filter", (name) => {
  const [value, ...items] = EXAMPLES[name];
  const ask = asker(items);
  expect([`${name}:"${value}"`, `-${name}:"${value}"`].map((text) => ask(text).found)).toEqual(["0", "1"]);
  const hasFlag = FLAGS.some((flag) => flag.name === name);
  const filter = hasFlag ? filterFrom((flag) => (flag.name === name ? value : undefined)) : { [name]: value };
  expect(ask("", filter).found).toBe("0");
});

test.each([
  ["README.md", "01"],
  ["/README.md", "0"],
  ["./docs/", "1"],
  ["*.md", "01"],
  ["src/*.c", "2"],
  ["src/**/*.c", "23"],
  ["net", "3"],
  ["?.C", "23"],
  [`${"*a".repeat(100)}b`, ""],
])("path:%s", (pattern, wanted) => {
  const paths = ["README.md", "docs/README.md", "src/a.c", "src/net/b.c", "a".repeat(255)];
  expect(asker(paths.map((path) => ({ review: { paths: [path] } })))(`path:${pattern}`).found).toBe(wanted);
});

test("a comma parts labels, unless a label has that very name", () => {
  const ask = asker([["a"], ["a", "b"], ["c, d"], []].map((labels) => ({ labels })));
  expect(["label:a,b", 'label:"c, d"', "no:label", "has:label"].map((text) => ask(text).found)).toEqual([
    "01",
    "2",
    "3",
    "012",
  ]);
  const filters = [{ labels: ["a, b"] }, { labels: ["c, d"] }, { withoutLabels: ["b,a"] }];
  expect(filters.map((filter) => ask("", filter).found)).toEqual(["1", "2", "23"]);
});

test("a time counts from the closing wherever only closed items are asked for", () => {
  const merged = (date) => ({ state: "merged", review: {}, closed_at: day(date) });
  const ask = asker([merged("2026-03-01"), merged("2026-01-01")], { sinceMs: Date.parse("2026-02-01") });
  expect(ask("", { state: "merged" }).found).toBe("0");
  for (const text of ["is:merged", "state:closed", "-is:open", "is:merged OR (is:closed is:unmerged)"])
    expect(ask(text).found, text).toBe("0");
  expect(ask("is:pr").found).toBe("01");
});

test("an item that a filter cannot judge is counted, whether or not the filter is negated", () => {
  const ask = asker([
    { review: { checks: null }, labels: ["bug"] },
    { review: { checks: "failed" } },
    { commenters: ["helper", null] },
  ]);
  const note = [expect.stringMatching(/1 item is left out.*status:/)];
  expect(ask("status:failure")).toMatchObject({ found: "1", notes: note });
  expect(ask("-status:failure")).toMatchObject({ found: "2", notes: note });
  expect(ask("status:failure OR label:bug")).toMatchObject({ found: "01", notes: [] });
  expect(ask("status:failure no:label")).toMatchObject({ found: "1", notes: [] });
  expect(ask("commenter:helper")).toMatchObject({ found: "2", notes: [] });
});

test.each([
  ["auther:helper", /"auther:" is not a qualifier.*"author:"/],
  ["cache or crash", /write OR in capitals/],
  ["cache OR", /OR has nothing to apply to/],
  ["archived:false", /"archived:" is not supported.*ignored/],
  ["author: helper", /"author:" has no value/],
  ["gcc -O2", /O2 are left out.*"-O2"/],
  ["label:bgu", /label "bgu".*"bug"/],
  ["label:wallet", /"area: wallet"/],
  ["assignee:reportre", /login "reportre".*"reporter"/],
  ["base:mian", /"main"/],
  ["path:scr/net", /"src\/net"/],
])("%s is named in a note", (text, note) => {
  const ask = asker([{ labels: ["bug", "area: wallet"], review: { paths: ["src/net/a.c"] } }]);
  expect(ask(text).notes).toEqual([expect.stringMatching(note)]);
  expect(ask("assignee:reporter std::vector https://forge.example/a").notes).toEqual([]);
});

test.each([
  ["is:mreged", /"merged"\?/],
  ["status:faild", /"status:" called "faild"/],
  ["no:lable", /"label"\?/],
  ["sort:udpated", /"updated"\?/],
  ["in:titel x", /"title"\?/],
  ["draft:maybe", /"maybe"/],
  ["created:2026-02-30", /not a day/],
  ["comments:many", /not a number/],
  ["author:@me", /who "@me" is/],
  [`${"(".repeat(40)}a`, /nested too deeply/],
  ["a ".repeat(257), /257 words/],
  ["a".repeat(10_001), /10001 characters/],
])("a bad query is refused by name (%#)", (text, message) => {
  expect(() => asker([{}])(text)).toThrow(
    expect.objectContaining({ code: "ERR_BAD_ARGUMENT", message: expect.stringMatching(message) }),
  );
});

test("sorts either way, with what is unknown last", () => {
  const ask = asker([9, null, 10].map((comments) => ({ comments })));
  const orders = ["sort:comments", "sort:comments-asc", "sort:created-asc", "sort:created-desc"];
  expect(orders.map((text) => ask(text).found)).toEqual(["201", "021", "210", "012"]);
});
