import { readdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, inject, it } from "vitest";
import { runExample } from "../test/example.js";
import { libraries, ROOT, run } from "../test/workspace.js";
import { newUser } from "./user.js";

function installedIn(project) {
  return readdirSync(join(project, "node_modules/@x"))
    .map((name) => `@x/${name}`)
    .sort();
}

function withDependencies(name) {
  const { dependencies = {} } = libraries.find((library) => library.name === name);
  const ours = Object.keys(dependencies).filter((each) => each.startsWith("@x/"));
  return [...new Set([name, ...ours.flatMap(withDependencies)])].sort();
}

/** Runs one `npm install` for each batch of names. */
async function install(...batches) {
  const { npm, project } = await newUser();
  for (const names of batches) await npm("install", ...names.map((name) => inject("tarballs")[name]));
  expect(installedIn(project)).toEqual(batches.flat().sort());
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

/** A module that imports every entry point of these libraries. */
function importsOf(names) {
  return libraries
    .filter(({ name }) => names.includes(name))
    .flatMap(({ name, exports }) => Object.keys(exports).map((path) => name + path.slice(1)))
    .map((entry, index) => `export * as entry${index} from "${entry}";\n`)
    .join("");
}

/** Imports every entry point, with tsc and then with Node. Strict tsc refuses one without declarations. */
async function importAll(project, names) {
  writeFileSync(join(project, "entries.ts"), importsOf(names));
  const compilerOptions = {
    ...{ strict: true, module: "nodenext", lib: ["es2023"], skipDefaultLibCheck: true },
    ...{ types: ["node"], typeRoots: [join(ROOT, "node_modules/@types")] },
  };
  writeFileSync(join(project, "tsconfig.json"), JSON.stringify({ compilerOptions }));
  await run(["tsc"], { cwd: project });
  await run([process.execPath, "entries.js"], { cwd: project });
}

it.each(libraries)("installs $name with nothing but its dependencies", async ({ name }) => {
  const { npm, project } = await newUser();
  const overrides = Object.fromEntries(
    libraries.map((each) => [each.name, `file:${inject("tarballs")[each.name]}`]),
  );
  const manifest = { private: true, type: "module", dependencies: { [name]: overrides[name] }, overrides };
  writeFileSync(join(project, "package.json"), JSON.stringify(manifest));
  await npm("install");
  expect(installedIn(project)).toEqual(withDependencies(name));
  writeFileSync(join(project, "entries.js"), importsOf([name]));
  await run([process.execPath, "entries.js"], { cwd: project });
});

it("installs all libraries together", async () => {
  const names = libraries.map(({ name }) => name);
  const project = await install(...inDependencyOrder());
  await importAll(project, names);
  for (const name of names) await runExample(project, name);
});
