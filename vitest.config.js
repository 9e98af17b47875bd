import { join } from "node:path";
import { defineConfig } from "vitest/config";

export default defineConfig({
  // Imports of workspace packages resolve to their source; child processes use the build.
  ssr: { resolve: { conditions: ["@x/source"] } },
  test: {
    // vitest runs in one package, or at the root for single files.
    include: ["test/**/*.test.ts", "{packages,apps,tooling}/*/test/**/*.test.ts"],
    globalSetup: join(import.meta.dirname, "tooling/config/build-first.js"),
    // Most tests wait for the disk or for child processes.
    maxWorkers: "100%",
    testTimeout: 60_000,
    hookTimeout: 60_000,
  },
});
