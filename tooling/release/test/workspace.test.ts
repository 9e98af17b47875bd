import { existsSync, readdirSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { expect, it } from "vitest";
import { libraries, published, ROOT } from "./workspace.js";

it.each(published)("$name can be tested, linted and type-checked on its own", ({ scripts }) => {
  expect(Object.keys(scripts)).toEqual(expect.arrayContaining(["build", "test", "lint", "typecheck"]));
});

it("only the list of forges imports a forge or holds its name", () => {
  const forges = libraries.filter(
    ({ path }) => existsSync(join(ROOT, path, "src/provider.ts")) && /forge-/.test(path),
  );
  const names = forges.map(({ name }) => name.replace("@x/forge-", "")).join("|");
  const naming = new RegExp(`@x/forge-(${names})|["'\`](${names})["'\`]`, "i");
  const found = published
    .filter((each) => !forges.includes(each))
    .flatMap(({ path }) =>
      readdirSync(join(ROOT, path, "src"), { recursive: true }).map((file) => join(path, "src", file)),
    )
    .filter((file) => file.endsWith(".ts") && naming.test(readFileSync(join(ROOT, file), "utf8")));
  expect(found).toEqual(["apps/cli/src/forges.ts"]);
});

/** For each file of a package's source, or for each of its folders, the others that it imports. */
function importsIn(path, byFolder) {
  const src = join(ROOT, path, "src");
  const nameOf = (file) => file.replace(/\.[jt]s$/, "").replace(byFolder ? /\/.*/ : /^$/, "");
  const imports = new Map();
  for (const file of readdirSync(src, { recursive: true }).filter((each) => each.endsWith(".ts"))) {
    // A file may name the types of one that uses it.
    const pattern = byFolder ? /from "(\.[^"]+)"/g : /^(?:import|export) (?!type )[^;]*from "(\.[^"]+)"/gm;
    const targets = [...readFileSync(join(src, file), "utf8").matchAll(pattern)].map(([, target]) =>
      nameOf(join(dirname(file), target)),
    );
    const others = targets.filter((target) => target !== nameOf(file));
    imports.set(nameOf(file), [...(imports.get(nameOf(file)) ?? []), ...others]);
  }
  return imports;
}

/** Takes away whatever imports nothing that is left, until only cycles and their users remain. */
function inCycles(imports) {
  for (let size = 0; size !== imports.size;) {
    size = imports.size;
    for (const [name, targets] of imports)
      if (!targets.some((target) => imports.has(target))) imports.delete(name);
  }
  return [...imports.keys()];
}

it.each(published)("$name has no import cycle", ({ path }) => {
  expect(inCycles(importsIn(path, false))).toEqual([]);
});

it("the folders of the briefing import one way, and none imports a renderer", () => {
  const imports = importsIn("packages/briefing", true);
  for (const entry of ["index", "html"]) imports.delete(entry);
  expect([...imports].filter(([, targets]) => targets.includes("render"))).toEqual([]);
  expect(inCycles(imports)).toEqual([]);
});
