import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { bareRemote, git, passOffAsPublic, setUp } from "./setup.js";

test("the README's example runs twice", async () => {
  const { dir, sync } = await setUp({ seed: { issues: 1 } });
  const cwd = join(import.meta.dirname, "..");
  const [, code] = /```js\n(.*?)```/s.exec(readFileSync(join(cwd, "README.md"), "utf8"));
  const remote = bareRemote();
  await sync();
  passOffAsPublic(dir);
  const run = () =>
    execFileSync(process.execPath, ["--input-type=module", "-", dir, remote], {
      cwd,
      input: code,
      encoding: "utf8",
    });
  const outputs = [run(), run()];
  const arrived = `The remote has ${git(remote, "rev-parse", "main")}.\n`;
  expect(outputs).toEqual([`1 issue added\n${arrived}`, `Nothing has changed.\n${arrived}`]);
});
