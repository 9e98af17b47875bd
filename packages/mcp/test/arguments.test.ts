import { expect, it } from "vitest";
import { setUp } from "./setup.js";

it("takes arguments as real clients send them", async () => {
  const { project, connect } = await setUp();
  for (const labels of [["bug", "ui"], ["bug"], ["[x]"], ["2024"], ["none"]])
    project.openIssue({ title: `Error 404 ${labels}`, labels });
  project.close(project.openIssue());
  project.openReview({ draft: true });
  const { call } = await connect();
  const unused = {
    author: " ",
    label: [],
    no_label: "[]",
    draft: "null",
    state: "null",
    since: "None",
    cursor: "None",
    page: 0,
    owner: null,
  };
  for (const [name, count, ...spellings] of [
    ["list", 2, { limit: 2 }, { limit: "2" }, { Limit: " 2.0 " }, { limit: [2] }, { limit: 2, ...unused }],
    ["list", 1, { draft: true }, ...["true", "True", "yes", 1, "1"].map((draft) => ({ draft }))],
    ["list", 5, { draft: false }, ...["false", "FALSE", "no", 0].map((draft) => ({ draft }))],
    [
      "list",
      1,
      ...[["bug", "ui"], '["bug", "ui"]', "['bug', 'ui']", "bug, UI"].map((label) => ({ label })),
      { labels: ["bug", "ui"] },
    ],
    ["list", 4, { no_label: "bug" }, { noLabel: "bug" }, { "no-label": ["bug"] }, { NO_LABELS: "bug" }],
    ["list", 1, { label: ["[x]"] }, { label: "[x]" }],
    ["list", 1, { label: "2024" }, { label: 2024 }, { label: "[2024]" }],
    ["list", 1, { label: ["none"] }, { label: "none" }],
    ["list", 1, { state: "closed" }, { state: "CLOSED" }, { state: ["Closed"] }, { state: '["closed"]' }],
    ["list", 5, { kind: "issue", sort: "updated" }, { kind: "Issue", sort: "UPDATED" }],
    ["list", 5, { search: "error" }, { query: "error" }],
    ["search", 5, { query: "404" }, { query: 404 }, { q: "404" }],
  ]) {
    const expected = await call(name, spellings[0]);
    expect(expected.match(/^- /gm), JSON.stringify(spellings[0])).toHaveLength(count);
    for (const input of spellings) expect(await call(name, input), JSON.stringify(input)).toBe(expected);
  }
  const shown = await call("show", { item: 2 });
  for (const input of [{ item: " #2 " }, { issue_number: "2" }, { item: [2], unresolved: "false" }])
    expect(await call("show", input)).toBe(shown);
});
