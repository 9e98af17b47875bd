import { mkdirSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { it } from "vitest";
import { runExample } from "./example.js";
import { libraries, ROOT, scratch } from "./workspace.js";

it.each(libraries.map(({ name }) => name))(
  "the README of %s opens with an example that runs",
  async (name) => {
    const project = scratch();
    mkdirSync(join(project, "node_modules/@x"), { recursive: true });
    for (const library of libraries) {
      symlinkSync(join(ROOT, library.path), join(project, "node_modules", library.name));
    }
    await runExample(project, name);
  },
);
