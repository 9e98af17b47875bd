import { defineConfig } from "vitest/config";

export default defineConfig({
  // Imports of workspace packages resolve to their source; child processes use the build.
  ssr: { resolve: { conditions: ["@x/source"] } },
  test: {
    include: ["{packages,apps,tooling}/*/test/**/*.test.ts"],
    // Most tests wait for the disk or for child processes.
    maxWorkers: "100%",
    testTimeout: 60_000,
    hookTimeout: 60_000,
  },
});
