import { basename, join } from "node:path";
import { defineConfig } from "vitest/config";

/**
 * To load the workspace's source anew for each test file takes over a second. The tests of these packages replace no
 * module and put back what they change of the process, so their files can share a worker.
 */
const SHARING = /^(briefing|cli|forge-(forgejo|github|gitlab)|mcp|reader|restore|runner|test-forge)$/;

export default defineConfig({
  // Imports of workspace packages resolve to their source; child processes use the build.
  ssr: { resolve: { conditions: ["@x/source"] } },
  test: {
    // vitest runs in one package, or at the root for single files.
    include: ["test/**/*.test.ts", "{packages,apps,tooling}/*/test/**/*.test.ts"],
    globalSetup: join(import.meta.dirname, "tooling/config/build-first.js"),
    // Most tests wait for the disk or for child processes.
    maxWorkers: "100%",
    isolate: !SHARING.test(basename(process.cwd())),
    testTimeout: 60_000,
    hookTimeout: 60_000,
  },
});
