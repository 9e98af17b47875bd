import { mkdirSync, readFileSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { expect, it } from "vitest";
import { ROOT, run, scratch } from "./workspace.js";

it.each([
  ["backoff", [[/again in 20 ms\n42\n$/, /again in 20 ms\n42\n$/]]],
  [
    "dirlock",
    [
      [/ERR_LOCK_HELD\nundefined\n$/, /ERR_LOCK_HELD\nundefined\n$/],
      [/^backing up\n$/, /^backing up\n$/],
    ],
  ],
  [
    "ledger",
    [
      [/^charging 1999\n(.*r-1.*\n){2}$/, /^(.*r-1.*\n){2}$/],
      [/^(ran again\n){2}$/, /^(ran again\n){2}$/],
    ],
  ],
])("every example in the README of @x/%s runs twice in one directory", async (name, outputs) => {
  const [cwd, source] = [scratch(), join(ROOT, "packages", name)];
  mkdirSync(join(cwd, "node_modules/@x"), { recursive: true });
  symlinkSync(source, join(cwd, "node_modules/@x", name));
  const examples = [...readFileSync(join(source, "README.md"), "utf8").matchAll(/^```js\n(.*?)^```/gms)]
    .map(([, code]) => code)
    // A server does not end by itself. The ledger's own tests start these.
    .filter((code) => !code.includes("const server"));
  expect(examples).toHaveLength(outputs.length);
  for (const [index, code] of examples.entries()) {
    for (const expected of outputs[index]) {
      expect(
        await run([process.execPath, "--input-type=module", "-e", code], {
          cwd,
          env: { PATH: process.env.PATH },
        }),
      ).toMatch(expected);
    }
  }
});
