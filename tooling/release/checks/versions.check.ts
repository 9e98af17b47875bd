import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, inject, it } from "vitest";
import { libraries, published, readJson, run, scratch } from "../test/workspace.js";

function changedBetween(before, after) {
  return Object.keys(after)
    .filter((name) => before[name] !== after[name])
    .sort();
}

/** A package, and all that reach it through `dependencies`. */
function withDependents(name) {
  const direct = published.filter(({ dependencies = {} }) => name in dependencies);
  return [...new Set([name, ...direct.flatMap((each) => withDependents(each.name))])].sort();
}

it("changeset version releases a fixed library, its dependents and the CLI, and nothing else", async () => {
  const dir = scratch();
  await run(["git", "clone", inject("repository"), dir]);
  const versions = () =>
    Object.fromEntries(
      published.map(({ name, path }) => [name, readJson(dir, path, "package.json").version]),
    );
  async function release(names, type) {
    const before = versions();
    const bumps = names.map((name) => `"${name}": ${type}\n`).join("");
    writeFileSync(join(dir, ".changeset/change.md"), `---\n${bumps}---\n\nA change.\n`);
    await run(["changeset", "version"], { cwd: dir });
    return changedBetween(before, versions());
  }
  // This uses up the pending changesets, and leaves 0.0.x, where even a patch is outside a `^` range.
  await release(Object.keys(versions()), "minor");

  expect(await release(["@x/cli"], "patch")).toEqual(["@x/cli"]);
  expect(await release(["@x/ledger"], "patch")).toEqual([
    "@x/cli",
    "@x/ledger",
    "@x/ledger-postgres",
    "@x/restore",
    "@x/runner",
  ]);
  for (const { name } of libraries) {
    const released = await release([name], "patch");
    expect(released).toEqual(withDependents(name));
    // The CLI bundles every library but this one.
    expect(released.includes("@x/cli")).toBe(name !== "@x/ledger-postgres");
  }
});
