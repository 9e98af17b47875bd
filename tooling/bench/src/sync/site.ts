import { mkdtempSync, realpathSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import type { Forge } from "@x/test-forge";

/** Runs cases against a test forge, with a source of fresh directories, and then removes both. */
export async function* withForge<F extends Forge, Row>(
  starting: Promise<F>,
  cases: (forge: F, freshDir: () => string) => AsyncIterable<Row>,
): AsyncGenerator<Row> {
  const forge = await starting;
  const root = realpathSync(mkdtempSync(join(tmpdir(), "forge-sync-bench-")));
  let count = 0;
  try {
    yield* cases(forge, () => join(root, String(count++)));
  } finally {
    await forge.close();
    rmSync(root, { recursive: true, force: true });
  }
}
