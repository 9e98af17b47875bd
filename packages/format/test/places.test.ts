import { expect, it } from "vitest";
import { withKeptNames } from "../src/index.js";

it("keeps a deleted account's name on an event whose words have changed since", () => {
  const at = "2026-03-02T09:00:00.000Z";
  const entries = [{ type: "event", author: null, at, body: "mentioned it in #2" }];
  const kept = { type: "name", id: `author/${at}/cross-referenced/0`, text: "leaver" };
  const named = withKeptNames({ author: null, assignees: [], proposal: null, entries }, [kept]);
  expect(named.entries[0].author).toMatchObject({ login: "leaver", deleted: true });
});
