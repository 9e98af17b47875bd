import { expect, test } from "vitest";

test.each([
  ["config", "loadConfig defaultConfigPath mirrorDirectories RunnerError"],
  ["runs", "recordedSync listRuns repairRuns checkRequestId"],
  ["add", "addMirror needsSync syncAdded removeMirror"],
  ["health", "checkHealth checkDirectories"],
  ["service", "serviceFor systemdUnit launchAgent"],
  ["publish", "publishMirror"],
  ["outcome", "failureOf outcomeOf worstOutcome"],
])("the documented names are exported by /%s and by the root", async (path, names) => {
  for (const entry of [await import(`../src/${path}.ts`), await import("../src/index.js")])
    expect(Object.keys(entry)).toEqual(expect.arrayContaining(names.split(" ")));
});
