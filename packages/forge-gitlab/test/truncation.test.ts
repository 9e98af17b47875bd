import { expect, test } from "vitest";
import { isTruncated } from "../src/model/truncation.js";

const TEXT = "@@ -1 +1 @@\n-a\n+b\n";
const file = (fields) => ({
  old_path: "src/main.c",
  new_path: "src/main.c",
  a_mode: "100644",
  b_mode: "100644",
  new_file: false,
  renamed_file: false,
  deleted_file: false,
  diff: "",
  ...fields,
});
const added = (path) => ({ new_file: true, a_mode: "0", old_path: path, new_path: path });
const removed = (path) => ({ deleted_file: true, b_mode: "0", old_path: path, new_path: path });

test.each([
  ["a changed text", { diff: TEXT }, false],
  ["a binary file", { diff: "Binary files a/logo.png and b/logo.png differ\n" }, false],
  ["a file flagged as too large", { too_large: true, collapsed: false }, true],
  ["a file flagged as collapsed", { too_large: false, collapsed: true }, true],
  [
    "an added file that the flags call whole",
    { ...added("a.txt"), too_large: false, collapsed: false },
    false,
  ],
  ["a changed file emptied without a flag", {}, true],
  ["a changed file emptied with null flags", { too_large: null, collapsed: null }, true],
  ["an added file emptied without a flag", added("package-lock.json"), true],
  ["a removed file emptied without a flag", removed("vendor/all.js"), true],
  ["an added placeholder", added("logs/.gitkeep"), false],
  ["a removed package marker", removed("app/__init__.py"), false],
  ["a new name", { renamed_file: true, new_path: "src/start.c" }, false],
  ["a new mode", { b_mode: "100755" }, false],
])("whether a diff is cut off that has %s", (_, fields, expected) => {
  const changes = [file({ diff: TEXT }), file(fields)];
  expect(isTruncated({ changes_count: "2", overflow: false, changes })).toBe(expected);
});

test.each([
  [{ changes_count: "1", overflow: true }, true],
  [{ changes_count: "1+" }, true],
  [{ changes_count: "2" }, true],
  [{ changes_count: "1" }, false],
  [{ changes_count: null }, false],
  [{ changes_count: "2", changes: [] }, false],
])("whether a diff is cut off that says %j", (fields, expected) => {
  expect(isTruncated({ changes: [file({ diff: TEXT })], ...fields })).toBe(expected);
});
