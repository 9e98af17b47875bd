import { startGitHub } from "@x/test-forge";
import type { Result } from "../result.js";
import { idleSync } from "../runner/many.js";
import { publishRows } from "../runner/publish.js";
import { withForge } from "../sync/site.js";

export function run(): AsyncGenerator<Result> {
  return withForge(startGitHub({ quota: false, keepRequests: false }), async function* (forge, freshDir) {
    yield await idleSync(forge, freshDir);
    // The lists of open items are rewritten with every change, so their size matters.
    for (const open of [1000, 10_000]) yield* publishRows(forge, freshDir, open);
  });
}
