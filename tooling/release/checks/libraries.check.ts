import { readdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, inject, it } from "vitest";
import { runExample } from "../test/example.js";
import { libraries, ROOT, run } from "../test/workspace.js";
import { newUser } from "./user.js";

/** Each library that stands alone, then all that it may need of ours. */
const SMALL_SETS = [
  ["@x/backoff"],
  ["@x/dirlock"],
  ["@x/ledger", "@x/dirlock"],
  ["@x/push-daemon", "@x/backoff"],
];

/** Runs one `npm install` for each batch of names. */
async function install(...batches) {
  const { npm, project } = await newUser();
  for (const names of batches) await npm("install", ...names.map((name) => inject("tarballs")[name]));
  const installed = readdirSync(join(project, "node_modules/@x")).map((name) => `@x/${name}`);
  expect(installed.sort()).toEqual(batches.flat().sort());
  return project;
}

/**
 * All libraries, each in a later batch than its dependencies. Given all at once, npm goes through them by name,
 * and asks the registry about a dependency whose tarball it has not come to yet.
 */
function inDependencyOrder(left = libraries) {
  if (left.length === 0) return [];
  const waiting = left.filter(({ dependencies = {} }) => left.some(({ name }) => name in dependencies));
  const ready = left.filter((library) => !waiting.includes(library));
  return [ready.map(({ name }) => name), ...inDependencyOrder(waiting)];
}

/** Imports every entry point, with tsc and then with Node. Strict tsc refuses one without declarations. */
async function importAll(project, names) {
  const entries = libraries
    .filter(({ name }) => names.includes(name))
    .flatMap(({ name, exports }) => Object.keys(exports).map((path) => name + path.slice(1)));
  const source = entries.map((entry, index) => `export * as entry${index} from "${entry}";\n`);
  writeFileSync(join(project, "entries.ts"), source.join(""));
  const compilerOptions = {
    ...{ strict: true, module: "nodenext", lib: ["es2023"], skipDefaultLibCheck: true },
    ...{ types: ["node"], typeRoots: [join(ROOT, "node_modules/@types")] },
  };
  writeFileSync(join(project, "tsconfig.json"), JSON.stringify({ compilerOptions }));
  await run(["tsc"], { cwd: project });
  await run([process.execPath, "entries.js"], { cwd: project });
}

it.each(SMALL_SETS.map((names) => [names.join(" with "), names]))(
  "installs %s alone",
  async (_title, names) => {
    const project = await install(names);
    await importAll(project, names);
    await runExample(project, names[0]);
  },
);

it("installs all libraries together", async () => {
  const names = libraries.map(({ name }) => name);
  const project = await install(...inDependencyOrder());
  await importAll(project, names);
  for (const name of names) await runExample(project, name);
});
