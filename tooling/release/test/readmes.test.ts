import { mkdirSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { it } from "vitest";
import { runExample } from "./example.js";
import { libraries, ROOT, scratch } from "./workspace.js";

it.for(libraries.map(({ name }) => name))(
  "the README of %s opens with an example that runs",
  async (name, { skip }) => {
    const project = scratch();
    mkdirSync(join(project, "node_modules/@x"), { recursive: true });
    for (const library of libraries) {
      symlinkSync(join(ROOT, library.path), join(project, "node_modules", library.name));
    }
    // The user installs a library's peers, which the example may import.
    const { path, peerDependencies = {} } = libraries.find((library) => library.name === name);
    for (const peer of Object.keys(peerDependencies)) {
      symlinkSync(join(ROOT, path, "node_modules", peer), join(project, "node_modules", peer));
    }
    await runExample(project, name, skip);
  },
);
