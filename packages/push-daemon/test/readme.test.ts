import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { fileURLToPath } from "node:url";
import { build } from "esbuild";
import { expect, it } from "vitest";
import { at, git, isolate, put } from "./support/git.js";

isolate();
const entry = fileURLToPath(new URL("../dist/index.js", import.meta.url));
const readme = readFileSync(new URL("../README.md", import.meta.url), "utf8");
const examples = Array.from(readme.matchAll(/^```js\n(.*?)^```/gms), ([, code]) =>
  code.replace('"@x/push-daemon"', JSON.stringify(entry)),
);
const run = (file) => execFileSync(process.execPath, [file], { cwd: at(), encoding: "utf8" });

it.each(examples.map((code, index) => [index + 1, code]))("example %i runs twice", (_number, code) => {
  const file = put(at("example.mjs"), code);
  run(file);
  run(file);
  expect(git(at("data.git"), "rev-list", "--count", "main")).toBe("2");
});

it.each([
  ["app.mjs", { format: "esm" }],
  ["small.mjs", { format: "esm", minify: true }],
])("the first example works as %s, bundled by esbuild", async (name, options) => {
  const source = `${examples[0]}\nconsole.log("require" in globalThis);`;
  await build({
    entryPoints: [put(at("example.mjs"), source)],
    bundle: true,
    platform: "node",
    outfile: at(name),
    ...options,
  });
  expect(run(at(name))).toMatch(/^pushed [\da-f]{40}\nfalse\n$/);
  expect(git(at("backup.git"), "show", "main:visits.txt")).toBe("1");
});
