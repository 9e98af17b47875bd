import { expect, it } from "vitest";
import { setUp } from "./setup.js";

it("gives an assistant no name of a deleted account", async () => {
  const { project, sync, connect } = await setUp();
  const issue = project.openIssue({ by: "sample-leaver", body: "An okapi." });
  const { call } = await connect();
  expect(await call("show", { item: 1 })).toContain("sample-leaver");
  project.forge.deleteAccount("sample-leaver");
  project.comment(issue, "Later");
  await sync();
  const shown = await call("show", { item: 1 });
  expect(shown).toContain("Deleted accounts: 1 name kept");
  const answers = [shown, await call("search", { query: "okapi" }), await call("list"), await call("brief")];
  expect(answers.join()).not.toContain("sample-leaver");
});
