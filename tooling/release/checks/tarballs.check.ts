import { readdirSync, readFileSync } from "node:fs";
import { join, relative } from "node:path";
import { publint } from "publint";
import { formatMessage } from "publint/utils";
import { describe, expect, inject, it } from "vitest";
import { libraries, published, readJson, ROOT, run, scratch } from "../test/workspace.js";

const ATTW = join(import.meta.dirname, "../node_modules/.bin/attw");
const ESSENTIALS = ["LICENSE", "README.md", "package.json"];
const tarballs = inject("tarballs");

function filesIn(dir) {
  return readdirSync(dir, { recursive: true, withFileTypes: true })
    .filter((entry) => !entry.isDirectory())
    .map((entry) => relative(dir, join(entry.parentPath, entry.name)))
    .sort();
}

async function unpack(name) {
  const dir = scratch();
  await run(["tar", "-xzf", tarballs[name], "--strip-components=1"], { cwd: dir });
  return dir;
}

describe.each(published.map(({ name }) => name))("%s", (name) => {
  it("passes publint", async () => {
    const { messages, pkg } = await publint({ pkgDir: await unpack(name), pack: false, strict: true });
    expect(messages.map((message) => formatMessage(message, pkg))).toEqual([]);
  });

  it("passes are-the-types-wrong", async () => {
    const report = await run([ATTW, tarballs[name], "--profile=esm-only", "--no-definitely-typed"]);
    // It also passes a package that has no types at all, which is right only for the CLI.
    expect(report.includes("does not contain types")).toBe(name === "@x/cli");
  });
});

it.each(libraries)(
  "$name holds the build of each source file, and nothing stray",
  async ({ name, path, exports, files }) => {
    const dir = await unpack(name);
    // The types that we declare for a library without any are not compiled to a file.
    const sources = filesIn(join(ROOT, path, "src")).filter((file) => !file.endsWith(".d.ts"));
    const built = sources.flatMap((file) =>
      [".js", ".d.ts"].map((extension) => join("dist", file.replace(/\.ts$/, extension))),
    );
    if (name === "@x/reader") built.push("dist/search.js");
    const assets = files.includes("assets") ? filesIn(join(ROOT, path, "assets")) : [];
    expect(filesIn(dir)).toEqual([...ESSENTIALS, ...built, ...assets.map((file) => `assets/${file}`)].sort());
    const entries = Object.entries(exports).map(([entry, targets]) => [entry, targets.default]);
    expect(readJson(dir, "package.json").exports).toEqual(Object.fromEntries(entries));
  },
);

it("@x/cli holds its bundle and the licences of what is in it, and depends on nothing", async () => {
  const dir = await unpack("@x/cli");
  const assets = [
    "bin/forge-sync.js",
    "bin/package.json",
    "dist/THIRD-PARTY-NOTICES.txt",
    "dist/assets/search.js",
    ...filesIn(join(ROOT, "packages/reader/assets")).map((file) => `dist/assets/${file}`),
  ];
  const besideChunks = filesIn(dir).filter((file) => !/^dist\/[^/]+\.cjs$/.test(file));
  expect(besideChunks).toEqual([...ESSENTIALS, ...assets].sort());
  expect(Object.keys(readJson(dir, "package.json")).filter((key) => /dependencies/i.test(key))).toEqual([]);

  const notices = readFileSync(join(dir, "dist/THIRD-PARTY-NOTICES.txt"), "utf8");
  const bundled = published
    .flatMap(({ dependencies = {} }) => Object.keys(dependencies))
    .filter((name) => !/^(@x\/|@types\/|rolldown$)/.test(name));
  for (const name of bundled) expect(notices).toContain(`===== ${name} `);
  expect(notices).toContain(
    readFileSync(join(ROOT, "apps/cli/node_modules/commander/LICENSE"), "utf8").trim(),
  );
});
