import { existsSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, it } from "vitest";
import { libraries, published, ROOT } from "./workspace.js";

it.each(published)("$name can be tested, linted and type-checked on its own", ({ scripts }) => {
  expect(Object.keys(scripts)).toEqual(expect.arrayContaining(["build", "test", "lint", "typecheck"]));
});

it("only the list of forges, and the runner's documented default, import a forge or hold its name", () => {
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
  expect(found).toEqual(["packages/runner/src/default-forges.ts", "apps/cli/src/forges.ts"]);
});
