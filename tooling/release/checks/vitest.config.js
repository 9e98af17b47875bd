import { defineConfig } from "vitest/config";

export default defineConfig({
  root: import.meta.dirname,
  test: {
    include: ["*.check.ts"],
    globalSetup: "setup.ts",
    reporters: "verbose",
    // Much of an install is waiting for the registry.
    maxWorkers: 3,
    testTimeout: 600_000,
    hookTimeout: 60_000,
  },
});
