import { appendFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, inject, it } from "vitest";
import { libraries, published, readJson, run, scratch } from "../test/workspace.js";

async function clone() {
  const dir = scratch();
  await run(["git", "clone", inject("repository"), dir]);
  return dir;
}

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
  const dir = await clone();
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
  // Without node_modules, the clone cannot load the module that words changelogs.
  const config = { ...readJson(dir, ".changeset/config.json"), changelog: false };
  writeFileSync(join(dir, ".changeset/config.json"), JSON.stringify(config));
  // This uses up the pending changesets, and leaves 0.0.x, where even a patch is outside a `^` range.
  await release(Object.keys(versions()), "minor");

  expect(await release(["@x/cli"], "patch")).toEqual(["@x/cli"]);
  expect(await release(["@x/ledger"], "patch")).toEqual(["@x/cli", "@x/ledger", "@x/runner"]);
  for (const { name } of libraries) {
    const released = await release([name], "patch");
    expect(released).toEqual(withDependents(name));
    expect(released).toContain("@x/cli");
  }
});

it("turbo bundles the CLI again after a change to any library's source", async () => {
  const dir = await clone();
  const env = { ...process.env, TURBO_TELEMETRY_DISABLED: "1" };
  async function cliHash() {
    const { tasks } = JSON.parse(await run(["turbo", "run", "build", "--dry=json"], { cwd: dir, env }));
    return tasks.find(({ taskId }) => taskId === "@x/cli#build").hash;
  }
  const hashes = new Set([await cliHash(), await cliHash()]);
  expect(hashes.size).toBe(1);
  for (const { path } of libraries) {
    appendFileSync(join(dir, path, "src/index.ts"), "export const added = 1;\n");
    hashes.add(await cliHash());
  }
  expect(hashes.size).toBe(1 + libraries.length);
});
